//! Asking the user before something is deleted.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;

/// Whether a person is there to see a question and to answer it.
pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Any answer but `y` or `yes` is a no, and so is Ctrl-C.
pub async fn ask(question: &str) -> Result<bool> {
    write!(io::stderr(), "{} [y/N] ", wardian_report::one_line(question))?;
    let read = tokio::task::spawn_blocking(|| io::stdin().lines().next().transpose());
    let answer = tokio::select! {
        line = read => line??,
        _ = tokio::signal::ctrl_c() => None,
    };
    if answer.is_none() {
        writeln!(io::stderr())?;
    }
    Ok(matches!(answer.unwrap_or_default().trim().to_lowercase().as_str(), "y" | "yes"))
}
