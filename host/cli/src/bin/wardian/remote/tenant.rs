//! `wardian tenant`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wardian_client::{Client, CredentialChanges, ErrorKind, Tenant};

use super::Connection;
use super::input::{self, pair};
use super::output::{self, size, time};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Create a tenant, or replace its settings
    Put {
        /// Lower-case letters, digits and `-`
        name: String,
        /// Its grants, limits and quotas, in YAML. Without it, a new tenant is allowed nothing, and an old one is not changed
        #[arg(long, value_name = "FILE")]
        settings: Option<PathBuf>,
    },
    /// Show a tenant, with its settings
    Get {
        /// The tenant's name
        name: String,
    },
    /// List the tenants
    List,
    /// Set and remove the environment variables that a tenant's providers get, and print their names
    Credentials(Credentials),
    /// Remove a tenant whose stacks have no resources, with its tokens and all that it has stored
    Rm {
        /// The tenant's name
        name: String,
    },
}

#[derive(clap::Args)]
pub struct Credentials {
    /// The tenant's name
    name: String,
    /// Set a variable to the value that it has here
    #[arg(long, value_name = "VARIABLE")]
    from_env: Vec<String>,
    /// Set a variable to a file's text. `-` is the standard input
    #[arg(long, value_name = "VARIABLE=FILE", value_parser = pair)]
    from_file: Vec<(String, String)>,
    /// Give providers a copy of a file, such as a kubeconfig, and set a variable to its path. No program can read it
    #[arg(long, value_name = "VARIABLE=FILE", value_parser = pair)]
    file: Vec<(String, String)>,
    /// Remove a variable
    #[arg(long, value_name = "VARIABLE")]
    remove: Vec<String>,
}

impl Action {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let client = connection.open().await?;
        let as_json = connection.json;
        let (tenant, text) = match self {
            Self::Put { name, settings } => put(&client, &name, settings.as_deref()).await?,
            Self::Get { name } => {
                let tenant = client.get_tenant(&name).await?;
                let text = describe(&tenant);
                (tenant, text)
            }
            Self::List => {
                let headings = ["NAME", "CREATED", "STORAGE", "CREDENTIALS"];
                return output::list(as_json, client.list_tenants(), "There are no tenants.", headings, row).await;
            }
            Self::Rm { name } => {
                client.remove_tenant(&name).await?;
                return output::done(as_json, &format!("Removed the tenant `{name}`. Its audit records stay."));
            }
            Self::Credentials(credentials) => {
                let tenant = credentials.apply(&client).await?;
                let text = format!("The credentials of `{}`: {}.", tenant.name, names(&tenant));
                (tenant, text)
            }
        };
        output::json_or_text(as_json, &tenant, &text)
    }
}

async fn put(client: &Client, name: &str, settings: Option<&Path>) -> Result<(Tenant, String)> {
    if let Some(path) = settings {
        let text = input::text(path)?;
        // An empty file, such as a failed export leaves, must not wipe a tenant's grants.
        ensure!(!text.trim().is_empty(), "{} is empty; write `{{}}` in it to allow nothing", path.display());
        let tenant = client.put_tenant(name, &text).await;
        let tenant = tenant.with_context(|| format!("cannot give `{name}` the settings in {}", path.display()))?;
        return Ok((tenant, format!("The tenant `{name}` has the settings in {}.", path.display())));
    }
    // A forgotten option must not wipe a tenant's grants.
    match client.get_tenant(name).await {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let text =
                format!("Created the tenant `{name}`. It is allowed nothing until it is given `--settings FILE`.");
            Ok((client.put_tenant(name, "").await?, text))
        }
        found => Ok((found?, format!("The tenant `{name}` exists, and keeps its settings."))),
    }
}

impl Credentials {
    async fn apply(&self, client: &Client) -> Result<Tenant> {
        let of_files = || self.from_file.iter().chain(&self.file).map(|(name, _)| name);
        let named = || self.from_env.iter().chain(of_files()).chain(&self.remove);
        if named().next().is_none() {
            return Ok(client.get_tenant(&self.name).await?);
        }
        ensure!(
            !named().any(|name| name.contains('=')),
            "give only a variable's name, and its value in the environment"
        );
        input::require_distinct(named())?;

        let variables = self.from_env.iter().map(|name| (name, input::secret_variable(name)));
        let files = self.from_file.iter().map(|(name, path)| (name, input::secret_file(path.as_ref())));
        let mut changes = CredentialChanges::default();
        for name in &self.remove {
            changes = changes.remove(name);
        }
        for (name, value) in variables.chain(files) {
            changes = changes.set(name, value.with_context(|| format!("the credential `{name}`"))?);
        }
        for (name, path) in &self.file {
            changes = changes.set_file(name, input::text(path.as_ref())?);
        }
        Ok(client.set_credentials(&self.name, &changes).await?)
    }
}

fn row(tenant: &Tenant) -> [String; 4] {
    [tenant.name.clone(), time(tenant.created), size(tenant.storage), tenant.credentials.join(",")]
}

fn names(tenant: &Tenant) -> String {
    if tenant.credentials.is_empty() { "none".to_owned() } else { tenant.credentials.join(", ") }
}

fn describe(tenant: &Tenant) -> String {
    let fields = [
        ("Name:", tenant.name.clone()),
        ("Created:", time(tenant.created)),
        ("Storage:", size(tenant.storage)),
        ("Credentials:", names(tenant)),
    ];
    let fields = output::table(fields.map(|(name, value)| [name.to_owned(), value]));
    match tenant.settings_yaml.trim_end() {
        "" => format!("{fields}\n\nIt has no settings, so it is allowed nothing."),
        settings => format!("{fields}\n\n{settings}"),
    }
}
