//! The summary that a load prints last.

use std::process::ExitCode;

/// One line.
pub struct Figure {
    text: String,
    is_breach: bool,
}

impl Figure {
    pub fn of(text: String) -> Self {
        Self::within(true, text)
    }

    pub fn within(holds: bool, text: String) -> Self {
        Self { text, is_breach: !holds }
    }

    /// Prints them all, and fails if any is a breach.
    pub fn conclude(figures: impl IntoIterator<Item = Self>) -> ExitCode {
        let mut code = ExitCode::SUCCESS;
        println!();
        for Self { text, is_breach } in figures {
            println!("{}{text}", if is_breach { "BREACH: " } else { "" });
            code = if is_breach { ExitCode::FAILURE } else { code };
        }
        code
    }
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}
