//! Watching an operation to its end, and what Ctrl-C does meanwhile.

use std::path::PathBuf;
use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tokio::signal::unix::{SignalKind, signal};
use wardian_client::{Client, Detail, ErrorKind, Kind, Operation, Phase, Verdict};

use super::{Remote, diff, json, markdown, output, progress};

pub const HELP: &str = "\
It prints the operation's ID and its page, and watches it to its end. Ctrl-C cancels it, and a second one stops watching.
The status is 0 if it succeeded, 1 for any other verdict, and 2 if the request could not be made or watched.";

/// The exit status that a shell gives a command that Ctrl-C has ended.
pub const INTERRUPTED: u8 = 130;

/// How long Ctrl-C waits for the ID of an operation that is just being queued, so as to cancel it.
const QUEUE_WAIT: Duration = Duration::from_secs(3);

const MAY_BE_QUEUED: &str = "The operation may have been queued: see `wardian operation list`.";

/// The options of a command that queues an operation.
#[derive(clap::Args)]
pub struct QueueOptions {
    /// Make a repeat of this command give the same operation, and not a new one
    #[arg(long, value_name = "KEY", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    idempotency_key: Option<String>,
    /// Print the operation's ID, and do not wait
    #[arg(long)]
    detach: bool,
    /// Also write the result to this file as Markdown, for a pull request
    #[arg(long, value_name = "FILE", conflicts_with = "detach")]
    pub markdown: Option<PathBuf>,
}

/// How the following of an operation has ended.
pub enum Ending {
    Finished(Box<Operation>),
    Detached,
    /// By Ctrl-C.
    Interrupted,
}

impl Ending {
    pub fn status(self) -> ExitCode {
        match self {
            Self::Finished(operation) => status(&operation),
            Self::Detached => ExitCode::SUCCESS,
            Self::Interrupted => ExitCode::from(INTERRUPTED),
        }
    }
}

impl QueueOptions {
    /// The idempotency key. It is empty if none was given, and the client then makes a random key.
    pub fn key(&self) -> &str {
        self.idempotency_key.as_deref().unwrap_or_default()
    }

    /// Awaits the call that queues an operation, and then the operation.
    pub async fn follow(
        &self,
        client: &Client,
        queue: impl Future<Output = wardian_client::Result<Operation>>,
        as_json: bool,
    ) -> Result<Ending> {
        let mut interrupts = signal(SignalKind::interrupt()).context("cannot listen for Ctrl-C")?;
        let mut queue = pin!(queue);
        let (queued, was_interrupted) = tokio::select! {
            queued = &mut queue => (queued, false),
            _ = interrupts.recv() => match tokio::time::timeout(QUEUE_WAIT, queue).await {
                Ok(queued) => (queued, true),
                Err(_) => return Ok(exit_interrupted(MAY_BE_QUEUED)),
            },
        };
        let operation = queued.map_err(|error| match error.kind() {
            ErrorKind::Connection => anyhow!("{error}\n{MAY_BE_QUEUED}"),
            _ => error.into(),
        })?;
        let id = &operation.id;
        if was_interrupted {
            cancel(client, id).await;
        }
        let printed = output::json_or_text(as_json, &operation, id);
        ignore_closed_output(printed).with_context(|| format!("{id} is queued"))?;
        if !as_json {
            output::note(&format!("In a browser: {}", client.console_url(id)));
        }
        if self.detach {
            return Ok(Ending::Detached);
        }

        let interrupted = async {
            if !was_interrupted {
                interrupts.recv().await;
                tokio::select! {
                    () = cancel(client, id) => {}
                    _ = interrupts.recv() => return,
                }
            }
            interrupts.recv().await;
        };
        let ended = tokio::select! {
            ended = watch(client, &operation, 0, as_json) => ended?,
            () = interrupted => {
                let note = format!("No longer watching. See its end with `wardian operation watch {id}`.");
                return Ok(exit_interrupted(&note));
            }
        };
        if let Some(path) = &self.markdown {
            let text = markdown::of(client, &ended).await?;
            std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(Ending::Finished(ended.into()))
    }
}

async fn cancel(client: &Client, id: &str) {
    output::note("Cancelling. The steps in flight will finish. Press Ctrl-C again to stop watching.");
    if let Err(error) = client.cancel_operation(id).await {
        output::note(&format!("error: cannot cancel {id}: {error}"));
    }
}

fn exit_interrupted(note: &str) -> Ending {
    output::note(note);
    Ending::Interrupted
}

/// Prints an operation's events after a cursor, and gives the operation as it has ended.
pub async fn watch(client: &Client, operation: &Operation, mut after: u64, as_json: bool) -> Result<Operation> {
    let id = &operation.id;
    if !as_json && operation.phase() == Phase::Queued && !operation.message.is_empty() {
        output::note(&format!("Queued: {}", operation.message));
    }
    let mut events = client.watch_operation(id, after);
    let mut removals = Vec::new();
    loop {
        let resume =
            || format!("The operation is not cancelled. Go on with `wardian operation watch {id} --after {after}`.");
        let Some(event) = events.try_next().await.map_err(|error| anyhow!("{error}\n{}", resume()))? else {
            return Ok(client.get_operation(id).await?);
        };
        match &event.detail {
            Some(Detail::Started(_)) => removals.clear(),
            Some(Detail::Step(step)) => removals.extend(diff::removal(step)),
            _ => {}
        }
        let printed = if as_json {
            json::print(&event)
        } else if let Some(text) = progress::event(&event, operation, &removals) {
            output::line(&text)
        } else {
            Ok(())
        };
        ignore_closed_output(printed).map_err(|error| anyhow!("{error:#}\n{}", resume()))?;
        if let Some(Detail::Finished(operation)) = event.detail {
            return Ok(operation);
        }
        after = event.cursor;
    }
}

/// The exit status must still follow the verdict when a reader such as `head` has closed the output.
fn ignore_closed_output(printed: Result<()>) -> Result<()> {
    match printed {
        Err(error) if error.is::<output::OutputClosed>() => Ok(()),
        other => other,
    }
}

pub fn status(operation: &Operation) -> ExitCode {
    match (operation.kind(), operation.verdict()) {
        (Kind::Drift, Verdict::Succeeded) if progress::drifted(operation) > 0 => ExitCode::FAILURE,
        (_, Verdict::Succeeded) => ExitCode::SUCCESS,
        // A script must be able to tell a check that has failed from one that has found drift.
        (Kind::Drift, _) => ExitCode::from(Remote::REQUEST_FAILED),
        _ => ExitCode::FAILURE,
    }
}
