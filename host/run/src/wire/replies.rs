//! The engine's responses, as the guest gets them.

use prost::Message;
use wardian_proto::{
    CallResponse, CheckFailure, DecodeError, Dependencies, Response, Result as StepResult, Struct, UrnTable,
};

use crate::contract::{EntityId, Event, QueryKind, Value};
use crate::entity::{EntityKind, EntityState};
use crate::failure::FailureCause;
use crate::run::Run;

impl Run {
    pub(crate) fn handle_wire_response(&mut self, id: EntityId, response: Response) -> Result<(), DecodeError> {
        let query = if let EntityKind::Query(query) = &self.entities[id].kind { Some(query) } else { None };
        let is_method = query.is_some_and(|query| query.kind == QueryKind::Method);
        let is_derived = query.is_some_and(|query| query.marks.secret);
        let bytes = match response {
            Response::Register(mut reply) => {
                self.show_properties(&mut reply.object, false)?;
                self.show_id(&mut reply.id);
                self.end_step(id, &reply.urn, reply.result, reply.encode_to_vec());
                return Ok(());
            }
            Response::Read(mut reply) => {
                self.show_properties(&mut reply.properties, false)?;
                self.show_id(&mut reply.id);
                self.end_step(id, &reply.urn, reply.result, reply.encode_to_vec());
                return Ok(());
            }
            // The mock answers a method with an invoke's response to say that the result is unknown. A `CallResponse`
            // has no flag for that, but an SDK treats a result as unknown if it holds an unknown.
            Response::Invoke(_) if is_method => {
                let result = Value::map([("result", Value::unknown())]);
                let result = Struct::encode(result.view(), &UrnTable::default(), Dependencies::Drop).ok();
                CallResponse { r#return: result, ..Default::default() }.encode_to_vec()
            }
            Response::Invoke(mut reply) => {
                self.show_properties(&mut reply.r#return, is_derived)?;
                self.mask_failures(&mut reply.failures);
                reply.encode_to_vec()
            }
            Response::Call(mut reply) => {
                self.show_properties(&mut reply.r#return, false)?;
                self.mask_failures(&mut reply.failures);
                reply.encode_to_vec()
            }
            Response::Package(reply) => {
                self.entities.bytes += reply.r#ref.len() as u64;
                self.wire.package_refs.insert(reply.r#ref.clone());
                reply.encode_to_vec()
            }
            Response::Exists(reply) => reply.encode_to_vec(),
            Response::SupportsFeature(reply) => reply.encode_to_vec(),
            // The run answers `GetDeploymentInfo` itself.
            Response::Done | Response::DeploymentInfo(_) => Vec::new(),
        };
        self.complete_with_bytes(id, bytes);
        Ok(())
    }

    pub(super) fn complete_with_bytes(&mut self, id: EntityId, response: Vec<u8>) {
        self.end_with_bytes(id, EntityState::Done, response);
    }

    /// A step that failed goes into the failure log. The guest still gets the response, from which its SDK makes
    /// unknown outputs.
    fn end_step(&mut self, id: EntityId, urn: &str, result: i32, response: Vec<u8>) {
        // A remote component's provider chooses its URN.
        if !urn.is_empty() && !self.entities.by_urn.contains_key(urn) {
            self.entities.bytes += urn.len() as u64;
            self.entities.by_urn.insert(urn.into(), id);
        }
        let state = if result == i32::from(StepResult::Success) {
            EntityState::Done
        } else if let Some(failure) = self.failed_calls.by_urn.get(urn) {
            EntityState::Skipped(*failure)
        } else {
            let message = format!("{} failed", self.entities.describe(id));
            EntityState::Failed(self.judge.add_failure(FailureCause::StepFailed, Some(id), message))
        };
        self.end_with_bytes(id, state, response);
    }

    fn end_with_bytes(&mut self, id: EntityId, state: EntityState, response: Vec<u8>) {
        self.end(id, state);
        self.tell_guest(Event::Reply { entity: id, outcome: Ok(Value::bytes(response)) });
    }

    /// A provider's error may quote its inputs, and the program can put this text anywhere.
    fn mask_failures(&self, failures: &mut [CheckFailure]) {
        for failure in failures {
            failure.reason = self.mask(&failure.reason);
        }
    }
}
