//! Code in the scratch folder. The program has written it and a replay will not find it, so it alone is on the tape.

use std::path::{Path, PathBuf};

use wasmtime::Result;

use super::{CodeEntry, Content};
use crate::tape::{TapeCall, TapeHandle};

pub(super) struct ScratchTape {
    folder: PathBuf,
    tape: TapeHandle,
    /// The file whose digest was the last thing asked for. Only a guest that lacks its bytecode goes on to read it, so
    /// that read is answered from here and not through the tape.
    digested: Option<(String, Option<Content>)>,
}

impl ScratchTape {
    pub(super) fn new(folder: PathBuf, tape: TapeHandle) -> Self {
        Self { folder, tape, digested: None }
    }

    pub(super) fn covers(&self, path: &str) -> bool {
        Path::new(path).starts_with(&self.folder)
    }

    pub(super) fn find(&mut self, path: &str, live: impl FnOnce() -> Option<CodeEntry>) -> Result<Option<CodeEntry>> {
        self.digested = None;
        self.tape.play_or_run(TapeCall::FindCode(path), live)
    }

    pub(super) fn read(&mut self, path: &str, live: impl FnOnce() -> Option<Content>) -> Result<Option<Content>> {
        match self.digested.take() {
            Some((digested, content)) if digested == path => Ok(content),
            _ => self.tape.play_or_run(TapeCall::ReadCode(path), live),
        }
    }

    /// Like [`ScratchTape::read`], for a guest that wants only the digest.
    pub(super) fn digest(&mut self, path: &str, live: impl FnOnce() -> Option<Content>) -> Result<Option<Content>> {
        let content = self.tape.play_or_run(TapeCall::ReadCode(path), live)?;
        self.digested = Some((path.to_owned(), content.clone()));
        Ok(content)
    }
}
