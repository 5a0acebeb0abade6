//! Tells that the engine has stopped after an error of its own, and at which resources.
//!
//! The engine does not say which step failed. It finishes the other steps that it had started, and then ends every
//! call that is left with one of two statuses. One is for a resource that it never took from its queue. The other is
//! for the resources that failed, and for at most two more that were next in line.

use wardian_proto::{CallError, Reply};
use wardian_report::Report;
use wardian_run::{MONITOR_SHUT_DOWN, Run, Ticket};

/// The end of the status of a resource that the engine had taken.
const WAS_TAKEN: &str = "while waiting on step's done channel";

/// The most resources whose lines are shown.
const MAX_SHOWN: usize = 25;

#[derive(Default)]
pub(crate) struct EngineStop {
    /// Whether the engine has said that it is stopping. It has shown its own error by then.
    pub is_announced: bool,
    /// Whether the engine takes no more calls. Until then, polling a call that has not been sent might start it.
    pub is_closed: bool,
    /// A note with the line of each resource that it took and did not finish.
    pub unfinished: Vec<Report>,
}

impl EngineStop {
    /// Call this before the run gets the reply.
    pub fn observe(&mut self, run: &Run, ticket: Ticket, reply: &Reply) {
        match reply {
            Err(CallError::Lost(_)) => self.is_closed = true,
            Err(CallError::Refused { message, .. }) if message.starts_with(MONITOR_SHUT_DOWN) => {
                self.is_announced = true;
                self.is_closed = true;
                if message.ends_with(WAS_TAKEN) && self.unfinished.len() < MAX_SHOWN {
                    self.unfinished.extend(run.unfinished_resource(ticket));
                }
            }
            _ => {}
        }
    }
}
