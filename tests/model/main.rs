//! Diagnosis and the resource model, end to end. The programs are in `tests/programs/model`.

mod case;
mod display;
mod examples;
mod failures;
mod features;
mod functions;
mod hooks;
mod inheritance;
mod interruptions;
mod migrations;
mod options;
mod ordering;
mod previews;
mod report;
mod secrets;
mod stalls;
mod surroundings;
mod targets;
mod transforms;
mod values;
