//! `wardian drift`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use wardian_client::Submission;

use super::request::{ProgramChoice, Request};
use super::{Connection, output};

pub const HELP: &str = "The status is 0 if nothing differs, 1 if something does, and 2 if the check could not be made.";

/// The options, and the groups of them, that a schedule does not keep.
const NOT_SCHEDULED: [&str; 4] = ["Configuration", "Steps", "provider", "policy_pack"];

#[derive(clap::Args)]
pub struct Drift {
    /// Have the service check the whole stack now and at this interval, such as 6h, or `never`
    #[arg(long, value_name = "TIME", value_parser = schedule, conflicts_with_all = NOT_SCHEDULED)]
    every: Option<Schedule>,
    #[command(flatten)]
    request: Request,
}

#[derive(Clone)]
struct Schedule(Option<Duration>);

impl Drift {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let stack = &self.request.stack;
        let Some(Schedule(interval)) = self.every else {
            return self.request.run(Submission::drift(stack.clone()), ProgramChoice::None, connection).await;
        };
        let scheduled = connection.open().await?.schedule_drift(stack, interval).await?;
        let text = match interval {
            Some(interval) => {
                format!("The service checks {stack} now, and every {}.", humantime::format_duration(interval))
            }
            None => format!("The service no longer checks {stack}."),
        };
        output::json_or_text(connection.json, &scheduled, &text).map(|()| ExitCode::SUCCESS)
    }
}

fn schedule(text: &str) -> Result<Schedule> {
    Ok(Schedule(if text == "never" { None } else { Some(humantime::parse_duration(text)?) }))
}
