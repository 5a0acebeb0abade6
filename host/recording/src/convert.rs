//! The host's own types, to and from their stored forms.

use std::path::Path;
use std::time::Duration;

use wardian_grants::{Denial, Environment, Grant, Help, Limit, LimitExceeded, Limits, Permission, Withheld};
use wardian_report::{Severity, Site};
use wardian_run::host_call::{HostCall, HostCallError, HostCallOutput, Process, ProcessEnd};
use wardian_run::{Command, Death, Frame, Settings, Verdict};

use crate::engine_calls;
use crate::format::{self, Header, HostCallResult, HttpHeader, RecordedCall};

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

pub fn store_settings(settings: Settings, tape_version: u32) -> Header {
    // Every field is named, so that a new one cannot be left out by oversight. Only a stack's run is recorded, so
    // there is no assignment, and the service's settings do not apply. A replay has its own source root.
    let Settings {
        // These choose only the words of reports.
        vocabulary: _,
        option_source: _,
        has_mocked_providers: _,
        organization,
        project,
        stack,
        preview,
        config,
        secret_keys,
        unknown_keys,
        root_directory,
        program_directory,
        interpreter,
        code_paths,
        environment,
        limits,
        allow_incomplete,
        callback_target,
        callback_prefix,
        source_uri,
        secret_parts,
        has_real_engine,
        skips_checkpoints,
        assumes_new_cli,
        withheld_secrets: _,
        source_root: _,
        assignment: _,
        pool: _,
        running_at: _,
        absent_path: _,
    } = settings;
    let withheld = |wanted| {
        let variables = environment.withheld.iter().filter(move |(_, reason)| **reason == wanted);
        variables.map(|(name, _)| name.clone())
    };
    Header {
        withheld_variables: withheld(Withheld::NotGranted).collect(),
        unreadable_variables: withheld(Withheld::NotUnicode).collect(),
        asks_for_cli_version: !assumes_new_cli,
        secret_parts,
        has_real_engine,
        skips_checkpoints,
        release: RELEASE.into(),
        tape_version,
        organization,
        project,
        stack,
        preview,
        config,
        secret_keys: secret_keys.into_iter().collect(),
        unknown_keys: unknown_keys.into_iter().collect(),
        root_directory,
        program_directory,
        interpreter,
        code_paths,
        environment: environment.granted,
        limits: Limit::ALL.iter().map(|limit| (limit.key().to_owned(), limits.get(*limit))).collect(),
        allow_incomplete,
        callback_target,
        callback_prefix,
        source_uri,
    }
}

pub fn load_settings(header: &Header) -> Settings {
    let header = header.clone();
    let mut limits = Limits::default();
    for (key, &amount) in &header.limits {
        let Some(limit) = Limit::from_key(key) else { continue };
        limits.set(limit, limit.ceiling().map_or(amount, |ceiling| ceiling.min(amount)));
    }
    let not_granted = header.withheld_variables.into_iter().map(|name| (name, Withheld::NotGranted));
    let not_unicode = header.unreadable_variables.into_iter().map(|name| (name, Withheld::NotUnicode));
    Settings {
        organization: header.organization,
        project: header.project,
        stack: header.stack,
        preview: header.preview,
        config: header.config,
        secret_keys: header.secret_keys.into_iter().collect(),
        unknown_keys: header.unknown_keys.into_iter().collect(),
        root_directory: header.root_directory,
        program_directory: header.program_directory,
        interpreter: header.interpreter,
        code_paths: header.code_paths,
        environment: Environment { granted: header.environment, withheld: not_granted.chain(not_unicode).collect() },
        secret_parts: header.secret_parts,
        has_real_engine: header.has_real_engine,
        skips_checkpoints: header.skips_checkpoints,
        assumes_new_cli: !header.asks_for_cli_version,
        limits,
        allow_incomplete: header.allow_incomplete,
        callback_target: header.callback_target,
        callback_prefix: header.callback_prefix,
        source_uri: header.source_uri,
        ..Settings::default()
    }
}

/// The number and the stored form of a command that has an outside effect. Logs are left out, so that a replay may
/// print more.
pub fn store_command(command: &Command) -> Option<(u64, RecordedCall)> {
    Some(match command {
        Command::Engine(ticket, request) => (ticket.0, RecordedCall::Request(engine_calls::store_request(request))),
        Command::HostCall(ticket, host_call) => (ticket.0, store_host_call(host_call.clone())),
        Command::StartTimer(timer, delay) => (timer.0.into(), RecordedCall::Timer(nanoseconds(*delay))),
        Command::Answer(call, Ok(response)) => (call.0.into(), RecordedCall::Answer(response.clone())),
        Command::Answer(call, Err(error)) => (call.0.into(), RecordedCall::Error(error.clone())),
        Command::Log(_) | Command::CancelTimer(_) | Command::Finish(_) => return None,
    })
}

fn store_host_call(host_call: HostCall) -> RecordedCall {
    match host_call {
        // The timeout is no part of what the server is sent.
        HostCall::Http { method, url, headers, body, follows_redirects, timeout: _ } => {
            let headers = store_headers(headers);
            RecordedCall::Http(format::Http {
                method,
                url: url.into(),
                headers,
                body,
                stops_at_redirects: !follows_redirects,
            })
        }
        HostCall::Process(Process { program, arguments, directory, environment, inherit, stdin, timeout }) => {
            let environment = environment.map(|values| format::Variables { values });
            let timeout = timeout.map(nanoseconds);
            RecordedCall::Process(format::Process {
                program,
                arguments,
                directory,
                environment,
                inherit,
                stdin,
                timeout,
            })
        }
        HostCall::Command { program, arguments } => RecordedCall::Command(format::Command { program, arguments }),
        HostCall::Zip { folder } => RecordedCall::Zip(folder),
    }
}

fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

fn store_headers(headers: Vec<(String, Vec<u8>)>) -> Vec<HttpHeader> {
    headers.into_iter().map(|(name, value)| HttpHeader { name, value }).collect()
}

pub fn store_result(result: Result<HostCallOutput, HostCallError>) -> HostCallResult {
    match result {
        Ok(HostCallOutput::Response { status, headers, body, url }) => {
            let headers = store_headers(headers);
            HostCallResult::Response(format::HttpResponse { status: status.into(), headers, body, url })
        }
        Ok(HostCallOutput::Exited { status, stdout, stderr }) => {
            HostCallResult::Exited(format::Exit { status, stdout, stderr })
        }
        Ok(HostCallOutput::Ended(ProcessEnd { status, signal, timed_out, stdout, stderr })) => {
            HostCallResult::Ended(format::ProcessEnd { status, signal, timed_out, stdout, stderr })
        }
        Ok(HostCallOutput::NotStarted(error)) => HostCallResult::NotStarted(error),
        Ok(HostCallOutput::Zipped { path, sha256 }) => HostCallResult::Zipped(format::ZipFile { path, sha256 }),
        Ok(HostCallOutput::Unknown) => HostCallResult::Unknown(()),
        Err(HostCallError::Failed(message)) => HostCallResult::Failed(message),
        Err(HostCallError::Denied(denial)) => HostCallResult::Denied(store_denial(denial)),
        Err(HostCallError::TooLarge) => HostCallResult::TooLarge(()),
    }
}

pub fn load_result(result: HostCallResult) -> Option<Result<HostCallOutput, HostCallError>> {
    Some(match result {
        HostCallResult::Response(format::HttpResponse { status, headers, body, url }) => {
            let headers = headers.into_iter().map(|header| (header.name, header.value)).collect();
            Ok(HostCallOutput::Response { status: status.try_into().ok()?, headers, body, url })
        }
        HostCallResult::Exited(format::Exit { status, stdout, stderr }) => {
            Ok(HostCallOutput::Exited { status, stdout, stderr })
        }
        HostCallResult::Ended(format::ProcessEnd { status, signal, timed_out, stdout, stderr }) => {
            Ok(HostCallOutput::Ended(ProcessEnd { status, signal, timed_out, stdout, stderr }))
        }
        HostCallResult::NotStarted(error) => Ok(HostCallOutput::NotStarted(error)),
        HostCallResult::Zipped(format::ZipFile { path, sha256 }) => Ok(HostCallOutput::Zipped { path, sha256 }),
        HostCallResult::Unknown(()) => Ok(HostCallOutput::Unknown),
        HostCallResult::Failed(message) => Err(HostCallError::Failed(message)),
        HostCallResult::Denied(denial) => Err(HostCallError::Denied(load_denial(denial)?)),
        HostCallResult::TooLarge(()) => Err(HostCallError::TooLarge),
    })
}

/// The kind and the subject of a [`format::PermissionCheck`].
pub fn store_permission(permission: &Permission) -> (String, String) {
    match permission {
        Permission::Path(path) => ("path".into(), path.clone()),
        Permission::Location(location) => ("location".into(), location.clone()),
        Permission::Http(destination) => (Grant::Http.key().into(), destination.entry()),
        Permission::Named(grant, entry) => (grant.key().into(), entry.clone()),
    }
}

pub fn store_denial(Denial { what, grant, entry }: Denial) -> format::Denial {
    format::Denial { what, grant: grant.key().into(), entry }
}

pub fn load_denial(format::Denial { what, grant, entry }: format::Denial) -> Option<Denial> {
    Some(Denial { what, grant: Grant::from_key(&grant)?, entry })
}

/// Stores a death by the CPU limit, the only death whose moment depends on the machine's speed. `None` for any other.
pub fn store_stop(death: &Death, settings: &Settings) -> Option<format::TurnStop> {
    let Death::Limit { exceeded, backtrace } = death else { return None };
    if exceeded.limit != Some(Limit::Cpu) {
        return None;
    }
    let relative = |file: &str| {
        let relative = settings.source_root.as_ref().and_then(|root| Path::new(file).strip_prefix(root).ok());
        relative.map_or_else(|| file.to_owned(), |relative| relative.display().to_string())
    };
    let frame = |Frame { function, site }: &Frame| {
        let (line, column) = site.as_ref().map_or((0, 0), |site| (site.line, site.column));
        format::Frame { function: function.clone(), file: site.as_ref().map(|site| relative(&site.file)), line, column }
    };
    Some(format::TurnStop {
        message: exceeded.message.clone(),
        help: exceeded.help.render(settings.option_source),
        backtrace: backtrace.iter().map(frame).collect(),
    })
}

pub fn load_stop(format::TurnStop { message, help, backtrace }: format::TurnStop) -> Death {
    let frame = |format::Frame { function, file, line, column }| Frame {
        function,
        site: file.map(|file| Site { file, line, column }),
    };
    let exceeded = LimitExceeded { limit: Some(Limit::Cpu), message, help: Help::Text(help) };
    Death::Limit { exceeded, backtrace: backtrace.into_iter().map(frame).collect() }
}

pub fn store_verdict(verdict: &Verdict) -> format::RunEnd {
    let errors = verdict.reports.iter().filter(|report| report.severity == Severity::Error);
    let mut errors: Vec<_> = errors.map(|report| report.code.name().to_owned()).collect();
    errors.sort();
    format::RunEnd { succeeded: verdict.succeeded, errors }
}
