//! Messages for whoever runs the program. The output of `println!` and `eprintln!` is shown too. Secrets are masked in
//! both kinds of message.
//!
//! ```no_run
//! # use wardian::prelude::*;
//! let logs = Resource::custom("aws:s3/bucket:Bucket", "logs").create();
//! log::info("declaring the buckets");
//! log::warn_on(&logs, "it keeps its objects for ever");
//! ```

use std::fmt::Display;

use crate::Resource;
use crate::boundary::host;
use crate::boundary::wit::{Severity, TaskKind};
use crate::executor::Activity;

/// Logs a message that is shown only with `--debug`.
pub fn debug(message: impl Display) {
    host().log(Severity::Debug, &message.to_string(), None);
}

/// Logs a message.
pub fn info(message: impl Display) {
    host().log(Severity::Info, &message.to_string(), None);
}

/// Logs a warning.
pub fn warn(message: impl Display) {
    host().log(Severity::Warning, &message.to_string(), None);
}

/// Logs a message about a resource, which is shown under that resource.
pub fn info_on(resource: impl AsRef<Resource>, message: impl Display) {
    host().log(Severity::Info, &message.to_string(), resource.as_ref().entity());
}

/// Logs a warning about a resource, which is shown under that resource.
pub fn warn_on(resource: impl AsRef<Resource>, message: impl Display) {
    host().log(Severity::Warning, &message.to_string(), resource.as_ref().entity());
}

/// Reports an error and lets the program continue. The run fails when it ends, and deletes nothing.
#[track_caller]
pub fn error(message: impl Display) {
    let here = Activity::here(TaskKind::Main);
    crate::error::latch(message.to_string(), here.site, here);
}
