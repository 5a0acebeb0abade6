//! Asking the user: before something is deleted, and for a secret.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};

/// Whether a person is there to see a question and to answer it.
pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Any answer but `y` or `yes` is a no, and so is Ctrl-C.
pub async fn ask(question: &str) -> Result<bool> {
    let answer = read_line(&format!("{question} [y/N]")).await?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// What is typed is not shown.
pub async fn ask_secret(prompt: &str) -> Result<String> {
    let before = tcgetattr(io::stdin())?;
    let mut silent = before.clone();
    silent.local_modes.remove(LocalModes::ECHO);
    silent.local_modes.insert(LocalModes::ECHONL);
    tcsetattr(io::stdin(), OptionalActions::Now, &silent)?;
    let answer = read_line(prompt).await;
    tcsetattr(io::stdin(), OptionalActions::Now, &before)?;
    answer
}

/// The answer is empty after Ctrl-C.
async fn read_line(prompt: &str) -> Result<String> {
    write!(io::stderr(), "{} ", wardian_report::one_line(prompt))?;
    let read = tokio::task::spawn_blocking(|| io::stdin().lines().next().transpose());
    let answer = tokio::select! {
        line = read => line??,
        _ = tokio::signal::ctrl_c() => None,
    };
    if answer.is_none() {
        writeln!(io::stderr())?;
    }
    Ok(answer.unwrap_or_default())
}
