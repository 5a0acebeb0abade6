//! Passes the WIT's interface `wire` on to the run. A violation of the contract becomes a trap.

use wardian_run::contract::EntityId;
use wasmtime::Result;
use wasmtime::component::Resource;

use crate::bindings::resources::Draft;
use crate::bindings::types::Origin;
use crate::bindings::{convert, wire};
use crate::imports::draft;
use crate::state::HostState;

impl wire::Host for HostState {
    fn declare(&mut self, token: String, name: String, origin: Origin) -> Result<Resource<Draft>> {
        draft(self.run()?.wire_declare(token, name, convert::origin(origin)))
    }

    fn send(
        &mut self,
        method: String,
        request: Vec<u8>,
        draft: Option<Resource<Draft>>,
        origin: Origin,
    ) -> Result<u32> {
        let draft = draft.map(|draft| EntityId(draft.rep()));
        Ok(self.run()?.wire_send(&method, request, draft, convert::origin(origin))?.0)
    }

    fn log(&mut self, request: Vec<u8>) -> Result<()> {
        Ok(self.run()?.wire_log(&request)?)
    }

    fn reveal(&mut self, texts: Vec<String>) -> Result<()> {
        Ok(self.run()?.wire_reveal(texts)?)
    }
}
