//! How much a run may take.

use std::time::Duration;

use crate::{Help, OptionSource};

/// What a limit counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Milliseconds,
    Count,
}

/// The types that limits are kept in.
trait Amount {
    fn from_amount(amount: u64) -> Self;
    fn amount(self) -> u64;
}

impl Amount for u64 {
    fn from_amount(amount: u64) -> Self {
        amount
    }

    fn amount(self) -> u64 {
        self
    }
}

impl Amount for Duration {
    fn from_amount(amount: u64) -> Self {
        Duration::from_millis(amount)
    }

    fn amount(self) -> u64 {
        self.as_millis().try_into().unwrap_or(u64::MAX)
    }
}

macro_rules! limits {
    ($($(#[$doc:meta])* $variant:ident $field:ident: $type:ty = $default:expr, $key:literal, $unit:ident, $text:literal;)*) => {
        /// A key of the runtime option `limits`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Limit {
            $($variant,)*
        }

        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub struct Limits {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Limit {
            pub const ALL: &[Limit] = &[$(Limit::$variant),*];
            pub const KEYS: &[&str] = &[$($key),*];

            pub fn unit(self) -> Unit {
                match self {
                    $(Limit::$variant => Unit::$unit,)*
                }
            }
        }

        impl Limits {
            /// A limit, in its [`Unit`].
            pub fn get(&self, limit: Limit) -> u64 {
                match limit {
                    $(Limit::$variant => self.$field.amount(),)*
                }
            }

            pub fn set(&mut self, limit: Limit, amount: u64) {
                match limit {
                    $(Limit::$variant => self.$field = Amount::from_amount(amount),)*
                }
            }

            /// What to tell the user when a limit is exceeded.
            pub fn exceeded(&self, limit: Limit) -> LimitExceeded {
                let amount = limit.show(self.get(limit));
                let message = match limit {
                    $(Limit::$variant => format!($text, amount),)*
                };
                let help = Help::change("use less, or raise", "limits", limit.key());
                LimitExceeded { limit: Some(limit), message, help }
            }
        }
    };
}

limits! {
    /// The guest's memories and tables together. What the host holds for the guest is counted separately, against a
    /// second limit of the same size.
    Memory memory: u64 = 2 << 30, "memory", Bytes, "the program needs more than its {} of memory";
    /// The time that the guest spends computing. Waiting does not count.
    Cpu cpu: Duration = Duration::from_secs(10 * 60), "cpu", Milliseconds,
        "the program has used up its {} of CPU time";
    WallTime wall_time: Duration = Duration::from_secs(24 * 3_600), "wall-time", Milliseconds,
        "the run has taken longer than its {}";
    /// The tasks that are unfinished at one time.
    Tasks tasks: u64 = 2_000_000, "tasks", Count, "the program has more than {} unfinished tasks";
    Resources resources: u64 = 500_000, "resources", Count, "the program declares more than {} resources";
    /// The requests and timers that are unanswered at one time.
    Calls calls: u64 = 500_000, "calls", Count, "the program has more than {} calls and timers in flight";
    /// The default is also the maximum, since the engine accepts no larger message.
    ValueSize value_size: u64 = 400 << 20, "value-size", Bytes, "a value is larger than {}";
    /// The default is also the maximum, since no value can nest deeper.
    ValueDepth value_depth: u64 = 1024, "value-depth", Count, "a value nests more than {} levels deep";
    /// All that the guest logs and prints.
    LogSize log_size: u64 = 64 << 20, "log-size", Bytes, "the program has written more than {} to its log";
    ComponentSize component_size: u64 = 256 << 20, "component-size", Bytes, "the component is larger than {}";
    CompileTime compile_time: Duration = Duration::from_secs(10 * 60), "compile-time", Milliseconds,
        "the component takes longer than {} to compile";
}

/// A limit that was exceeded, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct LimitExceeded {
    /// `None` for a fixed cap, which no option raises.
    pub limit: Option<Limit>,
    pub message: String,
    pub help: Help,
}

impl LimitExceeded {
    /// For a cap that no option raises.
    pub fn fixed(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { limit: None, message: message.into(), help: Help::Text(help.into()) }
    }

    /// The message and the help, as one sentence.
    pub fn with_help(&self, source: OptionSource) -> String {
        format!("{}; {}", self.message, self.help.render(source))
    }
}

impl Limit {
    pub fn key(self) -> &'static str {
        Self::KEYS[self as usize]
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|limit| limit.key() == key)
    }

    /// The most that the option can raise this limit to, or `None` if there is no such maximum.
    pub fn ceiling(self) -> Option<u64> {
        match self {
            Limit::ValueSize | Limit::ValueDepth => Some(Limits::default().get(self)),
            _ => None,
        }
    }

    /// An amount in the largest unit that divides it.
    pub fn show(self, amount: u64) -> String {
        let units: &[(u64, &str)] = match self.unit() {
            Unit::Bytes => &[(1 << 30, " GiB"), (1 << 20, " MiB"), (1 << 10, " KiB"), (1, " bytes")],
            Unit::Milliseconds => &[(3_600_000, " h"), (60_000, " min"), (1_000, " s"), (1, " ms")],
            Unit::Count => &[],
        };
        let (size, name) = units.iter().find(|(size, _)| amount.is_multiple_of(*size)).unwrap_or(&(1, ""));
        format!("{}{name}", amount / size)
    }
}
