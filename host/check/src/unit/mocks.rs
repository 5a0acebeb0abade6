//! A test's mocks, in the place of providers, servers and commands.

use std::path::Path;

use wardian_engine_mock::{Properties, Resource, StandIn};
use wardian_run::host_call::{HostCall, HostCallError, HostCallOutput};
use wardian_run_native::PipedGuest;
use wardian_run_wasm::Zipper;
use wardian_value::{Node, Value, View};

use super::declared;
use crate::absent_providers;

#[derive(Debug)]
pub(super) struct Mocks(pub PipedGuest);

impl StandIn for Mocks {
    fn write(&self, new: &Resource, preview: bool) -> Result<Properties, String> {
        if preview {
            return Ok(absent_providers::preview_outputs(new));
        }
        Ok(self.state(new)?.unwrap_or_else(|| new.inputs.clone()))
    }

    fn read(&self, resource: &Resource, _: Option<&Resource>) -> Result<Option<Properties>, String> {
        match self.state(resource)? {
            None if resource.external => Err(unmocked("resource", &resource.kind)),
            state => Ok(state),
        }
    }

    fn call(&self, token: &str, arguments: Properties) -> Result<Option<Value>, String> {
        match self.0.call_mock("invoke", token, Value::map(arguments))? {
            Some(result) => Ok(Some(result)),
            None => Err(unmocked("invoke", token)),
        }
    }
}

impl Mocks {
    /// A resource's inputs merged with its mock's answer, if it has a mock.
    fn state(&self, resource: &Resource) -> Result<Option<Properties>, String> {
        let Some(answer) = self.0.call_mock("resource", &resource.kind, declared::resource(resource, false))? else {
            return Ok(None);
        };
        let mut state = resource.inputs.clone();
        let is_secret = *answer.view().root() == Node::Secret;
        for (key, value) in map(answer.view(), "outputs")?.entries() {
            state.insert(key.to_owned(), if is_secret { value.to_value().secret() } else { value.to_value() });
        }
        Ok(Some(state))
    }

    pub fn host_call(&self, host_call: HostCall, directory: &Path) -> Result<HostCallOutput, HostCallError> {
        match host_call {
            HostCall::Http { method, url, headers, body, .. } => {
                let headers = Value::map(headers.into_iter().map(|(name, value)| (name, text_or_bytes(value))));
                let body = text_or_bytes(body);
                let request =
                    [("method", method.into()), ("url", url.as_str().into()), ("headers", headers), ("body", body)];
                match self.0.call_mock("http", url.as_str(), Value::map(request)) {
                    Ok(Some(answer)) => response(answer.view()).map_err(HostCallError::Failed),
                    Ok(None) => Err(HostCallError::Failed(unmocked("http", url.as_str()))),
                    Err(message) => Err(HostCallError::Failed(message)),
                }
            }
            HostCall::Zip { folder } => Zipper::new(None, u64::MAX).zip(&folder, &directory.join(&folder)),
            HostCall::Process(_) => Err(HostCallError::Failed("a unit test cannot mock the query `process`".into())),
            HostCall::Command { program, arguments } => {
                match self.0.call_mock("command", &program, Value::list(arguments)) {
                    Ok(None) => Err(HostCallError::Failed(unmocked("command", &program))),
                    Ok(Some(stdout)) => {
                        let stdout = bytes(stdout.view()).map_err(HostCallError::Failed)?;
                        Ok(HostCallOutput::Exited { status: Some(0), stdout, stderr: Vec::new() })
                    }
                    Err(stderr) => {
                        Ok(HostCallOutput::Exited { status: Some(1), stdout: Vec::new(), stderr: stderr.into_bytes() })
                    }
                }
            }
        }
    }
}

fn unmocked(method: &str, subject: &str) -> String {
    format!("the test has no mock for it; add one with `.{method}({subject:?}, |_| Ok(..))`")
}

/// A mock may answer `()` for an empty map.
fn map<'a>(answer: View<'a>, of: &str) -> Result<View<'a>, String> {
    match answer.unmarked().root() {
        Node::Map(_) | Node::Null => Ok(answer.unmarked()),
        other => Err(format!("the mock gave {}, where a map of {of} was due; write one with `object!`", other.kind())),
    }
}

fn response(answer: View) -> Result<HostCallOutput, String> {
    let mut status = 200;
    let mut headers = Vec::new();
    let mut body = Vec::new();
    for (key, value) in map(answer, "`status`, `headers` and `body`")?.entries() {
        match (key, value.unmarked().root()) {
            ("status", Node::Number(number)) if (100.0..1000.0).contains(number) => status = *number as u16,
            ("headers", Node::Map(_)) => {
                for (name, value) in value.unmarked().entries() {
                    headers.push((name.to_ascii_lowercase(), bytes(value)?));
                }
            }
            ("body", _) => body = bytes(value)?,
            _ => return Err(format!("the mock's `{key}` is not a valid `status`, `headers` or `body`")),
        }
    }
    Ok(HostCallOutput::Response { status, headers, body, url: None })
}

fn text_or_bytes(bytes: Vec<u8>) -> Value {
    String::from_utf8(bytes).map_or_else(|error| Value::bytes(error.into_bytes()), Value::from)
}

/// A string as it is, and anything else as JSON.
fn bytes(value: View) -> Result<Vec<u8>, String> {
    match value.unmarked().root() {
        Node::Null => Ok(Vec::new()),
        Node::Text(text) => Ok(text.clone().into_bytes()),
        Node::Bytes(bytes) => Ok(bytes.clone()),
        _ => value
            .to_json()
            .map(|json| json.to_string().into_bytes())
            .map_err(|kind| format!("the mock gave {kind}, which is no JSON")),
    }
}
