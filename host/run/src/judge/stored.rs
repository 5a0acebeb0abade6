//! Finds out whether skipped code can lead to a deletion, by asking the engine which resources the stack has stored.
//!
//! In one of Pulumi's SDKs every `apply` may declare resources, and few do. If this run has registered every stored
//! resource, the engine has nothing to delete, whatever the skipped code would have done.

use std::collections::BTreeSet;

use wardian_proto::{Dependencies, Reply, Request, ResourceInvokeRequest, Response, Struct, UrnTable};
use wardian_value::Urn;

use crate::contract::{Node, QueryKind, ResourceKind, Value};
use crate::entity::{Entity, EntityKind};
use crate::run::{ReplyPurpose, Run};

/// The engine's function that gives the outputs of each stored resource of a stack, by URN.
const READ_STORED: &str = "pulumi:pulumi:readStackResourceOutputs";

/// The engine's function that succeeds for a resource that anybody has registered or read in this deployment.
const GET_RESOURCE: &str = "pulumi:pulumi:getResource";

/// The search ends when it has found this many resources at risk, which is enough for a report.
const MAX_AT_RISK: usize = 3;

/// The stored resources that this run has not registered.
#[derive(Default)]
pub(crate) struct Unregistered {
    /// The URNs of those that the engine may delete.
    pub at_risk: Vec<String>,
    /// The URNs of the others, which a provider may have registered. The engine is asked about the last one first.
    pub unchecked: Vec<String>,
}

impl Run {
    /// Starts the search, if its result could change the verdict or a warning.
    pub(super) fn look_for_unregistered(&mut self) {
        let failures = &self.judge.failures;
        let is_wanted = self.wire.is_used && !self.settings.allow_incomplete && self.settings.assignment.is_none();
        let has_other_problems = failures.has_unresolved() || self.judge.stall.is_some();
        if !is_wanted || !failures.has_skipped_declarations() || has_other_problems {
            return;
        }
        if self.features.creates_stack {
            return self.judge.failures.excuse_skipped_declarations();
        }
        if !self.has_checkpoint() {
            return;
        }
        let name = format!("{}/{}/{}", self.settings.organization, self.settings.project, self.settings.stack);
        self.ask_engine(READ_STORED, "stackName", name);
    }

    /// Whether one of the search's invokes is under way. The guest's transforms do not apply to those.
    pub(crate) fn is_looking_for_unregistered(&self) -> bool {
        self.judge.is_looking
    }

    /// The results hold the stack's secrets. The run neither learns them nor shows them to the guest.
    pub(crate) fn handle_stored_reply(&mut self, reply: Reply) {
        self.judge.is_looking = false;
        let result = match reply {
            Ok(Response::Invoke(reply)) if !reply.unknown && reply.failures.is_empty() => reply.r#return,
            _ => None,
        };
        let unregistered = match self.judge.unregistered.take() {
            Some(mut unregistered) => {
                let asked = unregistered.unchecked.pop();
                if result.is_none_or(|resource| resource == Struct::default()) {
                    unregistered.at_risk.extend(asked);
                }
                unregistered
            }
            None => match result.and_then(|result| self.stored_urns(&result)) {
                Some(stored) => self.unregistered_among(&stored),
                None => return,
            },
        };
        match unregistered.unchecked.last() {
            Some(urn) if unregistered.at_risk.len() < MAX_AT_RISK => self.ask_engine(GET_RESOURCE, "urn", urn.clone()),
            None if unregistered.at_risk.is_empty() => self.judge.failures.excuse_skipped_declarations(),
            _ => {}
        }
        self.judge.unregistered = Some(unregistered);
    }

    /// The URNs in the result of [`READ_STORED`], or `None` if it is not a list of this stack's resources.
    fn stored_urns(&self, result: &Struct) -> Option<BTreeSet<String>> {
        let result = result.decode(&mut UrnTable::default()).ok()?;
        let Node::Map(urns) = result.view().get("outputs")?.unmarked().root() else { return None };
        let is_of_this_stack = |urn: &String| Urn::parse(urn).is_some_and(|urn| urn.stack == self.settings.stack);
        if urns.iter().all(is_of_this_stack) { Some(urns.iter().cloned().collect()) } else { None }
    }

    fn unregistered_among(&self, stored: &BTreeSet<String>) -> Unregistered {
        let renamed = self.former_urns(stored);
        // The engine deletes a default provider only when no resource needs it.
        let is_kept = |urn: &String| {
            let is_default_provider = Urn::parse(urn).is_some_and(|urn| urn.is_default_provider());
            is_default_provider || self.entities.by_urn.contains_key(urn) || renamed.contains(urn)
        };
        let mut urns = stored.iter().filter(|urn| !is_kept(urn)).cloned();
        let mut at_risk = Vec::new();
        if !self.entities.iter().any(|(_, entity)| has_provider_code(entity)) {
            at_risk.extend(urns.by_ref().take(MAX_AT_RISK));
        }
        Unregistered { at_risk, unchecked: urns.rev().collect() }
    }

    /// Invokes one of the engine's own functions. This is the host's call, so no grant applies.
    fn ask_engine(&mut self, token: &str, key: &str, argument: String) {
        let arguments = Value::map([(key, argument.into())]);
        let request = ResourceInvokeRequest {
            tok: token.into(),
            // Neither a stack's name nor a URN is a marker, so this does not fail.
            args: Struct::encode(arguments.view(), &UrnTable::default(), Dependencies::Drop).ok(),
            accept_resources: true,
            accepts_byte_string: true,
            ..Default::default()
        };
        self.judge.is_looking = true;
        self.call_engine(ReplyPurpose::Stored, Request::Invoke(Box::new(request)));
    }
}

/// Whether a provider may have registered resources for this entity.
fn has_provider_code(entity: &Entity) -> bool {
    match &entity.kind {
        EntityKind::Resource(resource) => resource.kind == ResourceKind::Remote,
        EntityKind::Query(query) => query.kind == QueryKind::Method,
        _ => false,
    }
}
