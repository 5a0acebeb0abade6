//! The WIT's interface `interpreter`.

use wasmtime::Result;

use crate::bindings::interpreter::Cue;
use crate::bindings::types::{Site, Snapshot};
use crate::bindings::{convert, interpreter};
use crate::files::GuestPath;
use crate::limits::{MAX_FRAMES, MAX_PATH_BYTES};
use crate::state::HostState;
use crate::tape::{PathCall, TapeCall};

impl interpreter::Host for HostState {
    async fn wait(&mut self, answer: Option<Snapshot>) -> Result<Cue> {
        self.cpu.check()?;
        let cue = self.parking.wait(answer).await?;
        self.code.begin_turn();
        Ok(cue)
    }

    /// This takes no lock on the run, since a guest may need a setting only for code that it has not cached.
    fn setting(&mut self, name: String) -> Result<Option<String>> {
        self.cpu.check()?;
        Ok(self.interpreter_settings.get(&name).cloned())
    }

    fn config_keys(&mut self) -> Result<Vec<String>> {
        Ok(self.run()?.config_keys())
    }

    fn running_at(&mut self, frames: Vec<Site>) -> Result<()> {
        self.running_at.set(frames.into_iter().take(MAX_FRAMES).map(convert::site).collect());
        self.cpu.check()
    }

    fn ownership(&mut self, path: String, follow: bool) -> Result<Option<(u32, u32, u32)>> {
        self.cpu.check()?;
        if path.len() > MAX_PATH_BYTES {
            return Ok(None);
        }
        let path = GuestPath::absolute(&path);
        let call = TapeCall::Path(PathCall::Ownership { follow }, path);
        let found = self.tape.play_or_run(call, || self.disk.ownership(path, follow).ok())?;
        Ok(found.map(|found| (found.permissions, found.user, found.group)))
    }

    fn set_permissions(&mut self, path: String, permissions: u32) -> Result<bool> {
        self.cpu.check()?;
        if path.len() > MAX_PATH_BYTES {
            return Ok(false);
        }
        let path = GuestPath::absolute(&path);
        let call = TapeCall::Path(PathCall::SetPermissions(permissions), path);
        self.tape.play_or_run(call, || self.disk.set_permissions(path, permissions).is_ok())
    }
}
