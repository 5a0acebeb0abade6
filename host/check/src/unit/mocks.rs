//! A test's mocks, in the place of providers, servers and commands.

use wardian_engine_mock::{Properties, Resource, StandIn};
use wardian_run::host_call::{HostCall, HostCallError, HostCallOutput};
use wardian_run_native::Piped;
use wardian_value::{Node, Value, View};

use super::shown;
use crate::unseen;

#[derive(Debug)]
pub(super) struct Mocks(pub Piped);

impl StandIn for Mocks {
    fn write(&self, new: &Resource, preview: bool) -> Result<Properties, String> {
        if preview {
            return Ok(unseen::foreseen(new));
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
        self.0.ask("invoke", token, Value::map(arguments))?.ok_or_else(|| unmocked("invoke", token)).map(Some)
    }
}

impl Mocks {
    /// A resource's inputs with its mock's answer laid over them, if it has a mock.
    fn state(&self, resource: &Resource) -> Result<Option<Properties>, String> {
        let Some(answer) = self.0.ask("resource", &resource.kind, shown::resource(resource, false))? else {
            return Ok(None);
        };
        let mut state = resource.inputs.clone();
        let is_secret = *answer.view().root() == Node::Secret;
        for (key, value) in map(answer.view(), "outputs")?.entries() {
            state.insert(key.to_owned(), if is_secret { value.to_value().secret() } else { value.to_value() });
        }
        Ok(Some(state))
    }

    pub fn host_call(&self, host_call: HostCall) -> Result<HostCallOutput, HostCallError> {
        match host_call {
            HostCall::Http { method, url, headers, body } => {
                let headers = Value::map(headers.into_iter().map(|(name, value)| (name, value.into())));
                let body = String::from_utf8(body).map_or_else(|error| Value::bytes(error.into_bytes()), Value::from);
                let request =
                    [("method", method.into()), ("url", url.as_str().into()), ("headers", headers), ("body", body)];
                let answer = self.0.ask("http", url.as_str(), Value::map(request));
                let answer = answer.and_then(|answer| answer.ok_or_else(|| unmocked("http", url.as_str())));
                answer.and_then(|answer| response(answer.view())).map_err(HostCallError::Failed)
            }
            HostCall::Command { program, arguments } => match self.0.ask("command", &program, Value::list(arguments)) {
                Ok(None) => Err(HostCallError::Failed(unmocked("command", &program))),
                Ok(Some(stdout)) => {
                    let stdout = bytes(stdout.view()).map_err(HostCallError::Failed)?;
                    Ok(HostCallOutput::Exited { status: Some(0), stdout, stderr: Vec::new() })
                }
                Err(stderr) => {
                    Ok(HostCallOutput::Exited { status: Some(1), stdout: Vec::new(), stderr: stderr.into_bytes() })
                }
            },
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
    let (mut status, mut headers, mut body) = (200, Vec::new(), Vec::new());
    for (key, value) in map(answer, "`status`, `headers` and `body`")?.entries() {
        match (key, value.unmarked().root()) {
            ("status", Node::Number(number)) if (100.0..1000.0).contains(number) => status = *number as u16,
            ("headers", Node::Map(_)) => {
                for (name, value) in value.unmarked().entries() {
                    headers.push((name.to_ascii_lowercase(), String::from_utf8_lossy(&bytes(value)?).into_owned()));
                }
            }
            ("body", _) => body = bytes(value)?,
            _ => return Err(format!("the mock's `{key}` is not a valid `status`, `headers` or `body`")),
        }
    }
    Ok(HostCallOutput::Response { status, headers, body })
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
