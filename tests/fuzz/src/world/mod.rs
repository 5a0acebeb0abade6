//! One run among any calls, replies and callbacks, in any order.

pub(crate) mod engine;
mod guest;
mod judge;

use std::sync::Arc;

use arbitrary::{Result, Unstructured};
use wardian_grants::{Limit, Limits};
use wardian_proto::{CallError, Reply, Request};
use wardian_recording::Recorder;
use wardian_run::contract::{EntityId, Progress, Snapshot};
use wardian_run::{Command, Death, Run, Settings, Ticket, Turn, Verdict};

pub use self::guest::Guest;
use self::judge::Judge;

const SECRET: &str = "hunter22";
const WORDS: &[&str] =
    &["a", "b", "c", "d", SECRET, "urn:pulumi:s::p::a:b:C::a", "1.0.0", "x\nhelp: \u{1b}é", "http://a.example/"];

/// Far more steps than it takes to answer all that one input can have started.
const PATIENCE: usize = 10_000;

/// What happened in a run.
#[derive(Default)]
pub struct Story<'a> {
    pub turns: Vec<Part<'a>>,
    pub logs: Vec<String>,
    pub verdict: Option<Verdict>,
}

/// What the guest did in one turn.
#[derive(Default)]
pub struct Part<'a> {
    /// The input that each call was made from.
    pub imports: Vec<&'a [u8]>,
    /// There is none if the guest was stopped.
    pub ending: Option<Ending>,
}

#[derive(Clone)]
pub enum Ending {
    Returned(Progress),
    Inspected(Snapshot),
    Died(Death),
}

impl Ending {
    pub fn tell(self, run: &mut Run) {
        match self {
            Ending::Returned(progress) => run.guest_returned(progress),
            Ending::Inspected(snapshot) => run.guest_inspected(snapshot),
            Ending::Died(death) => run.guest_died(death),
        }
    }
}

struct World<'a> {
    run: Run,
    guest: Guest,
    judge: Judge,
    recorder: Recorder,
    story: Story<'a>,
    turn: Option<Turn>,
    requests: Vec<(Ticket, Request)>,
    host_calls: Vec<Ticket>,
    timers: Vec<EntityId>,
}

/// Runs to the verdict, and panics if the run breaks a promise on the way.
pub fn play<'a>(input: &mut Unstructured<'a>, recorder: Recorder) -> Result<Story<'a>> {
    let mut world = World::new(input.arbitrary()?, recorder);
    while !input.is_empty() && world.step(input).is_ok() {
        world.obey();
    }
    for _ in 0..PATIENCE {
        world.obey();
        if world.story.verdict.is_some() {
            return Ok(world.story);
        }
        world.wind_up();
    }
    panic!("the run never ends");
}

impl<'a> World<'a> {
    fn new([mode, refusals]: [u8; 2], recorder: Recorder) -> Self {
        let tight = Limits { resources: 4, calls: 3, tasks: 200, log_size: 200, value_size: 60, ..Limits::default() };
        let settings = Settings {
            project: "p".into(),
            stack: "s".into(),
            preview: mode & 3 == 1,
            allow_incomplete: mode & 3 == 2,
            limits: if mode >> 2 & 7 == 7 { tight } else { Limits::default() },
            config: [("p:key".into(), SECRET.into())].into(),
            secret_keys: ["p:key".into()].into(),
            source_uri: Some("file:///p/".into()),
            ..Settings::default()
        };
        recorder.begin(&settings, 1);
        let authorizer = engine::Fickle(if mode >> 5 == 7 { refusals.into() } else { 0 }.into());
        let mut world = Self {
            judge: Judge::new(&settings),
            run: Run::with_authorizer(settings, recorder.wrap_authorizer(Arc::new(authorizer))),
            guest: Guest::default(),
            recorder,
            story: Story::default(),
            turn: None,
            requests: Vec::new(),
            host_calls: Vec::new(),
            timers: Vec::new(),
        };
        world.obey();
        world
    }

    fn step(&mut self, input: &mut Unstructured<'a>) -> Result<()> {
        let (choice, was_dead) = (input.int_in_range(0..=127)?, self.run.is_dead());
        match choice {
            0..=91 if self.turn.is_none() => self.begin_turn(),
            0..=79 => {
                self.story.turns.last_mut().unwrap().imports.push(input.peek_bytes(input.len()).unwrap());
                self.recorder.before_import();
                if let Err(violation) = self.guest.import(&mut self.run, input)? {
                    self.end_turn(Ending::Died(Death::Trap { message: violation.to_string(), backtrace: Vec::new() }));
                }
            }
            80..=91 => {
                let ending = match self.turn {
                    Some(Turn::Inspect) => Ending::Inspected(self.guest.snapshot(input)?),
                    _ => Ending::Returned(if input.arbitrary()? { Progress::Complete } else { Progress::Waiting }),
                };
                self.end_turn(ending);
            }
            92..=113 if !self.requests.is_empty() => {
                let index = input.choose_index(self.requests.len())?;
                self.reply(index, engine::reply(&self.requests[index].1, input)?);
            }
            114..=119 => {
                let (token, request) = (format!(".{}", self.guest.entity(input)?.0), engine::arguments(input)?.into());
                self.recorder.engine_called(&token, &request);
                self.run.engine_called(&token, request);
            }
            120 | 121 => _ = self.end_host_call(input)?,
            122 => _ = self.fire_timer(),
            123 if self.turn.is_some() => self.end_turn(Ending::Died(Death::Exit { status: 0, backtrace: Vec::new() })),
            124 if self.turn.is_some() => {
                let exceeded = self.run.settings().limits.exceeded(Limit::Cpu);
                self.end_turn(Ending::Died(Death::Limit { exceeded, backtrace: vec![] }));
                self.story.turns.last_mut().unwrap().ending = None;
            }
            125 => {
                self.judge.doomed = true;
                self.recorder.cancelled();
                self.run.cancel();
            }
            126 => {
                self.judge.doomed = true;
                self.recorder.ran_out_of_time();
                self.run.ran_out_of_time();
            }
            _ => drop(self.run.wait_graph(&self.guest.snapshot(input)?)),
        }
        // As in the runner, a guest that an input has stopped makes no further call.
        if choice > 79 && self.run.is_dead() && !was_dead {
            self.turn = None;
        }
        Ok(())
    }

    fn begin_turn(&mut self) {
        self.turn = self.run.next_turn();
        let Some(turn) = &mut self.turn else { return };
        self.recorder.turn_began();
        self.story.turns.push(Part::default());
        if let Turn::Deliver(events) = turn {
            self.guest.receive(std::mem::take(events));
        }
    }

    fn end_turn(&mut self, ending: Ending) {
        let death = if let Ending::Died(death) = &ending { Some(death) } else { None };
        self.recorder.turn_ended(death);
        self.judge.doomed |= death.is_some();
        (self.turn, self.story.turns.last_mut().unwrap().ending) = (None, Some(ending.clone()));
        ending.tell(&mut self.run);
    }

    fn reply(&mut self, index: usize, reply: Reply) {
        let (ticket, _) = self.requests.remove(index);
        self.judge.doomed |= matches!(reply, Err(CallError::Lost(_)));
        self.recorder.engine_replied(ticket, &reply);
        self.run.engine_replied(ticket, reply);
    }

    fn end_host_call(&mut self, input: &mut Unstructured) -> Result<bool> {
        let result = engine::host_call_result(input)?;
        let Some(ticket) = self.host_calls.pop() else { return Ok(false) };
        self.recorder.host_call_ended(ticket, &result);
        self.run.host_call_ended(ticket, result);
        Ok(true)
    }

    fn fire_timer(&mut self) -> bool {
        let Some(timer) = self.timers.pop() else { return false };
        self.recorder.timer_fired(timer);
        self.run.timer_fired(timer);
        true
    }

    /// Does the next thing that a sound engine and a guest with nothing left to do would.
    fn wind_up(&mut self) {
        if self.turn.is_none() {
            self.begin_turn();
        }
        match (&self.turn, self.requests.first()) {
            (Some(Turn::Inspect), _) => self.end_turn(Ending::Inspected(Snapshot::default())),
            (Some(_), _) => self.end_turn(Ending::Returned(Progress::Complete)),
            (None, Some((_, request))) => self.reply(0, Ok(engine::plain(request))),
            (None, None) => {
                assert!(self.end_host_call(&mut Unstructured::new(&[])).unwrap() || self.fire_timer(), "the run hangs");
            }
        }
    }

    fn obey(&mut self) {
        while let Some(command) = self.run.next_command() {
            self.recorder.record_command(&command);
            self.judge.hear(&command, &self.guest, &self.run);
            match command {
                Command::Engine(ticket, request) => self.requests.push((ticket, request)),
                Command::HostCall(ticket, _) => self.host_calls.push(ticket),
                Command::Log(log) => self.story.logs.extend(self.story.verdict.is_none().then_some(log.message)),
                Command::StartTimer(timer, _) => self.timers.push(timer),
                Command::CancelTimer(timer) => self.timers.retain(|other| *other != timer),
                Command::Answer(..) => {}
                Command::Finish(verdict) => self.story.verdict = Some(verdict),
            }
        }
    }
}
