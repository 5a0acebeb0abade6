//! The engine's replies, and what the guest is told of them.

use std::collections::{BTreeMap, HashSet};

use wardian_proto::{
    CallError, CheckFailure, DecodeError, Intern, Reply, Response, Result as StepResult, StatusCode, Struct,
    UNKNOWN_MARKERS,
};
use wardian_value::View;

use crate::contract::{EntityId, Identity, Node, ResourceKind, Value};
use crate::driver::Ticket;
use crate::entity::{Marks, STACK, State, Subject};
use crate::failure::Cause;
use crate::naming::STACK_REFERENCE;
use crate::run::{Purpose, Run};

/// A resource as the engine reports it.
struct Reported {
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
        match (purpose, reply) {
            (_, Err(CallError::Lost(message))) => self.lose_engine(&message),
            (Purpose::Shutdown, reply) => self.shutdown_ended(reply),
            (Purpose::Handshake(question), reply) => self.take_handshake_reply(question, reply),
            (Purpose::Entity(id), Ok(response)) => {
                if let Err(error) = self.take_response(id, response) {
                    self.fail_entity(id, Cause::Refused(None), format!("the engine's reply cannot be read: {error}"));
                }
            }
            (Purpose::Entity(id), reply) => self.take_bad_reply(id, reply),
            (Purpose::HostCall(..), reply) => self.take_bad_reply(STACK, reply),
        }
        self.settle();
    }

    /// Takes a refusal, or a reply that does not fit its request.
    pub(crate) fn take_bad_reply(&mut self, id: EntityId, reply: Reply) {
        match reply {
            Err(CallError::Refused { code, message }) => self.take_refusal(id, code, message),
            _ => self.fail_entity(id, Cause::Refused(None), "the engine answered another question".into()),
        }
    }

    /// A status is always a failure. Even CANCELLED may be a transform's real error, and never means shutdown.
    fn take_refusal(&mut self, id: EntityId, code: StatusCode, message: String) {
        match self.failed_calls.quoted_in(&message) {
            // Every call that was waiting gets this when the engine gives up, so it says nothing about this one.
            None if message.starts_with("resource monitor shut down") || message == "context canceled" => {
                self.engine_gave_up()
            }
            Some(failure) => self.pass_on(id, State::Skipped(failure), failure),
            None => self.fail_entity(id, Cause::Refused(Some(code)), message),
        }
    }

    fn take_response(&mut self, id: EntityId, response: Response) -> Result<(), DecodeError> {
        match response {
            Response::Register(reply) => {
                let dependencies = reply.property_dependencies.into_iter().map(|(key, it)| (key, it.urns)).collect();
                let (urn, outputs, result) = (reply.urn, reply.object.unwrap_or_default(), reply.result);
                self.take_resource(
                    id,
                    Reported { urn, id: reply.id, outputs, dependencies, result, unknown: reply.unknown },
                )?;
            }
            Response::Read(reply) => {
                let (urn, outputs, result) = (reply.urn, reply.properties.unwrap_or_default(), reply.result);
                let dependencies = BTreeMap::new();
                self.take_resource(
                    id,
                    Reported { urn, id: reply.id, outputs, dependencies, result, unknown: reply.unknown },
                )?;
            }
            Response::Invoke(reply) if reply.unknown => self.answer_query(id, Value::unknown()),
            Response::Invoke(reply) => self.take_result(id, reply.r#return, BTreeMap::new(), &reply.failures)?,
            Response::Call(reply) => {
                let dependencies = reply.return_dependencies.into_iter().map(|(key, it)| (key, it.urns)).collect();
                self.take_result(id, reply.r#return, dependencies, &reply.failures)?;
            }
            Response::Exists(reply) if reply.unknown => self.answer_query(id, Value::unknown()),
            Response::Exists(reply) => self.answer_query(id, reply.exists.into()),
            Response::Package(reply) => {
                if let Subject::Package { reference, .. } = &mut self.entities[id].subject {
                    *reference = reply.r#ref;
                }
                self.complete(id, None);
            }
            Response::Done if matches!(self.entities[id].subject, Subject::Query(_)) => {
                self.answer_query(id, Value::null());
            }
            Response::Done | Response::DeploymentInfo(_) | Response::SupportsFeature(_) => self.complete(id, None),
        }
        Ok(())
    }

    fn take_resource(&mut self, id: EntityId, reported: Reported) -> Result<(), DecodeError> {
        if reported.result != i32::from(StepResult::Success) {
            match self.failed_calls.by_urn.get(&reported.urn).copied() {
                Some(failure) => self.pass_on(id, State::Skipped(failure), failure),
                None => self.fail_entity(id, Cause::Step, format!("{} failed", self.entities.describe(id))),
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
        let given = Some(reported.id).filter(|id| !id.is_empty() && !UNKNOWN_MARKERS.contains(&id.as_str()));
        // An older engine does not repeat the ID of a resource that it read.
        let asked = match std::mem::replace(&mut resource.id, Identity::Absent) {
            Identity::Known(asked) => Some(asked),
            _ => None,
        };
        let (identity, id_value) = match given.or(asked).filter(|_| !reported.unknown) {
            _ if !has_id => (Identity::Absent, Value::null()),
            Some(known) => (Identity::Known(known.clone()), known.into()),
            None => (Identity::Unknown, Value::unknown()),
        };
        // A resource that exists has the outputs that it has. Calling the rest unknown would show changes that never come.
        let settled = !reported.unknown && (!preview || matches!(identity, Identity::Known(_)));
        let is_whole = settled && !resource.has_unknown_inputs && !may_lack_outputs;
        let others = if is_whole { Value::null() } else { Value::unknown() };
        let is_stack_reference = resource.type_token == STACK_REFERENCE;
        (resource.id, resource.urn) = (identity, Some(reported.urn.clone()));

        let sent = if reported.unknown { Struct::default() } else { reported.outputs };
        let mut outputs = sent.decode(&mut self.entities)?;
        if settled {
            let present: HashSet<_> = outputs.view().keys().iter().map(String::as_str).collect();
            let stand_ins = inputs.decode_fields(|key| !present.contains(key), &mut self.entities)?;
            outputs = outputs.merged(stand_ins);
        }
        let outputs = self.mark(outputs, reported.dependencies);
        let is_undecrypted = is_stack_reference && outputs.view().get("outputs").is_some_and(has_elided_secrets);
        let mut reply =
            Value::map([("id", id_value), ("others", others), ("outputs", outputs), ("urn", reported.urn.into())]);
        if is_undecrypted {
            reply = reply.merged(Value::map([("undecrypted", true.into())]));
        }
        self.complete(id, (id != STACK).then_some(reply));
        Ok(())
    }

    fn take_result(
        &mut self,
        id: EntityId,
        result: Option<Struct>,
        mut dependencies: BTreeMap<String, Vec<String>>,
        failures: &[CheckFailure],
    ) -> Result<(), DecodeError> {
        if !failures.is_empty() {
            let reason = |it: &CheckFailure| match it.property.as_str() {
                "" => it.reason.clone(),
                property => format!("`{property}`: {}", it.reason),
            };
            self.fail_entity(id, Cause::Rejected, failures.iter().map(reason).collect::<Vec<_>>().join("; "));
            return Ok(());
        }
        let result = result.unwrap_or_default().decode(&mut self.entities)?;
        // The engine repeats for each whole result what it has put on that result's parts. Only the rest is news.
        for (key, value) in result.view().entries() {
            if let Some(urns) = dependencies.get_mut(key) {
                let marked: HashSet<_> = value.entities().filter_map(|id| self.entities[id].urn()).collect();
                urns.retain(|urn| !marked.contains(urn.as_str()));
            }
        }
        // This is all that a provider says while its own configuration is unknown.
        let unconfigured = self.settings.preview
            && *result.view().root() == Node::Map(Vec::new())
            && matches!(&self.entities[id].subject, Subject::Query(query) if query.may_be_unconfigured);
        let result = if unconfigured { Value::unknown() } else { self.mark(result, dependencies) };
        self.answer_query(id, result);
        Ok(())
    }

    pub(crate) fn answer_query(&mut self, id: EntityId, mut result: Value) {
        if let Subject::Query(query) = &mut self.entities[id].subject {
            let (marks, more) = (std::mem::take(&mut query.marks), std::mem::take(&mut query.left_to_engine));
            let is_known = *result.view().root() != Node::Unknown;
            // A provider that takes secrets may still return one in the clear. It is trusted only if it shows that it
            // follows values one by one: the engine would otherwise have put every dependency on the result.
            let is_traced = is_known && HashSet::<_>::from_iter(result.view().entities()).len() < query.sources;
            let more = Marks {
                secret: more.secret && !is_traced,
                dependencies: if is_known { Vec::new() } else { more.dependencies },
            };
            if marks.secret || more.secret {
                self.secrets.learn_derived(result.view());
                result = result.secret();
            }
            result = result.depending_on([marks.dependencies, more.dependencies].concat());
        }
        self.complete(id, Some(result));
    }

    /// Marks each entry of a map with the resources that the engine says it came from.
    pub(crate) fn mark(&mut self, map: Value, mut dependencies: BTreeMap<String, Vec<String>>) -> Value {
        if dependencies.is_empty() {
            return map;
        }
        Value::map(map.view().entries().map(|(key, value)| {
            let urns = dependencies.remove(key).unwrap_or_default();
            (key, value.to_value().depending_on(urns.iter().map(|urn| self.entities.intern(urn)).collect()))
        }))
    }
}

/// When the engine cannot decrypt another stack's outputs, it puts an empty map in every one of their secrets.
fn has_elided_secrets(outputs: View) -> bool {
    outputs.contains_secret() && outputs.secrets().all(|secret| *secret.root() == Node::Map(Vec::new()))
}
