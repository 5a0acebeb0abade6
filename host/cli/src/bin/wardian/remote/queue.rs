//! `wardian queue`.

use anyhow::Result;
use wardian_client::{QueueEntry, Worker};

use super::output::{self, time};
use super::{Connection, json, operation};

#[derive(clap::Args)]
pub struct Queue;

impl Queue {
    pub async fn run(self, connection: &Connection) -> Result<()> {
        let queue = connection.open().await?.get_queue().await?;
        if connection.json {
            return json::print(&queue);
        }
        let worker_row = |it: &Worker| [it.name.clone(), format!("{} of {}", it.running, it.concurrency)];
        output::list_of(false, &queue.workers, "No worker is running.", ["WORKER", "RUNNING"], worker_row)?;
        output::line("")?;
        let headings = ["ID", "TENANT", "KIND", "STACK", "STATE", "SUBMITTED", "WORKER"];
        output::list_of(false, &queue.entries, "No operation is running or queued.", headings, entry_row)?;
        if queue.omitted_entries > 0 {
            output::note(&format!("{} more are queued.", queue.omitted_entries));
        }
        Ok(())
    }
}

fn entry_row(entry: &QueueEntry) -> [String; 7] {
    let unfinished = entry.operation.clone().unwrap_or_default();
    [
        unfinished.id.clone(),
        entry.tenant.clone(),
        operation::kind(&unfinished),
        output::stack(&unfinished.stack),
        operation::state(&unfinished),
        time(unfinished.submitted),
        entry.worker.clone(),
    ]
}
