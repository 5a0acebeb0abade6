//! Errors, which remember the line at which they arose.

use std::fmt;

use crate::boundary::{host, wit};
use crate::executor::{Activity, Exposure, Site, with};
use crate::output::{Absence, Failure};
use crate::sealed::Sealed;

/// What stands for the text of an error or a panic that may hold a part of a secret, which no mask would find.
pub(crate) const WITHHELD: &str = "its text is withheld, since this code has read a secret";

/// A result whose error is, by default, Wardian's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any error, with the line at which it arose. `?` makes one from every standard error, and from a string.
///
/// It may also stand for an earlier failure, or for an unknown, that an awaited output passed on. Returning such an
/// error ends the task without a second report.
///
/// In code that has read a secret, an error keeps its line and its type, and loses any text that is not a literal.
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
pub struct Error(Box<Kind>);

enum Kind {
    New { message: String, site: Site },
    Passed(Absence),
}

impl Error {
    /// An error with this message, at the caller's line.
    #[track_caller]
    pub fn new(message: impl fmt::Display) -> Self {
        Self::at(Site::caller(), unless_exposed(message, WITHHELD))
    }

    /// For [`bail!`](crate::bail). A message that is a literal holds no value.
    #[doc(hidden)]
    #[track_caller]
    pub fn formatted(message: fmt::Arguments) -> Self {
        if message.as_str().is_some() { Self::at(Site::caller(), message) } else { Self::new(message) }
    }

    /// Says that the failure which an awaited output passed on is dealt with, as
    /// [`Output::recover`](crate::Output::recover) does. For any other error this does nothing.
    pub fn recover(self) {
        if let Kind::Passed(Absence::Failed(failure)) = *self.0 {
            host().recover(failure.id);
        }
    }

    /// The message must hold no part of a value that may be secret.
    pub(crate) fn at(site: Site, message: impl fmt::Display) -> Self {
        Self(Box::new(Kind::New { message: message.to_string(), site }))
    }

    pub(crate) fn passing(absence: Absence) -> Self {
        Self(Box::new(Kind::Passed(absence)))
    }

    /// The error of a task that has just found itself without a value.
    pub(crate) fn cut_off(absence: Absence, site: Site) -> Self {
        // The task may handle a failure yet, so that is reported only if it ends the task.
        if let (Absence::Unknown(_), Some(kind)) = (&absence, with(|runtime| Some(runtime.current()?.activity.kind))) {
            absence.report(Activity { kind, site });
        }
        Self::passing(absence)
    }

    /// Hands the error to the host, unless the host has it already.
    pub(crate) fn latched(self, during: Activity) -> Absence {
        match *self.0 {
            Kind::New { message, site } => Absence::Failed(latch(message, site, during)),
            Kind::Passed(absence) => absence,
        }
    }

    /// Ends a task with this error. One that passes a failure on was cut short; an unknown was reported when awaited.
    pub(crate) fn conclude(self, during: Activity) -> Absence {
        if let Kind::Passed(absence @ Absence::Failed(_)) = &*self.0 {
            absence.report(during);
        }
        self.latched(during)
    }
}

pub(crate) fn latch(message: String, site: Site, during: Activity) -> Failure {
    let id = host().fail(&message, site.to_wit(), during.to_wit());
    Failure { id, message: without_help(&message).into(), is_secret: Exposure::current().has_secret }
}

/// Latches a mistake that the SDK has found in what the program gave it.
pub(crate) fn misuse(message: impl fmt::Display, site: Site) -> Failure {
    latch(message.to_string(), site, Activity { kind: wit::TaskKind::Relay, site })
}

impl<E: Into<Box<dyn std::error::Error>>> From<E> for Error {
    #[track_caller]
    fn from(error: E) -> Self {
        if is_closed_channel::<E>()
            && let Some(absence) = with(|runtime| runtime.orphans.last_gap.clone())
        {
            return Self::cut_off(absence, Site::caller());
        }
        let error = error.into();
        let chain = std::iter::successors(Some(&*error), |error| error.source());
        let message = chain.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        Self::at(Site::caller(), unless_exposed(message, format_args!("`{}`: {WITHHELD}", std::any::type_name::<E>())))
    }
}

/// A text that the program made, or else `instead` if the task has read a secret.
fn unless_exposed(text: impl fmt::Display, instead: impl fmt::Display) -> String {
    if Exposure::current().has_secret { instead.to_string() } else { text.to_string() }
}

/// A callback that is skipped or fails closes the channels that it holds. For a receiver that is not waiting yet, the
/// name of its error is the only sign that this may be what happened.
fn is_closed_channel<E>() -> bool {
    ["::oneshot::Canceled", "::RecvError"].iter().any(|name| std::any::type_name::<E>().ends_with(name))
}

/// A message without the line of help that may end it.
fn without_help(message: &str) -> &str {
    message.rsplit_once("\nhelp: ").map_or(message, |(problem, _)| problem)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match &*self.0 {
            Kind::New { message, .. } => without_help(message),
            Kind::Passed(Absence::Failed(failure)) => &failure.message,
            Kind::Passed(Absence::Unknown(_)) => "the value is unknown in this run",
        })
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Says what was being done when an error arose, or when something was missing.
pub trait Context<T>: Sealed {
    /// Puts `what` in front of the error's message. A failure that is only being passed on stays as it is.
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
        if let Kind::New { message, .. } = &mut *error.0 {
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

/// Returns an [`Error`] with a formatted message.
#[macro_export]
macro_rules! bail {
    ($($message:tt)*) => {
        return ::core::result::Result::Err($crate::Error::formatted(::core::format_args!($($message)*)))
    };
}
