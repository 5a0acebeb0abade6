//! What passes between a run and whoever drives it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use wardian_grants::{Denial, Environment, LimitExceeded, Limits, OptionSource, Pool};
use wardian_proto::{LogRequest, Request};
use wardian_report::{Report, Site, Vocabulary, WaitGraph};

use crate::assignment::{Assignment, AssignmentOutcome};
use crate::contract::{CallId, EntityId, Event};
use crate::host_call::HostCall;

/// All that a run knows before it starts.
#[derive(Clone, Default)]
pub struct Settings {
    pub organization: String,
    pub project: String,
    pub stack: String,
    pub preview: bool,
    /// Decrypted values by full key.
    pub config: BTreeMap<String, String>,
    pub secret_keys: BTreeSet<String>,
    /// The keys of secrets that are set, but whose values are not available.
    pub unknown_keys: BTreeSet<String>,
    /// Each text that the stack's file has inside a structured secret setting, and whether the file encrypts that text.
    pub secret_parts: BTreeMap<String, bool>,
    /// If this is set, the guest gets an unknown for each secret that it has not supplied itself. The list holds the
    /// stored secrets as JSON texts, so that they are also recognized where they arrive unmarked.
    pub withheld_secrets: Option<Vec<String>>,
    /// The real paths of the project's folder and of the program's.
    pub root_directory: String,
    pub program_directory: String,
    /// What the program's language tells its interpreter, such as the entry point.
    pub interpreter: BTreeMap<String, String>,
    /// The real paths outside the project's folder that hold an interpreted program's code. A recording keeps them, so
    /// that its replay can tell which have moved.
    pub code_paths: Vec<String>,
    /// The sandbox replaces this through [`Run::share_running_at`](crate::Run::share_running_at).
    pub running_at: RunningAt,
    /// The sandbox replaces this through [`Run::share_absent_path`](crate::Run::share_absent_path).
    pub absent_path: AbsentPath,
    pub environment: Environment,
    /// The run enforces these itself, except for the guest's own memory, CPU time, wall time, component size and
    /// compile time.
    pub limits: Limits,
    /// The runs with which this one shares its limit on memory.
    pub pool: Pool,
    /// A plugin's job, in place of a stack.
    pub assignment: Option<Assignment>,
    /// Lets an update go on to its delete phase although an unknown kept a `then` from running.
    pub allow_incomplete: bool,
    /// Whether a preview uses a hook of its own to learn what the real engine's replies leave out. The mock needs none.
    pub has_real_engine: bool,
    /// Whether the engine stores no state until the update has ended.
    pub skips_checkpoints: bool,
    /// Takes the CLI to be new enough without asking it, to replay a recording that has no answer to that.
    pub assumes_new_cli: bool,
    /// The address at which the engine calls back.
    pub callback_target: String,
    /// A random text that is unique to this run. A callback's token is this prefix, a dot, and a number.
    pub callback_prefix: String,
    /// The `file://` URI, with its final slash, of the folder that sites are relative to. The engine stores each
    /// resource's position if this is set.
    pub source_uri: Option<String>,
    /// The folder that the paths in backtraces are made relative to.
    pub source_root: Option<String>,
    /// The words of the program's language, for reports.
    pub vocabulary: &'static Vocabulary,
    /// Where reports tell the user to change a grant or a limit.
    pub option_source: OptionSource,
    /// Whether the run is a user's unit test, in which a resource has only the outputs that the test gives it.
    pub has_mocked_providers: bool,
}

/// Pairs a call to the engine with its reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub u64);

#[derive(Debug)]
pub enum Command {
    /// Make this call, concurrently with all others, and give its result to
    /// [`Run::engine_replied`](crate::Run::engine_replied).
    Engine(Ticket, Request),
    /// Send this after all earlier logs. It is masked already, and the run wants no reply.
    Log(LogRequest),
    /// End the callback for which [`Run::engine_called`](crate::Run::engine_called) returned this ID.
    Answer(CallId, Result<Bytes, String>),
    /// Do this, concurrently with all else, and give its result to
    /// [`Run::host_call_ended`](crate::Run::host_call_ended).
    HostCall(Ticket, HostCall),
    StartTimer(EntityId, Duration),
    CancelTimer(EntityId),
    /// The last command, unless the verdict lingers. After a successful verdict that lingers, a cancellation gives a
    /// second verdict.
    Finish(Verdict),
}

/// A call into the guest. It ends in `guest_returned` or, for `Inspect`, in `guest_inspected`; or else in `guest_died`.
#[derive(Debug)]
pub enum Turn {
    Start,
    Deliver(Vec<Event>),
    /// Call `inspect` with `stalled` set.
    Inspect,
}

/// How a run ended. Its texts are not masked yet, since source lines are added to them later: see
/// [`Run::mask`](crate::Run::mask).
#[derive(Debug, Clone)]
pub struct Verdict {
    pub succeeded: bool,
    /// Errors come first. A run that did not succeed has at least one.
    pub reports: Vec<Report>,
    /// What was unfinished.
    pub graph: WaitGraph,
    /// Everything that the guest was denied.
    pub denials: BTreeSet<Denial>,
    /// The result of an assignment that succeeded.
    pub assignment_outcome: Option<AssignmentOutcome>,
    /// The driver should go on for as long as the engine lives. After a failure the engine may still be finishing steps
    /// that have hooks, and it never calls a hook twice. After an assignment it may call any callback that was
    /// installed.
    pub lingers: bool,
}

/// One frame of the guest's stack.
#[derive(Debug, Clone, Default)]
pub struct Frame {
    pub function: String,
    /// Known if the component carries debug information.
    pub site: Option<Site>,
}

/// The lines of the program that an interpreter says it is running, innermost first. Clones share them.
///
/// The sandbox sets them without calling the run, since how often it does so depends on the machine's speed.
#[derive(Clone, Default)]
pub struct RunningAt(Arc<Mutex<Vec<Site>>>);

impl RunningAt {
    pub fn set(&self, sites: Vec<Site>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = sites;
    }

    pub fn backtrace(&self) -> Vec<Frame> {
        let sites = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        sites.iter().map(|site| Frame { function: site.to_string(), site: Some(site.clone()) }).collect()
    }
}

/// The last path that the guest could not open because it does not exist. Rust's error for that does not name it.
///
/// The sandbox sets it without calling the run, since a recording counts those calls.
#[derive(Clone, Default)]
pub struct AbsentPath(Arc<Mutex<Option<String>>>);

impl AbsentPath {
    /// The end of Rust's message for `ENOENT`, as WASI's C library numbers it.
    const ERROR: &str = "(os error 44)";

    pub fn set(&self, path: String) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(path);
    }

    /// A note for an error that says that a file is absent, and does not say which.
    pub(crate) fn note_for(&self, message: &str) -> Option<String> {
        let path = self.0.lock().unwrap_or_else(PoisonError::into_inner).take()?;
        let name = path.trim_end_matches(['/', '`']).rsplit('/').next().unwrap_or_default();
        let (context, _) = message.split_once(Self::ERROR)?;
        if context.replace("No such file or directory", "").contains(name) {
            return None;
        }
        Some(format!("the last path that the program did not find is {path}"))
    }
}

/// Why a guest can never be entered again. Backtraces start with the innermost frame.
#[derive(Debug, Clone)]
pub enum Death {
    /// Any trap, including one caused by a panic or a [`Violation`](crate::Violation).
    Trap {
        message: String,
        backtrace: Vec<Frame>,
    },
    Exit {
        status: i32,
        backtrace: Vec<Frame>,
    },
    Limit {
        exceeded: LimitExceeded,
        backtrace: Vec<Frame>,
    },
    /// It blocked in a WASI call that can never return.
    Blocked {
        backtrace: Vec<Frame>,
    },
}
