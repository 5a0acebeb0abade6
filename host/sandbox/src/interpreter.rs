//! The WIT's interface `interpreter`.

use wasmtime::Result;

use crate::bindings::interpreter::Cue;
use crate::bindings::types::{Site, Snapshot};
use crate::bindings::{convert, interpreter};
use crate::limits::MAX_FRAMES;
use crate::state::HostState;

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
}
