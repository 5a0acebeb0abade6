//! Errors, which remember the line at which they arose.

use std::fmt;

use crate::boundary::{host, wit};
use crate::executor::{Activity, Exposure, Site, with_runtime};
use crate::output::{Absence, Failure};
use crate::sealed::Sealed;

/// Replaces the text of an error or a panic that may hold part of a secret, since masking finds only whole secrets.
pub(crate) const WITHHELD: &str = "its text is withheld, since this code has read a secret";

/// A result whose error type is Wardian's [`Error`] by default.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any error, with the line at which it arose. `?` converts any standard error, or a string, into this type.
///
/// An `Error` may also represent an earlier failure, or an unknown value, that came from an awaited output. Returning
/// such an error ends the task without a second report.
///
/// In code that has read a secret, an error keeps its line and its type, but its message is withheld unless the message
/// is a string literal.
///
/// ```no_run
/// # use wardian::prelude::*;
/// fn read_port(path: &str) -> Result<u16> {
///     let text = std::fs::read_to_string(path).context(format!("cannot read {path}"))?;
///     let port: u16 = text.trim().parse()?;
///     if port < 1024 {
///         bail!("port {port} is privileged");
///     }
///     Ok(port)
/// }
/// ```
pub struct Error(Box<ErrorKind>);

enum ErrorKind {
    /// An error that the host has not been told of yet.
    New { message: String, site: Site },
    /// A failure that the host has latched already, or an unknown.
    Propagated(Absence),
}

impl Error {
    /// Creates an error with this message, located at the caller's line.
    #[track_caller]
    pub fn new(message: impl fmt::Display) -> Self {
        Self::at(Site::caller(), unless_exposed(message, WITHHELD))
    }

    /// Used by [`bail!`](crate::bail). A literal message cannot hold a secret, so it is never withheld.
    #[doc(hidden)]
    #[track_caller]
    pub fn formatted(message: fmt::Arguments) -> Self {
        if message.as_str().is_some() { Self::at(Site::caller(), message) } else { Self::new(message) }
    }

    /// Marks the failure that came from an awaited output as handled, as [`Output::recover`](crate::Output::recover)
    /// does. For any other error this does nothing.
    pub fn recover(self) {
        if let ErrorKind::Propagated(Absence::Failed(failure)) = *self.0 {
            host().recover(failure.id);
        }
    }

    /// The message must hold no part of a value that may be secret.
    pub(crate) fn at(site: Site, message: impl fmt::Display) -> Self {
        Self(Box::new(ErrorKind::New { message: message.to_string(), site }))
    }

    pub(crate) fn propagated(absence: Absence) -> Self {
        Self(Box::new(ErrorKind::Propagated(absence)))
    }

    /// The error for a task that needed a value and got an unknown or a failure instead.
    pub(crate) fn for_absence(absence: Absence, site: Site) -> Self {
        // The task may still handle a failure, so a failure is reported only if it ends the task.
        let task_kind = with_runtime(|runtime| Some(runtime.current()?.activity.kind));
        if let (Absence::Unknown(_), Some(kind)) = (&absence, task_kind) {
            absence.report(Activity { kind, site });
        }
        Self::propagated(absence)
    }

    /// Latches the error in the host, unless the host has it already.
    pub(crate) fn latched(self, during: Activity) -> Absence {
        match *self.0 {
            ErrorKind::New { message, site } => Absence::Failed(latch(message, site, during)),
            ErrorKind::Propagated(absence) => absence,
        }
    }

    /// Ends a task with this error. If the error propagates a failure, the task is reported as skipped. An unknown
    /// needs no report here, since it was reported when it was awaited.
    pub(crate) fn end_task(self, during: Activity) -> Absence {
        if let ErrorKind::Propagated(absence @ Absence::Failed(_)) = &*self.0 {
            absence.report(during);
        }
        self.latched(during)
    }
}

/// Records an error in the host. The run will fail unless the error is recovered.
pub(crate) fn latch(message: String, site: Site, during: Activity) -> Failure {
    let id = host().fail(&message, site.to_wit(), during.to_wit());
    Failure { id, message: without_help(&message).into(), is_secret: Exposure::current().has_secret }
}

/// Latches an error for a mistake that the SDK has found in the program's use of it.
pub(crate) fn latch_misuse(message: impl fmt::Display, site: Site) -> Failure {
    latch(message.to_string(), site, Activity { kind: wit::TaskKind::Relay, site })
}

/// Fails the run where no error can be returned. The code that goes on has a wrong value, so every later draft and every
/// later answer to a callback fails too.
pub(crate) fn halt(message: impl fmt::Display, site: Site) {
    if halted().is_none() {
        let failure = latch_misuse(message, site);
        with_runtime(|runtime| runtime.halted_by = Some(failure));
    }
}

pub(crate) fn halted() -> Option<Failure> {
    with_runtime(|runtime| runtime.halted_by.clone())
}

impl<E: Into<Box<dyn std::error::Error>>> From<E> for Error {
    #[track_caller]
    fn from(error: E) -> Self {
        if is_closed_channel::<E>()
            && let Some(absence) = with_runtime(|runtime| runtime.handles.last_gap.clone())
        {
            return Self::for_absence(absence, Site::caller());
        }
        let error = error.into();
        let chain = std::iter::successors(Some(&*error), |error| error.source());
        let message = chain.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        let type_name = std::any::type_name::<E>();
        Self::at(Site::caller(), unless_exposed(message, format_args!("`{type_name}`: {WITHHELD}")))
    }
}

/// Returns `text`, which the program made, or `instead` if the current task has read a secret.
fn unless_exposed(text: impl fmt::Display, instead: impl fmt::Display) -> String {
    if Exposure::current().has_secret { instead.to_string() } else { text.to_string() }
}

/// Whether `E` is the error of a channel whose sender was dropped.
///
/// A callback that is skipped or fails closes the channels that it holds. If the receiver was not waiting yet, the type
/// name of the receiver's error is the only sign that this may have happened.
fn is_closed_channel<E>() -> bool {
    ["::oneshot::Canceled", "::RecvError"].iter().any(|name| std::any::type_name::<E>().ends_with(name))
}

/// Removes the final `help:` line from a message, if there is one.
fn without_help(message: &str) -> &str {
    message.rsplit_once("\nhelp: ").map_or(message, |(problem, _)| problem)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match &*self.0 {
            ErrorKind::New { message, .. } => without_help(message),
            ErrorKind::Propagated(Absence::Failed(failure)) => &failure.message,
            ErrorKind::Propagated(Absence::Unknown(_)) => "the value is unknown in this run",
        })
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Adds to an error, or to a `None`, a description of what the program was doing.
pub trait Context<T>: Sealed {
    /// Puts `what` in front of the error's message, or turns `None` into an error whose message is `what`. An earlier
    /// failure that is only being propagated is left unchanged.
    fn context(self, what: impl fmt::Display) -> Result<T>;
}

impl<T, E> Context<T> for Result<T, E>
where
    Error: From<E>,
{
    #[track_caller]
    fn context(self, what: impl fmt::Display) -> Result<T> {
        let mut error = match self {
            Ok(value) => return Ok(value),
            Err(error) => Error::from(error),
        };
        if let ErrorKind::New { message, .. } = &mut *error.0 {
            *message = unless_exposed(format_args!("{what}: {message}"), &message);
        }
        Err(error)
    }
}

impl<T> Context<T> for Option<T> {
    #[track_caller]
    fn context(self, what: impl fmt::Display) -> Result<T> {
        match self {
            Some(value) => Ok(value),
            None => Err(Error::new(what)),
        }
    }
}

/// Returns early with an [`Error`] whose message is formatted as by `format!`.
#[macro_export]
macro_rules! bail {
    ($($message:tt)*) => {
        return ::core::result::Result::Err($crate::Error::formatted(::core::format_args!($($message)*)))
    };
}
