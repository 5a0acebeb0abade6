//! `wardian stack` and `wardian recover`.

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Map;
use wardian_check::Passphrase;
use wardian_client::{Export, Import, Items, Operation, Recovery, Resource, Secrets, Stack, StackName};

use super::follow::{Ending, QueueOptions};
use super::output::{self, LimitedItems, time};
use super::request::Approval;
use super::{Connection, download, input, json, operation, progress};

#[derive(clap::Subcommand)]
pub enum Action {
    /// List the tenant's stacks
    List,
    /// Print a stack's outputs
    Outputs {
        /// The stack, such as shop/dev
        #[arg(value_name = "PROJECT/STACK")]
        stack: StackName,
        /// Show secrets in plain text. It takes the right `update`
        #[arg(long)]
        show_secrets: bool,
        /// The other tenant that has shared this stack's outputs
        #[arg(long, value_name = "TENANT")]
        owner: Option<String>,
    },
    /// List a stack's versions, newest first
    History {
        /// The stack, such as shop/dev
        #[arg(value_name = "PROJECT/STACK")]
        stack: StackName,
        /// Only the newest N
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
        limit: Option<u64>,
    },
    /// List a stack's resources
    Resources {
        /// The stack, such as shop/dev
        #[arg(value_name = "PROJECT/STACK")]
        stack: StackName,
    },
    /// Show what differs between two versions of a stack, with secrets hidden
    Diff {
        /// The stack, such as shop/dev
        #[arg(value_name = "PROJECT/STACK")]
        stack: StackName,
        /// The earlier version. 0 is the empty state
        from: u64,
        /// The later version
        to: u64,
    },
    /// Let another tenant read a stack's outputs, the secret ones too
    Share {
        /// The stack, such as network/prod
        #[arg(value_name = "PROJECT/STACK")]
        stack: StackName,
        /// The tenant that reads them
        tenant: String,
    },
    /// Stop sharing a stack's outputs with a tenant
    Unshare {
        /// The stack, such as network/prod
        #[arg(value_name = "PROJECT/STACK")]
        stack: StackName,
        /// The tenant that reads them
        tenant: String,
    },
    /// Print a stack's state, as `pulumi stack export` does
    Export {
        /// The stack, such as shop/dev
        #[arg(value_name = "PROJECT/STACK")]
        stack: StackName,
        /// Show secrets in plain text, so that the state can be imported elsewhere. It takes the right `update`
        ///
        /// For `pulumi stack import`, set PULUMI_CONFIG_PASSPHRASE to the passphrase of the stack that will import it.
        #[arg(long)]
        show_secrets: bool,
        /// A former version, counted from 1. `wardian stack list` shows the latest
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
        version: Option<u64>,
        /// Write it to this file, whole or not at all, for only you to read
        #[arg(long, value_name = "FILE")]
        file: Option<PathBuf>,
    },
    /// Replace a stack's state
    #[command(after_long_help = super::follow::HELP)]
    Import {
        /// The stack, such as shop/dev
        #[arg(value_name = "PROJECT/STACK")]
        stack: StackName,
        /// What `wardian stack export` or `pulumi stack export --show-secrets` wrote. `-` is the standard input
        file: PathBuf,
        #[command(flatten)]
        queue_options: QueueOptions,
    },
    /// Remove a stack that has no resources, with its configuration and its history
    Rm {
        /// The stack, such as shop/dev
        #[arg(value_name = "PROJECT/STACK")]
        stack: StackName,
    },
}

#[derive(clap::Args)]
pub struct Recover {
    /// The stack, such as shop/dev
    #[arg(value_name = "PROJECT/STACK")]
    stack: StackName,
    /// Say that a pending create did take effect, and which ID its provider gave the resource
    // Both may hold `=`, so no separator could split them if they were one value.
    #[arg(long, num_args = 2, value_names = ["URN", "ID"])]
    adopt: Vec<String>,
    /// Say why, for the stack's history
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    #[command(flatten)]
    approval: Approval,
    #[command(flatten)]
    queue_options: QueueOptions,
}

impl Action {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let client = connection.open().await?;
        let as_json = connection.json;
        let secrets = |show| if show { Secrets::Shown } else { Secrets::Hidden };
        match self {
            Self::List => {
                let headings = ["STACK", "UPDATED", "VERSION", "RESOURCES", "STATE"];
                output::list(as_json, client.list_stacks(), "There are no stacks.", headings, row).await?;
            }
            Self::History { stack, limit } => {
                let versions = LimitedItems { items: client.list_versions(&stack), limit: limit.unwrap_or(u64::MAX) };
                let headings = ["VERSION", "KIND", "STATE", "FINISHED", "AUTHOR", "COMMIT", "CHANGES", "MESSAGE"];
                output::list(as_json, versions, "The stack has no versions yet.", headings, version_row).await?;
            }
            Self::Resources { stack } => {
                let row = |it: &Resource| [progress::name(&it.urn).to_owned(), it.r#type.clone(), it.id.clone()];
                let resources = client.list_resources(&stack);
                output::list(as_json, resources, "The stack has no resources.", ["NAME", "TYPE", "ID"], row).await?;
            }
            Self::Diff { stack, from, to } => {
                let steps = client.diff_versions(&stack, from, to).into_vec().await?;
                if steps.is_empty() && !as_json {
                    output::note("The two versions have the same resources.");
                }
                for step in steps {
                    output::json_or_text(as_json, &step, &progress::step_with_diff(&step))?;
                }
            }
            Self::Share { stack, tenant } => {
                let text = format!("The tenant `{tenant}` can read the outputs of {stack}.");
                output::json_or_text(as_json, &client.share_outputs(&stack, &tenant).await?, &text)?;
            }
            Self::Unshare { stack, tenant } => {
                let text = format!("The tenant `{tenant}` can no longer read the outputs of {stack}.");
                output::json_or_text(as_json, &client.unshare_outputs(&stack, &tenant).await?, &text)?;
            }
            Self::Outputs { stack, show_secrets, owner } => {
                let outputs =
                    client.get_shared_outputs(&owner.unwrap_or_default(), &stack, secrets(show_secrets)).await?;
                if as_json {
                    json::print_text(&outputs)?;
                } else {
                    print_outputs(&outputs)?;
                }
            }
            Self::Export { stack, show_secrets, version, file } => {
                let mut export = Export::new(stack, secrets(show_secrets)).version(version.unwrap_or(0));
                if show_secrets {
                    let salt = Passphrase::from_environment(|name| env::var_os(name))?.new_salt();
                    export = export.salt(salt.unwrap_or_default());
                }
                let parts = client.export(&export);
                match file {
                    Some(path) => return download::save(parts, &path, as_json).await,
                    None => print_state(parts).await?,
                }
            }
            Self::Import { stack, file, queue_options } => {
                let import = Import::new(stack, input::text(&file)?).idempotency_key(queue_options.key());
                return queue_options.follow(&client, client.import_state(&import), as_json).await.map(Ending::status);
            }
            Self::Rm { stack } => {
                client.remove_stack(&stack).await?;
                output::done(as_json, &format!("Removed {stack}."))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Recover {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let (adopted, _) = self.adopt.as_chunks();
        input::require_distinct(adopted.iter().map(|[urn, _]| urn))?;
        let mut recovery = Recovery::new(self.stack).idempotency_key(self.queue_options.key());
        for [urn, id] in adopted {
            recovery = recovery.adopt(urn, id);
        }
        recovery = recovery.note(self.message.unwrap_or_default()).approve(self.approval.approve.unwrap_or_default());
        if self.approval.preview {
            recovery = recovery.preview_only();
        }
        let client = connection.open().await?;
        self.queue_options.follow(&client, client.recover(&recovery), connection.json).await.map(Ending::status)
    }
}

fn row(stack: &Stack) -> [String; 5] {
    let mut states = vec![match stack.interrupted_by.as_str() {
        "" => "ready".to_owned(),
        id => format!("needs `wardian recover`, since {id} was interrupted"),
    }];
    if stack.protected {
        states.push("protected".into());
    }
    match &stack.drift {
        Some(drift) if drift.resources > 0 => {
            states.push(format!("{} drifted in {}", drift.resources, drift.operation))
        }
        Some(drift) => states.push(format!("no drift at {}", time(drift.checked))),
        None => {}
    }
    if stack.drift_interval_seconds > 0 {
        let interval = Duration::from_secs(stack.drift_interval_seconds);
        states.push(format!("checked every {}", humantime::format_duration(interval)));
    }
    if !stack.shared_with.is_empty() {
        states.push(format!("shared with {}", stack.shared_with.join(" and ")));
    }
    let state = states.join(", ");
    [output::stack(&stack.name), time(stack.updated), stack.version.to_string(), stack.resources.to_string(), state]
}

fn version_row(operation: &Operation) -> [String; 8] {
    let note = operation.note.lines().next().unwrap_or_default();
    let note =
        if operation.rollback_to > 0 { format!("(to version {}) {note}", operation.rollback_to) } else { note.into() };
    [
        operation.version.to_string(),
        operation::kind(operation),
        operation::state(operation),
        time(operation.finished),
        operation.author.clone(),
        short_commit(&operation.commit),
        progress::changes(operation),
        note,
    ]
}

/// Abbreviates a hash, and keeps its `-dirty`. Any other text stays whole.
fn short_commit(commit: &str) -> String {
    const DIGITS: usize = 10;
    let hash = commit.strip_suffix("-dirty").unwrap_or(commit);
    if hash.len() <= DIGITS || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return commit.to_owned();
    }
    format!("{}{}", &hash[..DIGITS], &commit[hash.len()..])
}

fn print_outputs(json: &str) -> Result<()> {
    let outputs: Map<_, _> = serde_json::from_str(json).context("cannot show the outputs as text; try `--json`")?;
    if outputs.is_empty() {
        output::note("The stack has no outputs.");
        return Ok(());
    }
    let rows = outputs.into_iter().map(|(name, value)| [name, output::cell(value)]);
    output::line(&output::table(rows))
}

async fn print_state(mut parts: Items<Vec<u8>>) -> Result<()> {
    if io::stdout().is_terminal() {
        return json::print_text(&String::from_utf8_lossy(&parts.into_vec().await?.concat()));
    }
    while let Some(part) = parts.try_next().await? {
        output::raw(&part)?;
    }
    Ok(())
}
