//! The engine's replies, and what the guest is told of them.

use std::collections::{BTreeMap, HashSet};

use wardian_proto::{
    CallError, CheckFailure, DecodeError, Intern, Reply, Response, Result as StepResult, StatusCode, Struct,
    UNKNOWN_MARKERS,
};
use wardian_report::Report;
use wardian_value::View;

use crate::contract::{EntityId, Identity, Node, ResourceKind, Value};
use crate::diagnosis;
use crate::driver::Ticket;
use crate::entity::{EntityKind, EntityState, STACK};
use crate::failure::FailureCause;
use crate::naming::STACK_REFERENCE;
use crate::run::{ReplyPurpose, Run};

/// How the engine's status starts for each call that is left when it gives up.
pub const MONITOR_SHUT_DOWN: &str = "resource monitor shut down";

/// A resource as the engine reports it.
struct ResourceReply {
    urn: String,
    id: String,
    outputs: Struct,
    dependencies: BTreeMap<String, Vec<String>>,
    result: i32,
    unknown: bool,
}

impl Run {
    pub fn engine_replied(&mut self, ticket: Ticket, reply: Reply) {
        let Some(purpose) = self.outstanding.remove(&ticket) else { return };
        if let ReplyPurpose::Entity(id) = purpose {
            self.release_hold(id);
        }
        match (purpose, reply) {
            (_, Err(CallError::Lost(message))) => self.engine_lost(&message),
            (ReplyPurpose::Shutdown, reply) => self.shutdown_ended(reply),
            (ReplyPurpose::Stored, reply) => self.handle_stored_reply(reply),
            (ReplyPurpose::Handshake(call), reply) => self.handle_handshake_reply(call, reply),
            (ReplyPurpose::Entity(id), Ok(response)) => {
                if let Err(error) = self.handle_response(id, response) {
                    let message = format!("the engine's reply cannot be read: {error}");
                    self.fail_entity(id, FailureCause::EngineError(None), message);
                }
            }
            (ReplyPurpose::Entity(id), reply) => self.handle_bad_reply(id, reply),
            (ReplyPurpose::HostCall(..), reply) => self.handle_bad_reply(STACK, reply),
        }
        self.make_progress();
    }

    /// A note with the line of the resource that a call registers or reads, for an engine that has stopped at it.
    pub fn unfinished_resource(&self, ticket: Ticket) -> Option<Report> {
        match self.outstanding.get(&ticket)? {
            ReplyPurpose::Entity(id) if *id != STACK => diagnosis::unfinished_resource(self, *id),
            _ => None,
        }
    }

    /// Handles an error status, or a reply that does not fit its request.
    pub(crate) fn handle_bad_reply(&mut self, id: EntityId, reply: Reply) {
        match reply {
            Err(CallError::Refused { code, message }) => self.handle_error_status(id, code, message),
            _ => self.fail_entity(id, FailureCause::EngineError(None), "the engine answered another question".into()),
        }
    }

    /// A status is always a failure. Even CANCELLED may be a transform's real error, and never means shutdown.
    fn handle_error_status(&mut self, id: EntityId, code: StatusCode, message: String) {
        match self.failed_calls.quoted_in(&message) {
            // Every call that was waiting gets this when the engine gives up, so it says nothing about this entity.
            None if message.starts_with(MONITOR_SHUT_DOWN) || message == "context canceled" => self.engine_gave_up(),
            Some(failure) => self.end_with_error(id, EntityState::Skipped(failure), failure),
            None => self.fail_entity(id, FailureCause::EngineError(Some(code)), message),
        }
    }

    fn handle_response(&mut self, id: EntityId, response: Response) -> Result<(), DecodeError> {
        if self.entities[id].is_wire {
            return self.handle_wire_response(id, response);
        }
        match response {
            Response::Register(reply) => {
                let dependencies =
                    reply.property_dependencies.into_iter().map(|(key, list)| (key, list.urns)).collect();
                let reported = ResourceReply {
                    urn: reply.urn,
                    id: reply.id,
                    outputs: reply.object.unwrap_or_default(),
                    dependencies,
                    result: reply.result,
                    unknown: reply.unknown,
                };
                self.handle_resource_reply(id, reported)?;
            }
            Response::Read(reply) => {
                let reported = ResourceReply {
                    urn: reply.urn,
                    id: reply.id,
                    outputs: reply.properties.unwrap_or_default(),
                    dependencies: BTreeMap::new(),
                    result: reply.result,
                    unknown: reply.unknown,
                };
                self.handle_resource_reply(id, reported)?;
            }
            Response::Invoke(reply) if reply.unknown => self.answer_query(id, Value::unknown()),
            Response::Invoke(reply) => {
                self.handle_query_result(id, reply.r#return, BTreeMap::new(), &reply.failures)?
            }
            Response::Call(reply) => {
                let dependencies = reply.return_dependencies.into_iter().map(|(key, list)| (key, list.urns)).collect();
                self.handle_query_result(id, reply.r#return, dependencies, &reply.failures)?;
            }
            Response::Exists(reply) if reply.unknown => self.answer_query(id, Value::unknown()),
            Response::Exists(reply) => self.answer_query(id, reply.exists.into()),
            Response::Package(reply) => {
                if let EntityKind::Package { reference, .. } = &mut self.entities[id].kind {
                    *reference = reply.r#ref;
                }
                self.complete(id, None);
            }
            Response::Done if matches!(self.entities[id].kind, EntityKind::Query(_)) => {
                self.answer_query(id, Value::null());
            }
            Response::Done | Response::DeploymentInfo(_) | Response::SupportsFeature(_) => self.complete(id, None),
        }
        Ok(())
    }

    fn handle_resource_reply(&mut self, id: EntityId, reported: ResourceReply) -> Result<(), DecodeError> {
        if reported.result != i32::from(StepResult::Success) {
            match self.failed_calls.by_urn.get(&reported.urn).copied() {
                Some(failure) => self.end_with_error(id, EntityState::Skipped(failure), failure),
                None => {
                    self.fail_entity(id, FailureCause::StepFailed, format!("{} failed", self.entities.describe(id)))
                }
            }
            return Ok(());
        }
        let preview = self.settings.preview;
        let may_lack_outputs = self.entities[id].resource().is_some_and(|resource| self.may_lack_outputs(resource));
        let Some(resource) = self.entities[id].resource_mut() else {
            self.complete(id, None);
            return Ok(());
        };
        let inputs = std::mem::take(&mut resource.inputs);
        let has_id = matches!(resource.kind, ResourceKind::Custom | ResourceKind::Read);
        let reported_id = Some(reported.id).filter(|id| !id.is_empty() && !UNKNOWN_MARKERS.contains(&id.as_str()));
        // An older engine does not repeat the ID of a resource that it read.
        let requested_id = match std::mem::replace(&mut resource.id, Identity::Absent) {
            Identity::Known(requested_id) => Some(requested_id),
            _ => None,
        };
        let (identity, id_value) = match reported_id.or(requested_id) {
            _ if !has_id => (Identity::Absent, Value::null()),
            Some(known) if !reported.unknown => (Identity::Known(known.clone()), known.into()),
            _ => (Identity::Unknown, Value::unknown()),
        };
        // If the resource exists, an output that the reply lacks is absent. Calling it unknown would show changes that
        // never come.
        let exists = !reported.unknown && (!preview || matches!(identity, Identity::Known(_)));
        let has_all_outputs = exists && !resource.has_unknown_inputs && !may_lack_outputs;
        let others = if has_all_outputs { Value::null() } else { Value::unknown() };
        let is_stack_reference = resource.type_token == STACK_REFERENCE;
        resource.id = identity;
        resource.urn = Some(reported.urn.clone());

        let sent = if reported.unknown { Struct::default() } else { reported.outputs };
        let mut outputs = sent.decode(&mut self.entities)?;
        if exists {
            let present: HashSet<_> = outputs.view().keys().iter().map(String::as_str).collect();
            let stand_ins = inputs.decode_fields(|key| !present.contains(key), &mut self.entities)?;
            outputs = outputs.merged(stand_ins);
        }
        let outputs = self.mark_dependencies(outputs, reported.dependencies);
        let is_undecrypted = is_stack_reference && outputs.view().get("outputs").is_some_and(has_elided_secrets);
        let mut reply =
            Value::map([("id", id_value), ("others", others), ("outputs", outputs), ("urn", reported.urn.into())]);
        if is_undecrypted {
            reply = reply.merged(Value::map([("undecrypted", true.into())]));
        }
        self.complete(id, if id == STACK { None } else { Some(reply) });
        Ok(())
    }

    fn handle_query_result(
        &mut self,
        id: EntityId,
        result: Option<Struct>,
        mut dependencies: BTreeMap<String, Vec<String>>,
        failures: &[CheckFailure],
    ) -> Result<(), DecodeError> {
        if !failures.is_empty() {
            let reason = |failure: &CheckFailure| match failure.property.as_str() {
                "" => failure.reason.clone(),
                property => format!("`{property}`: {}", failure.reason),
            };
            self.fail_entity(id, FailureCause::QueryFailed, failures.iter().map(reason).collect::<Vec<_>>().join("; "));
            return Ok(());
        }
        let result = result.unwrap_or_default().decode(&mut self.entities)?;
        // The engine lists, for each property, the dependencies that it has already marked on the property's parts.
        // Only the others are added to the whole property.
        for (key, value) in result.view().entries() {
            if let Some(urns) = dependencies.get_mut(key) {
                let marked: HashSet<_> = value.entities().filter_map(|id| self.entities[id].urn()).collect();
                urns.retain(|urn| !marked.contains(urn.as_str()));
            }
        }
        // An empty map is all that a provider returns while its own configuration is unknown.
        let unconfigured = self.settings.preview
            && *result.view().root() == Node::Map(Vec::new())
            && matches!(&self.entities[id].kind, EntityKind::Query(query) if query.may_be_unconfigured);
        let result = if unconfigured { Value::unknown() } else { self.mark_dependencies(result, dependencies) };
        self.answer_query(id, result);
        Ok(())
    }

    /// Completes a query, with the marks that its result inherits from its arguments.
    pub(crate) fn answer_query(&mut self, id: EntityId, mut result: Value) {
        if let EntityKind::Query(query) = &mut self.entities[id].kind {
            let mut marks = std::mem::take(&mut query.marks);
            let left_to_engine = std::mem::take(&mut query.left_to_engine);
            let is_known = *result.view().root() != Node::Unknown;
            // A provider that accepts secrets may still return one in the clear. It is trusted only if it shows that it
            // tracks values one by one, by a result with fewer dependencies than the arguments had. The engine would
            // otherwise have put every dependency on the result.
            let is_traced =
                is_known && HashSet::<_>::from_iter(result.view().entities()).len() < query.dependency_count;
            if !is_traced {
                marks.secret |= left_to_engine.secret;
            }
            if !is_known {
                marks.dependencies.extend(left_to_engine.dependencies);
            }
            if marks.secret {
                self.secrets.learn_derived(result.view());
                result = result.secret();
            }
            result = result.depending_on(marks.dependencies);
        }
        self.complete(id, Some(result));
    }

    /// Marks each entry of a map with the resources that the engine says it came from.
    pub(crate) fn mark_dependencies(&mut self, map: Value, mut dependencies: BTreeMap<String, Vec<String>>) -> Value {
        if dependencies.is_empty() {
            return map;
        }
        Value::map(map.view().entries().map(|(key, value)| {
            let urns = dependencies.remove(key).unwrap_or_default();
            let resources = urns.iter().map(|urn| self.entities.intern(urn)).collect();
            (key, value.to_value().depending_on(resources))
        }))
    }
}

/// When the engine cannot decrypt another stack's outputs, it puts an empty map in every one of their secrets.
fn has_elided_secrets(outputs: View) -> bool {
    outputs.contains_secret() && outputs.secrets().all(|secret| *secret.root() == Node::Map(Vec::new()))
}
