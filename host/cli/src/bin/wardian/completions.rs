//! `wardian completions`.

use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

/// Print a script that completes these commands in a shell
///
/// For bash, put `source <(wardian completions bash)` in ~/.bashrc, and for zsh the same with `zsh` in ~/.zshrc. For fish,
/// write it to ~/.config/fish/completions/wardian.fish.
#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // The generator would offer the hidden commands too, and panics on a closed pipe.
        let all = crate::Command::command();
        let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
        let mut command = clap::Command::new("wardian").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "wardian", &mut script);
        io::stdout().write_all(&script).context("cannot print the script")
    }
}
