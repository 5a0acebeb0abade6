//! Takes a cluster's operations to its workers, through Temporal.
//!
//! Each stack has one workflow, which hands its operations to workers one at a time, watches their heartbeats and passes on
//! cancellations. Temporal is told names and IDs, and nothing else: a worker reads the rest from the records.

mod activity;
mod client;
mod worker;
mod workflow;

pub use activity::{AttemptResult, OperationHandler};
pub use client::{OperationRef, Temporal};
