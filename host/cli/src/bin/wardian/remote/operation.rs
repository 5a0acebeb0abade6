//! `wardian operation`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use wardian_client::{Client, Kind, Operation, OperationFilter, Phase, Review, StackName};
use wardian_report::WaitGraph;

use super::output::{self, LimitedItems, stack, time, word};
use super::{Connection, follow, json, markdown, progress};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Show an operation, with its reports and its result
    Get {
        /// The operation's ID
        id: String,
        /// Print its steps with their old and new values as Markdown, for a pull request
        #[arg(long)]
        markdown: bool,
    },
    /// List operations, newest first
    List {
        /// Only this stack's
        #[arg(value_name = "PROJECT/STACK")]
        stack: Option<StackName>,
        /// Only those in this phase
        #[arg(long, value_enum)]
        phase: Option<PhaseName>,
        /// Only the previews that await an approval
        #[arg(long)]
        awaiting_approval: bool,
        /// Only the newest N
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
        limit: Option<u64>,
    },
    /// Print an operation's events, past and future, and exit with the status of its verdict
    ///
    /// Ctrl-C ends the watch, and leaves the operation alone.
    Watch {
        /// The operation's ID
        id: String,
        /// Start after the event with this cursor
        #[arg(long, value_name = "CURSOR", default_value_t = 0)]
        after: u64,
    },
    /// Ask an operation to stop once its steps in flight have finished
    Cancel {
        /// The operation's ID
        id: String,
        /// Kill the engine at once. The stack then needs `wardian recover`
        #[arg(long)]
        force: bool,
    },
    /// Show what a running operation's program is waiting for
    Graph {
        /// The operation's ID
        id: String,
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum PhaseName {
    Queued,
    Running,
    Finished,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// A summary
    Text,
    /// The whole graph
    Json,
    /// A Graphviz graph
    Dot,
    /// A Mermaid flowchart
    Mermaid,
}

impl Action {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let client = connection.open().await?;
        let as_json = connection.json;
        match self {
            Self::Get { id, markdown: true } => {
                let operation = client.wait(&id).await?;
                let text = markdown::of(&client, &operation).await?;
                output::raw(text.as_bytes())?;
            }
            Self::Get { id, markdown: false } => {
                let operation = client.get_operation(&id).await?;
                output::json_or_text(as_json, &operation, &describe(&operation))?;
            }
            Self::List { stack, phase, awaiting_approval, limit } => {
                let mut filter = OperationFilter::default();
                if let Some(stack) = stack {
                    filter = filter.stack(stack);
                }
                if let Some(phase) = phase {
                    filter = filter.phase(phase.into());
                }
                if awaiting_approval {
                    filter = filter.awaiting_approval();
                }
                let operations =
                    LimitedItems { items: client.list_operations(filter), limit: limit.unwrap_or(u64::MAX) };
                let headings = ["ID", "KIND", "STACK", "STATE", "SUBMITTED", "CHANGES"];
                output::list(as_json, operations, "There are no such operations.", headings, row).await?;
            }
            Self::Watch { id, after } => {
                let ended = follow::watch(&client, &client.get_operation(&id).await?, after, as_json).await?;
                return Ok(follow::status(&ended));
            }
            Self::Cancel { id, force } => {
                let operation =
                    if force { client.kill_operation(&id).await } else { client.cancel_operation(&id).await }?;
                let text = match operation.phase() {
                    Phase::Finished => progress::result(&operation),
                    _ => format!("It was asked to stop. See its end with `wardian operation watch {id}`."),
                };
                output::json_or_text(as_json, &operation, &text)?;
            }
            Self::Graph { id, format } => graph(&client, &id, if as_json { Format::Json } else { format }).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl From<PhaseName> for Phase {
    fn from(name: PhaseName) -> Self {
        match name {
            PhaseName::Queued => Self::Queued,
            PhaseName::Running => Self::Running,
            PhaseName::Finished => Self::Finished,
        }
    }
}

async fn graph(client: &Client, id: &str, format: Format) -> Result<()> {
    let text = client.inspect_operation(id).await?;
    let render = match format {
        Format::Json => return json::print_text(&text),
        Format::Text => WaitGraph::summary,
        Format::Dot => WaitGraph::to_dot,
        Format::Mermaid => WaitGraph::to_mermaid,
    };
    let graph = serde_json::from_str(&text).context("cannot read the service's graph; try `--format json`")?;
    output::line(render(&graph).trim_end())
}

/// A preview's review, or else the verdict, or the phase until there is a verdict.
pub fn state(operation: &Operation) -> String {
    match operation.review() {
        Review::Awaited => return "awaits-approval".to_owned(),
        review @ (Review::Approved | Review::Rejected) => return word(review.as_str_name()),
        _ => {}
    }
    match operation.phase() {
        Phase::Finished => word(operation.verdict().as_str_name()),
        _ if operation.cancel_requested => "cancelling".to_owned(),
        phase => word(phase.as_str_name()),
    }
}

/// One word, for a table.
pub fn kind(operation: &Operation) -> String {
    match operation.kind() {
        Kind::Up | Kind::Preview => progress::kind(operation).replace(' ', "-"),
        kind => word(kind.as_str_name()),
    }
}

fn row(operation: &Operation) -> [String; 6] {
    [
        operation.id.clone(),
        kind(operation),
        stack(&operation.stack),
        state(operation),
        time(operation.submitted),
        progress::changes(operation),
    ]
}

fn describe(operation: &Operation) -> String {
    let fields = [
        ("ID:", operation.id.clone()),
        ("Kind:", kind(operation)),
        ("Stack:", stack(&operation.stack)),
        ("State:", state(operation)),
        ("Component:", operation.component.clone()),
        ("Approved preview:", operation.approved_preview.clone()),
        ("Author:", operation.author.clone()),
        ("Subject:", operation.subject.clone()),
        ("Message:", operation.note.clone()),
        ("Commit:", operation.commit.clone()),
        ("Options:", progress::options(operation).join(" ")),
        ("Token:", operation.token.clone()),
        ("Submitted:", time(operation.submitted)),
        ("Started:", time(operation.started)),
        ("Finished:", time(operation.finished)),
    ];
    let fields =
        fields.into_iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| [name.to_owned(), value]);
    let mut parts = vec![output::table(fields)];
    parts.extend(operation.reports.iter().map(|report| report.text.trim_end().to_owned()));
    match operation.phase() {
        Phase::Finished => parts.push(progress::result(operation)),
        _ if operation.message.is_empty() => {}
        _ => parts.push(format!("Waiting: {}", operation.message)),
    }
    parts.join("\n\n")
}
