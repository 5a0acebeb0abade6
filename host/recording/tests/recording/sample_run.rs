//! A small run with every kind of input in it, driven by hand.

use std::sync::Arc;

use prost::Message;
use wardian_grants::{Environment, Grant, Grants, Limit};
use wardian_proto::{self as proto, CallError, Request, Response, StatusCode};
use wardian_recording::{GuestCall, Player, Recorder, Recording, Replayed};
use wardian_run::contract::*;
use wardian_run::host_call::{HostCall, HostCallOutput, ProcessEnd};
use wardian_run::{Command, Death, Run, Settings, Turn, Verdict};

pub const PASSWORD: &str = "correct-horse";

pub fn settings() -> Settings {
    let mut settings = Settings {
        project: "garden".into(),
        stack: "dev".into(),
        config: [("garden:password".into(), PASSWORD.into())].into(),
        secret_keys: ["garden:password".into()].into(),
        environment: Environment { granted: [("SEASON".into(), "spring".into())].into(), ..Environment::default() },
        callback_prefix: "token".into(),
        source_uri: Some("file:///garden/".into()),
        ..Settings::default()
    };
    settings.limits.set(Limit::Cpu, 5_000);
    settings
}

/// An interpreted program's run is written in a later version of the format, and also has the query `process`.
pub fn interpreted_settings() -> Settings {
    Settings { interpreter: [("entry".into(), ".".into())].into(), code_paths: vec!["/shed".into()], ..settings() }
}

/// The guest's first turn. It passes `run` to `before_import` before each call.
fn start(run: &mut Run, mut before_import: impl FnMut(&mut Run), clock: &[u8]) {
    let origin =
        || Origin { site: Site { file: "src/lib.rs".into(), line: 3, column: 5 }, owner: EntityId(0), call: None };
    let mut drafts = vec![
        (run.declare_callback(CallbackKind::Hook, "watch".into(), origin()), None),
        (
            run.declare_resource(ResourceKind::Custom, "a:b:Fern".into(), "fern".into(), origin()),
            Some(("size", "tall")),
        ),
        (run.declare_query(QueryKind::Invoke, "a:b:weather".into(), origin()), None),
        (run.declare_query(QueryKind::Host, "http".into(), origin()), Some(("url", "http://seeds.example/"))),
        (run.declare_query(QueryKind::Host, "command".into(), origin()), Some(("program", "water"))),
        (run.declare_query(QueryKind::Host, "command".into(), origin()), Some(("program", "burn"))),
    ];
    if !run.settings().interpreter.is_empty() {
        for program in ["prune", "prune-more"] {
            drafts.push((run.declare_query(QueryKind::Host, "process".into(), origin()), Some(("program", program))));
        }
    }
    for (draft, input) in drafts {
        before_import(run);
        let inputs = Value::map(input.map(|(key, value)| (key, value.into())));
        run.submit(draft.unwrap(), inputs.into_nodes(), Value::empty_map().into_nodes()).unwrap();
    }
    run.start_timer(3_600_000_000_000, origin()).unwrap();
    run.log(Severity::Info, &format!("it is {}, and {PASSWORD}", String::from_utf8_lossy(clock)), None).unwrap();
}

/// Logs each event, and says whether one was a call. The guest then spins until it is stopped.
fn deliver(run: &mut Run, events: Vec<Event>) -> bool {
    for event in &events {
        run.log(Severity::Info, &format!("{event:?}"), None).unwrap();
    }
    events.iter().any(|event| matches!(event, Event::Call { .. }))
}

pub fn record(recorder: &Recorder) {
    record_with(recorder, settings());
}

pub fn record_with(recorder: &Recorder, settings: Settings) {
    let commands = vec!["water".into(), "prune*".into()];
    let named = [(Grant::Http, vec!["seeds.example".into()]), (Grant::Commands, commands)].into();
    recorder.begin(&settings, 1);
    let authorizer = recorder.wrap_authorizer(Arc::new(Grants { named, ..Grants::default() }));
    let run = &mut Run::with_authorizer(settings, authorizer);
    run.next_turn();
    recorder.turn_began();
    recorder.wasi_answered("read the clock", b"noon".into());
    start(run, |_| recorder.before_import(), b"noon");
    recorder.turn_ended(None);
    run.guest_returned(Progress::Waiting);
    run_commands(run, recorder);

    let request = proto::ResourceHookRequest { name: "old-fern".into(), ..Default::default() }.encode_to_vec().into();
    let hook = (0..).find(|id| run.describe(EntityId(*id)).unwrap().0 == "hook `watch`").unwrap();
    let token = format!("token.{hook}");
    recorder.engine_called(&token, &request);
    run.engine_called(&token, request);
    let Some(Turn::Deliver(events)) = run.next_turn() else { panic!("the guest has news") };
    recorder.turn_began();
    deliver(run, events);
    let exceeded = run.settings().limits.exceeded(Limit::Cpu);
    let death = Death::Limit { exceeded, backtrace: Vec::new() };
    recorder.turn_ended(Some(&death));
    run.guest_died(death);
    run_commands(run, recorder);
}

/// Carries out each command at once, up to the verdict.
pub fn run_commands(run: &mut Run, recorder: &Recorder) -> Option<Verdict> {
    while let Some(command) = run.next_command() {
        recorder.record_command(&command);
        match command {
            Command::Engine(ticket, request) => {
                let reply = match request {
                    Request::DeploymentInfo => Ok(Response::DeploymentInfo(proto::DeploymentInfo {
                        supported_features: (0..12).collect(),
                        ..Default::default()
                    })),
                    Request::Register(request) => Ok(Response::Register(proto::RegisterResourceResponse {
                        urn: format!("urn:pulumi:dev::garden::{}::{}", request.r#type, request.name),
                        id: "planted".into(),
                        ..Default::default()
                    })),
                    Request::Invoke(_) => Err(CallError::Refused { code: StatusCode::NotFound, message: "fog".into() }),
                    _ => Ok(Response::Done),
                };
                recorder.engine_replied(ticket, &reply);
                run.engine_replied(ticket, reply);
            }
            Command::HostCall(ticket, host_call) => {
                let result = Ok(match host_call {
                    HostCall::Http { .. } => HostCallOutput::Response {
                        status: 201,
                        headers: vec![("kind".into(), "spores".into())],
                        body: vec![7],
                        url: None,
                    },
                    HostCall::Process(process) if process.program == "prune" => {
                        HostCallOutput::Ended(ProcessEnd { signal: Some("SIGTERM".into()), ..ProcessEnd::default() })
                    }
                    HostCall::Process(_) => HostCallOutput::NotStarted("ENOENT".into()),
                    HostCall::Zip { folder } => HostCallOutput::Zipped { path: folder, sha256: vec![7; 32] },
                    HostCall::Command { .. } => {
                        HostCallOutput::Exited { status: Some(0), stdout: b"wet".into(), stderr: Vec::new() }
                    }
                });
                recorder.host_call_ended(ticket, &result);
                run.host_call_ended(ticket, result);
            }
            Command::StartTimer(timer, _) => {
                recorder.timer_fired(timer);
                run.timer_fired(timer);
            }
            Command::Finish(verdict) => return Some(verdict),
            _ => {}
        }
    }
    None
}

/// Returns how the replay ended, and its log.
pub fn replay(recording: Recording) -> (Replayed, String) {
    let settings = recording.settings();
    let (mut player, mut run) = Player::new(recording, settings);
    while let Some(GuestCall::Turn(turn)) = player.next_guest_call(&mut run) {
        if let Turn::Deliver(events) = turn {
            if deliver(&mut run, events) {
                player.catch_up(&mut run);
                continue;
            }
        } else {
            let clock = player.playback().play("read the clock").unwrap_or_default();
            start(&mut run, |run| player.before_import(run), &clock);
        }
        player.turn_ending(&mut run);
        run.guest_returned(Progress::Waiting);
    }
    let replayed = player.conclude(&mut run);
    let log = player.take_logs().into_iter().map(|log| log.message + "\n").collect();
    (replayed, log)
}
