//! Builds a runtime in the user's cache, by running its `build.sh`.

use std::collections::VecDeque;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use wardian_project::{BuildEvent, BuildListener};

use crate::{Runtime, RuntimeError};

/// How often a process that waits for another's build tries the lock.
const LOCK_INTERVAL: Duration = Duration::from_millis(200);

/// How many of a failed build's last lines its error quotes.
const LINES_QUOTED: usize = 20;

pub(crate) struct Build<'a> {
    pub runtime: Runtime,
    pub cache: &'a Path,
    pub version: &'a str,
    /// The sources, by their paths in the checkout.
    pub files: &'a [(String, Vec<u8>)],
}

/// A process with a process group of its own, all of which is ended if the process is dropped while it runs.
struct ProcessGroup(Child);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // A process that has been waited for has no ID.
        if let Some(leader) = self.0.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            _ = kill_process_group(leader, Signal::TERM);
        }
    }
}

impl Build<'_> {
    /// Returns the runtime's folder, which appears whole or not at all.
    pub(crate) async fn run(&self, listener: BuildListener<'_>) -> Result<PathBuf, RuntimeError> {
        let _lock = self.lock(listener).await.map_err(|cause| self.failed(cause))?;
        if let Some(folder) = self.runtime.find_version(self.version, None, Some(self.cache)) {
            return Ok(folder);
        }
        let title = self.runtime.title;
        listener(BuildEvent::Status(format!("Building the {title} runtime, which is done once and takes minutes")));
        let work = self.write_sources().map_err(|cause| self.failed(cause))?;
        self.run_script(work.path(), listener).await?;
        self.move_into_place(work.path()).map_err(|cause| self.failed(cause))
    }

    async fn lock(&self, listener: BuildListener<'_>) -> io::Result<File> {
        let folder = self.cache.join("runtimes");
        fs::create_dir_all(&folder)?;
        let file = File::create(folder.join(format!("{}.lock", self.runtime.name)))?;
        let mut has_said_so = false;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {}
            }
            if !has_said_so {
                let title = self.runtime.title;
                listener(BuildEvent::Status(format!("Waiting for another process to build the {title} runtime")));
                has_said_so = true;
            }
            tokio::time::sleep(LOCK_INTERVAL).await;
        }
    }

    /// Returns a folder for all of the build's files, which is removed when it is dropped.
    fn write_sources(&self) -> io::Result<tempfile::TempDir> {
        let runtimes = self.cache.join("runtimes");
        let prefix = format!("{}.building-", self.runtime.name);
        // The lock is held, so any such folder is from a build that was killed.
        for entry in fs::read_dir(&runtimes)?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(&prefix) {
                _ = fs::remove_dir_all(entry.path());
            }
        }
        let work = tempfile::Builder::new().prefix(&prefix).tempdir_in(runtimes)?;
        for (name, contents) in self.files {
            let path = work.path().join("source").join(name);
            fs::create_dir_all(path.parent().unwrap_or(work.path()))?;
            fs::write(path, contents)?;
        }
        Ok(work)
    }

    async fn run_script(&self, work: &Path, listener: BuildListener<'_>) -> Result<(), RuntimeError> {
        let title = self.runtime.title;
        let mut command = Command::new("bash");
        command.arg(work.join("source/runtimes").join(self.runtime.name).join("build.sh"));
        command.arg(work.join("out")).arg(work.join("cache")).arg(self.version);
        // A deployment's variables may hold passphrases, which a compiler has no use for.
        for (name, _) in std::env::vars_os() {
            if [b"PULUMI_".as_slice(), b"WARDIAN_"].iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.current_dir(work).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).process_group(0);
        let mut script = ProcessGroup(command.spawn().map_err(|cause| RuntimeError::NoShell { title, cause })?);

        let mut last_lines = VecDeque::new();
        if let Some(stderr) = script.0.stderr.take() {
            let mut lines = BufReader::new(stderr).split(b'\n');
            while let Ok(Some(line)) = lines.next_segment().await {
                let line = String::from_utf8_lossy(&line).trim_end().to_owned();
                if line.is_empty() {
                    continue;
                }
                // The build's error quotes this line.
                if !line.starts_with("error") {
                    listener(BuildEvent::Status(line.trim_start().to_owned()));
                }
                if last_lines.len() == LINES_QUOTED {
                    last_lines.pop_front();
                }
                last_lines.push_back(line);
            }
        }
        let status = script.0.wait().await.map_err(|cause| self.failed(cause))?;
        if status.success() {
            return Ok(());
        }
        if last_lines.is_empty() {
            last_lines.push_back(format!("its build.sh ended with {status}"));
        }
        Err(RuntimeError::Failed { title, output: Vec::from(last_lines).join("\n") })
    }

    fn move_into_place(&self, work: &Path) -> io::Result<PathBuf> {
        let folder = self.runtime.folder_in_cache(self.cache, self.version);
        // A folder that is there already has lost some of its files.
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::rename(work.join("out"), &folder)?;
        folder.canonicalize()
    }

    fn failed(&self, cause: io::Error) -> RuntimeError {
        RuntimeError::Io { title: self.runtime.title, folder: self.cache.join("runtimes"), cause }
    }
}
