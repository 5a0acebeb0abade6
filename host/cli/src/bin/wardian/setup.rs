//! `wardian setup`.

use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wardian_project::doctor::on_path;
use wardian_report::printable;

use crate::installation::{self, PLUGIN, VERSION};

/// Put this Wardian on PATH, and its plugin where Pulumi finds it
///
/// It makes two links to this installation, which must then stay where it is. Run it again after an upgrade, and for each
/// user or PULUMI_HOME.
#[derive(clap::Args)]
pub struct Setup {
    /// The folder for the link to `wardian` [default: ~/.local/bin, unless PATH leads to this `wardian` already]
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
}

impl Setup {
    pub fn run(self) -> Result<()> {
        let executable = installation::executable().context("cannot find this executable")?;
        let plugin = installation::plugin().with_context(|| format!("{PLUGIN} is not beside {executable:?}"))?;
        let plugins = installation::pulumi_plugins().context("cannot find Pulumi's home; set PULUMI_HOME")?;

        let mut text = String::new();
        let folder = self.folder_for_link(&executable)?;
        if let Some(folder) = &folder {
            let link = folder.join("wardian");
            let is_taken = link.symlink_metadata().is_ok_and(|found| !found.is_symlink());
            ensure!(!is_taken, "{link:?} is not a link; remove it, or choose another folder with `--bin-dir`");
            replace_with_link(&link, &executable)?;
            text += &format!("Linked {} to {}.\n", link.display(), executable.display());
        }
        let link = plugins.join(format!("language-wasm-v{VERSION}")).join(PLUGIN);
        replace_with_link(&link, &plugin)?;
        text += &format!("Linked {} to {}.\n", link.display(), plugin.display());

        if !is_on_path(&executable) {
            let folder = folder.as_deref().or(executable.parent()).unwrap_or(&executable);
            text += &format!("\nPut {} first on PATH, in your shell's profile.\n", folder.display());
        }
        if let Some(ambient) = on_path(PLUGIN) {
            text += &format!("\nTake {} off PATH, or Pulumi uses it and warns in each command.\n", ambient.display());
        }
        text += "\nNext, `wardian doctor` says what else this machine lacks.\n";
        io::stdout().write_all(printable(&text).as_bytes()).context("made the links, but cannot print them")
    }

    /// `None` if `wardian` needs no link.
    fn folder_for_link(&self, executable: &Path) -> Result<Option<PathBuf>> {
        let folder = match &self.bin_dir {
            Some(folder) => std::path::absolute(folder)?,
            None if is_on_path(executable) => return Ok(None),
            None => env::home_dir().context("cannot find your home folder; pass `--bin-dir`")?.join(".local/bin"),
        };
        let is_its_own = folder.canonicalize().is_ok_and(|real| Some(real.as_path()) == executable.parent());
        Ok(if is_its_own { None } else { Some(folder) })
    }
}

fn is_on_path(executable: &Path) -> bool {
    on_path("wardian").and_then(|found| found.canonicalize().ok()).is_some_and(|real| real == executable)
}

/// Takes one step, so that a command which starts meanwhile finds the former file or the link.
fn replace_with_link(link: &Path, target: &Path) -> Result<()> {
    let replace = || {
        fs::create_dir_all(link.parent().unwrap_or(link))?;
        let staged = link.with_added_extension(std::process::id().to_string());
        symlink(target, &staged)?;
        fs::rename(staged, link)
    };
    replace().with_context(|| format!("cannot make the link {link:?}"))
}
