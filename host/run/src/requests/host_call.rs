//! The queries that the host answers itself: HTTP, commands, zip files and the check of the CLI's version.

use std::collections::BTreeMap;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use url::Url;
use wardian_grants::{Destination, Grant, Limit, Permission};
use wardian_proto::{Request, RequirePulumiVersionRequest};
use wardian_report::{clip, one_line};

use crate::contract::{EntityId, Node, Value};
use crate::driver::{Command, Ticket};
use crate::entity::{EntityKind, STACK};
use crate::failure::{FailureCause, Rejection};
use crate::host_call::{HostCall, HostCallError, HostCallOutput, Process, ProcessEnd, hex};
use crate::options::{self, Options};
use crate::run::{ReplyPurpose, Run};
use crate::waits::Submission;

/// How much of the end of a failed command's standard error a report quotes.
const STDERR_SHOWN: usize = 2_000;

/// How much of an unsuccessful response's body a report quotes.
const BODY_SHOWN: usize = 200;

/// The factor by which a JSON text can grow in memory when it is parsed.
const JSON_GROWTH: u64 = 64;

/// What an HTTP response is to be read as. The host reads it, so that no program has to compile a JSON parser.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BodyFormat {
    /// The body as it is, whatever the status.
    Bytes,
    /// UTF-8 text. The status must be 2xx.
    Text,
    /// Parsed JSON. The status must be 2xx.
    Json,
}

impl Run {
    pub(super) fn prepare_host_call(
        &mut self,
        id: EntityId,
        submission: &Submission,
    ) -> Result<Option<Request>, Rejection> {
        let naming = self.naming(id, STACK);
        Options::new(submission.options.view(), naming)?.finish()?;
        if !self.inherit_marks(id, submission, false) {
            return Ok(None);
        }
        let EntityKind::Query(query) = &self.entities[id].kind else { return Ok(None) };
        let mut inputs = Options::new(submission.inputs.view(), self.naming(id, STACK))?;
        let expected = inputs.one("expect", "`text` or `json`", |value| match value.as_str()? {
            "text" => Some(BodyFormat::Text),
            "json" => Some(BodyFormat::Json),
            _ => None,
        })?;
        let (host_call, permission) = match query.token.as_str() {
            "http" => http(&mut inputs)?,
            "command" => command(&mut inputs)?,
            "process" => process(&mut inputs)?,
            "zip" => (HostCall::Zip { folder: inputs.text("folder")? }, None),
            "require-version" => {
                let request = RequirePulumiVersionRequest { pulumi_version_range: inputs.text("range")? };
                inputs.finish()?;
                return Ok(Some(Request::RequireVersion(request)));
            }
            _ => return Err(Rejection::invalid("this host has no such service", "upgrade Wardian")),
        };
        inputs.finish()?;
        if let Some(permission) = permission {
            self.authorizer.check(&permission)?;
        }
        self.note_work(self.entities[id].call, id);
        let ticket = self.await_reply(ReplyPurpose::HostCall(id, expected.unwrap_or(BodyFormat::Bytes)));
        self.command(Command::HostCall(ticket, host_call));
        Ok(None)
    }

    /// Ends a [`Command::HostCall`].
    pub fn host_call_ended(&mut self, ticket: Ticket, result: Result<HostCallOutput, HostCallError>) {
        let Some(&ReplyPurpose::HostCall(id, expected)) = self.outstanding.get(&ticket) else { return };
        self.outstanding.remove(&ticket);
        match result {
            Ok(HostCallOutput::Unknown) => self.answer_query(id, Value::unknown()),
            Ok(HostCallOutput::Response { status, headers, body, url }) => match self.read_body(expected, status, body)
            {
                Ok(body) => self.answer_query(id, response(status, headers, body, url)),
                Err(problem) => self.fail_entity(id, FailureCause::QueryFailed, problem),
            },
            Ok(HostCallOutput::Exited { status: Some(0), stdout, .. }) => {
                self.answer_query(id, Value::map([("stdout", String::from_utf8_lossy(&stdout).into_owned().into())]));
            }
            Ok(HostCallOutput::Exited { status, stderr, .. }) => {
                let exit = match status {
                    Some(status) => format!("it exited with status {status}"),
                    None => "a signal ended it".into(),
                };
                let stderr = self.mask(String::from_utf8_lossy(&stderr).trim());
                let tail = &stderr[stderr.ceil_char_boundary(stderr.len().saturating_sub(STDERR_SHOWN))..];
                let message = if tail.is_empty() { exit } else { format!("{exit}: {tail}") };
                self.fail_entity(id, FailureCause::QueryFailed, message);
            }
            Ok(HostCallOutput::Ended(end)) => self.answer_query(id, process_reply(end)),
            Ok(HostCallOutput::Zipped { path, sha256 }) => self.answer_query(id, zip_reply(path, &sha256)),
            Ok(HostCallOutput::NotStarted(error)) => self.answer_query(id, Value::map([("error", error.into())])),
            Err(HostCallError::Failed(message)) => self.fail_entity(id, FailureCause::QueryFailed, message),
            Err(HostCallError::Denied(denial)) => self.reject(id, denial.into()),
            Err(HostCallError::TooLarge) => {
                self.reject(id, Rejection::Limit(self.settings.limits.exceeded(Limit::ValueSize)))
            }
        }
        _ = self.enforce_limits(Some(id));
        self.make_progress();
    }

    fn read_body(&self, expected: BodyFormat, status: u16, body: Vec<u8>) -> Result<Value, String> {
        match expected {
            BodyFormat::Bytes => Ok(Value::bytes(body)),
            _ if !(200..300).contains(&status) => {
                let text = self.mask(String::from_utf8_lossy(&body).trim());
                Err(format!("the server answered with status {status}: {}", clip(&one_line(&text), BODY_SHOWN)))
            }
            BodyFormat::Text => {
                String::from_utf8(body).map(Value::from).map_err(|_| "the response is not UTF-8".into())
            }
            BodyFormat::Json if body.len() as u64 > self.settings.limits.memory / JSON_GROWTH => {
                Err(self.settings.limits.exceeded(Limit::Memory).message + " to read the response as JSON")
            }
            BodyFormat::Json => {
                let json = Value::from_json_text(body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&body));
                json.map_err(|error| format!("the response is not JSON: {error}"))
            }
        }
    }
}

fn http(inputs: &mut Options) -> Result<(HostCall, Option<Permission>), Rejection> {
    let method = inputs.text("method")?;
    let text = inputs.text("url")?;
    let invalid =
        |problem| Rejection::invalid(format!("`{text}` {problem}"), "give a whole `https://` or `http://` URL");
    let url = Url::parse(&text).map_err(|error| invalid(format!("is no URL: {error}")))?;
    let destination = Destination::of(&url).ok_or_else(|| invalid("is not an HTTP URL".into()))?;
    let mut headers = Vec::from_iter(inputs.map("headers", "strings or bytes", options::bytes)?);
    // A server that hosts many names would answer for the one in this header, and not for the one that was granted.
    if headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("host")) {
        return Err(Rejection::invalid("it sets the header `host`", "name the host in the URL"));
    }
    let mut body = inputs.one("body", "a string or bytes", options::bytes)?.unwrap_or_default();
    if let Some(value) = inputs.take("json") {
        let unwritable = |kind| Rejection::invalid(format!("its JSON body holds {kind}"), "give plain data only");
        body = value.to_json().map_err(unwritable)?.to_string().into_bytes();
        if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
            headers.push(("content-type".into(), "application/json".into()));
        }
    }
    let follows_redirects = inputs.one("redirect", "`follow` or `manual`", |value| match value.as_str()? {
        "follow" => Some(true),
        "manual" => Some(false),
        _ => None,
    })?;
    let follows_redirects = follows_redirects.unwrap_or(true);
    let timeout = timeout(inputs)?;
    Ok((HostCall::Http { method, url, headers, body, follows_redirects, timeout }, Some(Permission::Http(destination))))
}

fn command(inputs: &mut Options) -> Result<(HostCall, Option<Permission>), Rejection> {
    let program = inputs.text("program")?;
    let arguments = inputs.list("arguments", "strings", options::text)?;
    let permission = Permission::Named(Grant::Commands, program.clone());
    Ok((HostCall::Command { program, arguments }, Some(permission)))
}

fn process(inputs: &mut Options) -> Result<(HostCall, Option<Permission>), Rejection> {
    let process = Process {
        program: inputs.text("program")?,
        arguments: inputs.list("arguments", "strings", options::text)?,
        directory: inputs.one("directory", "a string", options::text)?,
        environment: inputs.one("environment", "a map of strings", |map| match map.root() {
            Node::Map(_) => {
                map.entries().map(|(name, value)| Some((name.to_owned(), options::text(value.unmarked())?))).collect()
            }
            _ => None,
        })?,
        inherit: inputs.list("inherit", "strings", options::text)?,
        stdin: inputs.one("stdin", "a string or bytes", options::bytes)?,
        timeout: timeout(inputs)?,
    };
    let permission = Permission::Named(Grant::Commands, process.program.clone());
    Ok((HostCall::Process(process), Some(permission)))
}

fn timeout(inputs: &mut Options) -> Result<Option<Duration>, Rejection> {
    inputs.one("timeout", "a positive number of milliseconds", |value| match value.root() {
        Node::Number(milliseconds) if *milliseconds > 0.0 => Duration::try_from_secs_f64(milliseconds / 1e3).ok(),
        _ => None,
    })
}

fn process_reply(ProcessEnd { status, signal, timed_out, stdout, stderr }: ProcessEnd) -> Value {
    Value::map([
        ("signal", signal.map_or_else(Value::null, Value::from)),
        ("status", status.map_or_else(Value::null, |status| f64::from(status).into())),
        ("stderr", Value::bytes(stderr)),
        ("stdout", Value::bytes(stdout)),
        ("timedOut", timed_out.into()),
    ])
}

fn zip_reply(path: String, sha256: &[u8]) -> Value {
    Value::map([
        ("base64Sha256", BASE64_STANDARD.encode(sha256).into()),
        ("path", path.into()),
        ("sha256", hex(sha256).into()),
    ])
}

/// In `headers`, a header that comes several times is joined with commas, as HTTP allows. `headerList` has each apart,
/// as the bytes that came.
fn response(status: u16, headers: Vec<(String, Vec<u8>)>, body: Value, url: Option<String>) -> Value {
    let pair = |(name, value): &(String, Vec<u8>)| Value::list([name.as_str().into(), Value::bytes(value.clone())]);
    let header_list = Value::list(headers.iter().map(pair));
    let mut joined = BTreeMap::<String, Vec<String>>::new();
    for (name, value) in headers {
        joined.entry(name).or_default().push(String::from_utf8_lossy(&value).into_owned());
    }
    Value::map([
        ("body", body),
        ("headerList", header_list),
        ("headers", Value::map(joined.into_iter().map(|(name, values)| (name, values.join(", ").into())))),
        ("status", f64::from(status).into()),
        ("url", url.map_or_else(Value::null, Value::from)),
    ])
}
