//! `wardian config`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wardian_client::{ConfigChanges, ConfigQuery, ConfigValue, Secrets, StackName};

use super::configuration::{Configuration, Value};
use super::{Connection, input, json, output, question};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Remember a value, or all the values in a stack's file. It creates the stack if it is new
    #[command(override_usage = "wardian config set [OPTIONS] <PROJECT/STACK> <KEY> [VALUE]\n       \
                                wardian config set [OPTIONS] <PROJECT/STACK> --from-file <FILE>")]
    Set(Set),
    /// Print one value
    Get {
        #[command(flatten)]
        query: Query,
        /// NAME or NAMESPACE:NAME
        #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
        key: String,
    },
    /// Forget values
    Rm {
        /// The stack, such as shop/dev
        #[arg(value_name = "PROJECT/STACK")]
        stack: StackName,
        /// NAME or NAMESPACE:NAME
        #[arg(value_name = "KEY", required = true)]
        keys: Vec<String>,
    },
    /// List the values
    List(Query),
}

#[derive(clap::Args)]
pub struct Set {
    /// The stack, such as shop/dev
    #[arg(value_name = "PROJECT/STACK")]
    stack: StackName,
    /// NAME or NAMESPACE:NAME
    #[arg(required_unless_present = "from_file")]
    key: Option<String>,
    /// A structured value is JSON. Without one it is read from the standard input, which keeps a secret out of the
    /// shell's history
    #[arg(allow_negative_numbers = true)]
    value: Option<String>,
    /// Make it a secret. A key that is a secret already stays one
    #[arg(long)]
    secret: bool,
    /// Take every value of this file, such as Pulumi.dev.yaml. Its `secure` values become secrets
    #[arg(long, value_name = "FILE", conflicts_with_all = ["key", "secret"], visible_alias = "config-file")]
    from_file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Query {
    /// The stack, such as shop/dev
    #[arg(value_name = "PROJECT/STACK")]
    stack: StackName,
    /// Show secrets in plain text. It takes the right `update`
    #[arg(long)]
    show_secrets: bool,
    /// What the operation that left this version had, in place of what the stack remembers now
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    version: Option<u64>,
}

impl Action {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let as_json = connection.json;
        match self {
            Self::Set(set) => set.run(connection).await,
            Self::Get { query, key } => {
                let mut values = connection.open().await?.get_config(&query.to_query().key(key)).await?;
                let value = values.pop().context("the service has sent no value")?;
                if value.secret && !query.show_secrets && !as_json {
                    output::note("It is a secret. To see it, add `--show-secrets`.");
                }
                if as_json {
                    json::print(&value)
                } else if io::stdout().is_terminal() {
                    output::line(&value.value)
                } else {
                    output::raw(format!("{}\n", value.value).as_bytes())
                }
            }
            Self::Rm { stack, keys } => {
                let changes = keys.iter().fold(ConfigChanges::new(stack.clone()), ConfigChanges::remove);
                connection.open().await?.set_config(&changes).await?;
                output::done(as_json, &format!("Removed {} from {stack}.", keys.join(", ")))
            }
            Self::List(query) => {
                let values = connection.open().await?.get_config(&query.to_query()).await?;
                let row = |value: &ConfigValue| [value.key.clone(), output::cell(value.value.as_str().into())];
                output::list_of(as_json, &values, "There are no values.", ["KEY", "VALUE"], row)
            }
        }
    }
}

impl Set {
    async fn run(self, connection: &Connection) -> Result<()> {
        let client = connection.open().await?;
        let values = match &self.from_file {
            Some(path) => Configuration::of_file(path.clone()).read(&self.stack.project, None)?,
            None => {
                let key = self.key.clone().unwrap_or_default();
                let text = self.text(&key).await?;
                vec![(key, if self.secret { Value::Secret(text) } else { Value::Plain(text) })]
            }
        };
        ensure!(!values.is_empty(), "the file has no values under `config` or `secrets`");
        let keys = Vec::from_iter(values.iter().map(|(key, _)| key.as_str())).join(", ");
        let mut changes = ConfigChanges::new(self.stack.clone());
        for (key, value) in values {
            changes = match value {
                Value::Plain(text) => changes.config(key, text),
                Value::Secret(text) => changes.secret(key, text),
                Value::Encrypted(json) => changes.encrypted(key, json),
            };
        }
        client.set_config(&changes).await?;
        if self.from_file.is_some() {
            output::note(
                "A value in a project's Pulumi.STACK.yaml still goes over the stack's own, so take these out of it.",
            );
        }
        output::done(connection.json, &format!("Set {keys} for {}.", self.stack))
    }

    async fn text(&self, key: &str) -> Result<String> {
        // `KEY=VALUE` is how `--config` takes a value, and here it would store a secret as a key.
        ensure!(self.value.is_some() || !key.contains('='), "give the key and its value as two arguments, with no `=`");
        match &self.value {
            Some(value) => Ok(value.clone()),
            None if question::can_ask() => {
                let typed = question::ask_secret(&format!("The value of {key}:")).await?;
                ensure!(!typed.is_empty(), "no value was typed");
                Ok(typed)
            }
            None => {
                input::secret_file(Path::new("-")).context("there is no VALUE, so it is read from the standard input")
            }
        }
    }
}

impl Query {
    fn to_query(&self) -> ConfigQuery {
        let secrets = if self.show_secrets { Secrets::Shown } else { Secrets::Hidden };
        ConfigQuery::new(self.stack.clone(), secrets).version(self.version.unwrap_or(0))
    }
}
