//! One run of a guest that sends any bytes through the interface `wire`, among any replies and callbacks.

mod messages;

use arbitrary::{Result, Unstructured};
use prost::Message;
use prost_types::value::Kind;
use wardian_proto::{Callback, Request, Struct, TransformResponse, UNKNOWN_MARKERS, signature};
use wardian_report::Severity;
use wardian_run::contract::*;
use wardian_run::{Command, Death, Run, Settings, Ticket, Turn, Violation};

use crate::values::text;
use crate::world::engine;

const SECRET: &str = "hunter22";
const ROOT: &str = "urn:pulumi:s::p::pulumi:pulumi:Stack::p-s";
const WORDS: &[&str] = &["a", "b", "c", "", SECRET, ROOT, "urn:pulumi:s::p::a:b:C::a"];
const TARGET: &str = "here";

/// Far more steps than it takes to answer all that one input can have started.
const PATIENCE: usize = 10_000;

struct World {
    run: Run,
    is_in_turn: bool,
    requests: Vec<(Ticket, Request)>,
    /// The tokens that the engine has been given.
    tokens: Vec<String>,
    calls: Vec<CallId>,
    /// How many resources have been declared and have not reached the engine. The root counts too.
    unsent: usize,
    is_finished: bool,
}

/// Runs to the verdict, and panics if the run breaks a promise on the way. The default grants allow no file.
pub fn play(input: &mut Unstructured) {
    let mode: u8 = input.arbitrary().unwrap_or_default();
    let settings = Settings {
        project: "p".into(),
        stack: "s".into(),
        preview: mode & 1 == 1,
        withheld_secrets: if mode & 3 == 3 { Some(vec![format!("{SECRET:?}")]) } else { None },
        config: [("p:key".into(), SECRET.into())].into(),
        secret_keys: ["p:key".into()].into(),
        callback_target: TARGET.into(),
        ..Settings::default()
    };
    let mut world = World {
        run: Run::new(settings),
        is_in_turn: false,
        requests: Vec::new(),
        tokens: Vec::new(),
        calls: Vec::new(),
        unsent: 1,
        is_finished: false,
    };
    while !input.is_empty() && world.step(input).is_ok() {}
    for _ in 0..PATIENCE {
        world.obey();
        if world.is_finished {
            return;
        }
        world.wind_up();
    }
    panic!("the run never ends");
}

impl World {
    fn step(&mut self, input: &mut Unstructured) -> Result<()> {
        self.obey();
        match input.int_in_range(0..=15)? {
            0..=8 if !self.is_in_turn => self.begin_turn(),
            0..=7 => {
                if let Err(violation) = self.import(input)? {
                    self.is_in_turn = false;
                    self.run.guest_died(Death::Trap { message: violation.to_string(), backtrace: Vec::new() });
                }
            }
            8 => self.end_turn(Progress::Waiting),
            9..=13 if !self.requests.is_empty() => {
                let index = input.choose_index(self.requests.len())?;
                let reply = engine::reply(&self.requests[index].1, input)?;
                self.run.engine_replied(self.requests.remove(index).0, reply);
            }
            14 | 15 if !self.tokens.is_empty() => {
                self.run.engine_called(input.choose(&self.tokens)?, engine::arguments(input)?.into());
            }
            _ => {}
        }
        Ok(())
    }

    fn import(&mut self, input: &mut Unstructured) -> Result<Result<(), Violation>> {
        let origin = Origin { site: Site::default(), owner: EntityId(0), call: self.calls.last().copied() };
        Ok(match input.int_in_range(0..=15)? {
            0..=9 => {
                let (method, request, has_draft) = messages::request(input)?;
                let mut draft = None;
                if has_draft && let Ok(declared) = self.run.wire_declare("a:b:C".into(), "a".into(), origin.clone()) {
                    self.unsent += 1;
                    draft = Some(declared);
                }
                self.run.wire_send(method, request, draft, origin).map(drop)
            }
            10..=12 => {
                let answer = messages::answer(input)?;
                self.run.answer(self.calls.pop().unwrap_or(CallId(0)), Ok(vec![Node::Bytes(answer)]))
            }
            13 => {
                let log = wardian_proto::LogRequest { message: text(input, WORDS)?, ..Default::default() };
                self.run.wire_log(&log.encode_to_vec())
            }
            14 => self.run.skipped(Activity { kind: TaskKind::Then, site: origin.site }, Gap::Unknown(None)),
            _ => {
                self.run.config("p:key");
                self.run.wire_reveal(vec![text(input, WORDS)?])
            }
        })
    }

    fn begin_turn(&mut self) {
        match self.run.next_turn() {
            Some(Turn::Inspect) => self.run.guest_inspected(Snapshot::default()),
            Some(Turn::Deliver(events)) => {
                self.is_in_turn = true;
                for event in events {
                    if let Event::Call { id, .. } = event {
                        self.calls.push(id);
                    }
                }
            }
            Some(Turn::Start) => self.is_in_turn = true,
            None => {}
        }
    }

    fn end_turn(&mut self, progress: Progress) {
        self.is_in_turn = false;
        self.run.guest_returned(progress);
    }

    /// Does the next thing that a sound engine and a guest with nothing left to do would.
    fn wind_up(&mut self) {
        if self.is_in_turn {
            self.end_turn(Progress::Complete);
        } else if let Some((ticket, request)) = self.requests.pop() {
            self.run.engine_replied(ticket, Ok(engine::plain(&request)));
        } else {
            self.begin_turn();
        }
    }

    fn obey(&mut self) {
        while let Some(command) = self.run.next_command() {
            match command {
                Command::Engine(ticket, request) => {
                    self.check_request(&request);
                    self.requests.push((ticket, request));
                }
                Command::Answer(_, Ok(answer)) => {
                    // A hook's error is a text under the same number, and may happen to read as properties.
                    if let Ok(TransformResponse { properties, .. }) = Message::decode(answer) {
                        check_properties(&properties);
                    }
                }
                Command::Log(log) => assert!(!log.message.contains(SECRET), "{log:?}"),
                Command::Finish(verdict) => {
                    let has_error = verdict.reports.iter().any(|report| report.severity == Severity::Error);
                    assert_ne!(verdict.succeeded, has_error, "{verdict:#?}");
                    self.is_finished = true;
                }
                _ => {}
            }
        }
    }

    fn check_request(&mut self, request: &Request) {
        match request {
            Request::Register(register) => {
                assert!(!register.r#type.starts_with("pulumi-nodejs:") || !(register.custom || register.remote));
                self.unsent -= 1;
                check_properties(&register.object);
                for callback in register.transforms.iter().chain(&register.state_migrations) {
                    self.take_callback(callback);
                }
            }
            Request::Read(read) => {
                self.unsent -= 1;
                check_properties(&read.properties);
            }
            Request::Outputs(outputs) => check_properties(&outputs.outputs),
            Request::Exists(exists) => check_properties(&exists.properties),
            Request::Invoke(invoke) => check_properties(&invoke.args),
            Request::Call(call) => check_properties(&call.args),
            Request::StackTransform(callback) | Request::InvokeTransform(callback) => self.take_callback(callback),
            Request::Hook(hook) => self.take_callback(hook.callback.as_ref().unwrap()),
            Request::ErrorHook(hook) => self.take_callback(hook.callback.as_ref().unwrap()),
            Request::Shutdown => assert_eq!(self.unsent, 0, "a resource is left out"),
            _ => {}
        }
    }

    fn take_callback(&mut self, callback: &Callback) {
        assert_eq!(callback.target, TARGET);
        self.tokens.push(callback.token.clone());
    }
}

/// Reads properties with prost's own types, which merge repeated fields as the engine does.
fn check_properties(properties: &Option<Struct>) {
    let bytes = properties.clone().unwrap_or_default().encode_to_vec();
    // prost refuses a value that nests deeply.
    let Ok(map) = prost_types::Struct::decode(&bytes[..]) else { return };
    let mut pending = Vec::from_iter(map.fields.values());
    while let Some(value) = pending.pop() {
        match &value.kind {
            Some(Kind::ListValue(list)) => pending.extend(&list.values),
            Some(Kind::StructValue(map)) => {
                let text = |key| match map.fields.get(key).and_then(|value| value.kind.as_ref()) {
                    Some(Kind::StringValue(text)) => text.as_str(),
                    _ => "",
                };
                // The engine ignores the other keys of a special value.
                match text(signature::KEY) {
                    signature::ASSET | signature::ARCHIVE => {
                        let path = text("path");
                        assert!(path.is_empty() || UNKNOWN_MARKERS.contains(&path), "the engine opens `{path}`");
                        pending.extend(map.fields.get("assets").filter(|_| text(signature::KEY) == signature::ARCHIVE));
                    }
                    signature::SECRET | signature::OUTPUT => pending.extend(map.fields.get("value")),
                    signature::REFERENCE | signature::BYTES => {}
                    _ => pending.extend(map.fields.values()),
                }
            }
            _ => {}
        }
    }
}
