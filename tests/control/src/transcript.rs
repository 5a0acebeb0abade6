//! What one run of a program sent and printed.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use wardian_engine_mock::Deployment;

use crate::Project;

/// A request to the engine, or a callback from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// Such as `RegisterResource`. A callback is `Transform`, `TransformInvoke`, `ResourceHook` or `ErrorHook`.
    pub method: String,
    /// The request, in protobuf's JSON. A callback has `request`, and then `response` or `error`.
    pub message: Json,
}

/// Paths and addresses in it are [portable](Project::portable).
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Transcript {
    /// Whether the program and the engine both succeeded.
    pub succeeded: bool,
    /// Every call but the logs, in order.
    pub calls: Vec<Call>,
    /// The lines of both output streams and of the log, without debug messages. A warning's or an error's line starts
    /// with its severity, and a line about a resource with its URN. Natively the streams come before the log.
    pub output: Vec<String>,
    /// The engine's steps, such as `Delete database`, sorted.
    pub steps: Vec<String>,
}

impl Transcript {
    /// `console` is what the program printed, if that did not go to the engine's log.
    pub(crate) fn new(project: &Project, calls: Vec<Call>, deployment: &Deployment, console: &str) -> Self {
        let mut output: Vec<_> = console.lines().map(str::to_owned).collect();
        for log in &deployment.logs {
            let severity = match log.severity() {
                wardian_proto::LogSeverity::Debug => continue,
                wardian_proto::LogSeverity::Info => "",
                wardian_proto::LogSeverity::Warning => "warning: ",
                wardian_proto::LogSeverity::Error => "error: ",
            };
            let urn = if log.urn.is_empty() { String::new() } else { format!("[{}] ", log.urn) };
            output.extend(log.message.split('\n').map(|line| format!("{severity}{urn}{line}")));
        }
        let mut steps: Vec<_> = deployment.steps.iter().map(|step| format!("{:?} {}", step.op, step.name())).collect();
        steps.sort();
        let calls = calls.into_iter().filter(|call| call.method != "Log").collect();
        let transcript = Self { succeeded: !deployment.failed, calls, output, steps };
        serde_json::from_str(&project.portable(&serde_json::to_string(&transcript).unwrap())).unwrap()
    }

    /// The requests of one method.
    pub fn requests(&self, method: &str) -> impl Iterator<Item = &Json> {
        self.calls.iter().filter(move |call| call.method == method).map(|call| &call.message)
    }

    /// The request that registers the resource with this name.
    pub fn registration(&self, name: &str) -> Option<&Json> {
        self.requests("RegisterResource").find(|request| request["name"] == name)
    }

    /// Whether the program told the engine to start deleting.
    pub fn signalled_shutdown(&self) -> bool {
        self.requests("SignalAndWaitForShutdown").next().is_some()
    }

    #[track_caller]
    pub fn assert_ok(&self) -> &Self {
        assert!(self.succeeded, "the run failed:\n{self}");
        self
    }
}

impl fmt::Display for Transcript {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.output.join("\n"))
    }
}
