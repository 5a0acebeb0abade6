//! `wardian new`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Make a project that `pulumi up` deploys as it is
#[derive(clap::Args)]
pub struct New {
    /// The folder to make it in, which gives the project its name. It may exist; nothing is overwritten
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// The program's language
    #[arg(long, short, value_enum, default_value = "rust", ignore_case = true)]
    language: TemplateLanguage,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TemplateLanguage {
    Rust,
    #[value(alias = "nodejs", alias = "ts")]
    Typescript,
    #[value(alias = "py")]
    Python,
}

impl New {
    pub fn run(self) -> Result<()> {
        let (name, program, install) = match self.language {
            TemplateLanguage::Rust => {
                let name = wardian_rust_cargo::new_project(&self.directory)?.name;
                (name, "src/lib.rs. `cargo test` and `wardian check` try it", "")
            }
            TemplateLanguage::Typescript => {
                let name = wardian_nodejs::new_project(&self.directory)?;
                let program = "index.ts. Once its packages are installed, `wardian check` tries it";
                (name, program, "  pulumi install          # or `npm install`\n")
            }
            TemplateLanguage::Python => {
                let name = wardian_python::new_project(&self.directory)?;
                let program = "__main__.py. Once its packages are installed, `wardian check` tries it";
                (name, program, "  pulumi install          # makes the environment `venv`\n")
            }
        };
        let enter = if self.directory == Path::new(".") {
            String::new()
        } else {
            format!("  cd {}\n", for_shell(&self.directory))
        };
        write!(
            io::stdout(),
            "Made the project `{name}`, whose program is {program}.\n\
             To deploy it:\n\n\
             {enter}{install}  \
             pulumi login --local    # unless you are logged in already\n  \
             pulumi stack init dev\n  \
             pulumi up\n"
        )
        .context("made the project, but cannot print the next steps")
    }
}

/// Spells a folder so that `cd` can be pasted into a POSIX shell.
fn for_shell(folder: &Path) -> String {
    let mut text = folder.to_string_lossy().into_owned();
    if text.starts_with('-') {
        text.insert_str(0, "./");
    }
    if text.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter)) {
        return text;
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
