//! Diagnosis and the resource model, end to end. The programs are in `tests/programs/model`.

mod case;
mod display;
mod examples;
mod failures;
mod features;
mod functions;
mod hooks;
mod interruptions;
mod migrations;
mod options;
mod ordering;
mod previews;
mod report;
mod stalls;
mod targets;
mod transforms;
