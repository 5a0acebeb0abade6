//! `wardian component`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wardian_client::{Client, Component};
use wardian_languages::{find_project, language_of};
use wardian_project::LanguageName;

use super::output::{self, size, time};
use super::{Connection, input, json};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Store a built program, provider or policy pack, and print its digest
    Upload {
        /// What `wardian build` made
        #[arg(value_name = "FILE.wasm")]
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

const HEADINGS: [&str; 3] = ["DIGEST", "SIZE", "UPLOADED"];

impl Action {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let client = connection.open().await?;
        match self {
            Self::Upload { file } => {
                let component = upload(&client, &file).await?;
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
                if connection.json { json::print_text("{}") } else { output::line(&format!("Deleted {digest}.")) }
            }
        }
    }
}

fn row(component: &Component) -> [String; 3] {
    [component.digest.clone(), size(component.size), time(component.uploaded)]
}

/// Returns a digest as it is. A file is uploaded, and its digest is returned.
pub async fn digest_of(client: &Client, file_or_digest: &Path) -> Result<String> {
    match file_or_digest.to_str().filter(|text| text.starts_with("sha256:")) {
        Some(digest) => Ok(digest.to_owned()),
        None => Ok(upload(client, file_or_digest).await?.digest),
    }
}

async fn upload(client: &Client, file: &Path) -> Result<Component> {
    let help = "the service takes only built components, so give the file that `wardian build` prints";
    let is_script =
        file.extension().is_some_and(|extension| ["ts", "js", "py", "json", "yaml"].iter().any(|it| extension == *it));
    if (file.is_dir() || is_script)
        && let Some(language) = interpreted_language(file)
    {
        let file = file.display();
        bail!("{file} belongs to a {language} project, which the service cannot run; deploy it with `pulumi up`");
    }
    ensure!(!file.is_dir(), "{} is a folder; {help}", file.display());
    let bytes = input::bytes(file)?;
    // A wrong path must not send some other file, with whatever it holds, to the service.
    ensure!(bytes.starts_with(b"\0asm"), "{} is not WebAssembly; {help}", file.display());
    client.upload_component(bytes).await.with_context(|| format!("cannot upload {}", file.display()))
}

/// The language of the project that a path is in, if a runtime interprets it.
fn interpreted_language(path: &Path) -> Option<&'static str> {
    match language_of(&find_project(path).ok()?).ok()?.name() {
        LanguageName::Nodejs => Some("Node.js"),
        LanguageName::Python => Some("Python"),
        LanguageName::Rust => None,
    }
}
