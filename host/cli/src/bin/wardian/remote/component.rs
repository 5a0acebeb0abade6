//! `wardian component`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wardian_client::{Client, Component};

use super::output::{self, size, time};
use super::project::LocalProject;
use super::{Connection, input};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Store a project, or a built program, provider or policy pack, and print its digest
    Upload {
        /// What `wardian build` made, or a project's folder
        #[arg(value_name = "FILE.wasm|DIR")]
        file: PathBuf,
    },
    /// Show the size of a component, and when it was uploaded
    Get {
        /// `sha256:` and 64 digits
        digest: String,
    },
    /// List the tenant's components
    List,
    /// Delete a component that no stack and no unfinished operation needs
    Delete {
        /// `sha256:` and 64 digits
        digest: String,
    },
}

const HEADINGS: [&str; 4] = ["DIGEST", "SIZE", "UPLOADED", "KIND"];

impl Action {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let client = connection.open().await?;
        match self {
            Self::Upload { file } => {
                let component = if file.is_dir() {
                    LocalProject::find(&file)?.upload(&client, &Vec::from_iter(connection.token_files())).await?
                } else {
                    upload(&client, &file).await?
                };
                output::json_or_text(connection.json, &component, &component.digest)
            }
            Self::Get { digest } => {
                let component = client.get_component(&digest).await?;
                let table = output::table([HEADINGS.map(str::to_owned), row(&component)]);
                output::json_or_text(connection.json, &component, &table)
            }
            Self::List => {
                output::list(connection.json, client.list_components(), "There are no components.", HEADINGS, row).await
            }
            Self::Delete { digest } => {
                client.delete_component(&digest).await?;
                output::done(connection.json, &format!("Deleted {digest}."))
            }
        }
    }
}

fn row(component: &Component) -> [String; 4] {
    let kind = if component.is_project { "project" } else { "built" };
    [component.digest.clone(), size(component.size), time(component.uploaded), kind.into()]
}

/// Returns a digest as it is. A file is uploaded, and its digest is returned.
pub async fn digest_of(client: &Client, file_or_digest: &Path) -> Result<String> {
    match file_or_digest.to_str().filter(|text| text.starts_with("sha256:")) {
        Some(digest) => Ok(digest.to_owned()),
        None => Ok(upload(client, file_or_digest).await?.digest),
    }
}

async fn upload(client: &Client, file: &Path) -> Result<Component> {
    let help = "give the file that `wardian build` prints, or for a program its project's folder";
    ensure!(!file.is_dir(), "{} is a folder; {help}", file.display());
    let bytes = input::bytes(file)?;
    // A wrong path must not send some other file, with whatever it holds, to the service.
    ensure!(bytes.starts_with(b"\0asm"), "{} is not WebAssembly; {help}", file.display());
    client.upload_component(bytes).await.with_context(|| format!("cannot upload {}", file.display()))
}
