//! The calls that a guest makes: one method for each import in the WIT. Nothing that they are given is trusted.

mod deployment;
mod environment;
mod resources;
mod run;

use wardian_grants::Limit;
use wardian_proto::MessageError;
use wardian_value::ShapeError;

use crate::contract::{EntityId, Gap, Node, Value};
use crate::entity::{EntityKind, EntityState};
use crate::failure::Rejection;
use crate::run::Run;

/// A call that breaks the contract, which no language layer makes. The guest must be trapped.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("the program named entity {0}, which is not {1}")]
    Entity(u32, &'static str),
    #[error("the program named failure {0}, which does not exist")]
    Failure(u32),
    #[error("the program sent a malformed value: {0}")]
    Value(ShapeError),
    #[error("the program logged a message that cannot be sent: {0}")]
    Log(MessageError),
    /// This one is not a breach of the contract: the run has stopped the guest for exceeding a limit, and has a report
    /// for that.
    #[error("the program was stopped")]
    Stopped,
}

impl Run {
    /// Checks a value from the guest, and learns its secrets. A value that is too large or too deep is the user's
    /// mistake, and is rejected. Any other fault is a [`Violation`].
    fn accept(&mut self, nodes: Vec<Node>) -> Result<Result<Value, Rejection>, Violation> {
        let value = match Value::from_nodes(nodes) {
            Ok(value) => value,
            Err(ShapeError::TooDeep) => {
                return Ok(Err(Rejection::Limit(self.settings.limits.exceeded(Limit::ValueDepth))));
            }
            Err(error) => return Err(Violation::Value(error)),
        };
        for id in value.view().entities() {
            self.check_entity(id)?;
        }
        if let Err(rejection) = self.check_value(value.view()) {
            return Ok(Err(rejection));
        }
        self.secrets.learn_sent(value.view());
        Ok(Ok(value))
    }

    /// Whether an entity is still a draft. The run may have rejected it when it was declared.
    fn is_draft(&self, id: EntityId) -> Result<bool, Violation> {
        self.require_alive()?;
        let entity = &self.entities[self.check_entity(id)?];
        match entity.state {
            EntityState::Draft => Ok(true),
            EntityState::Failed(_) | EntityState::Skipped(_) => Ok(false),
            _ => Err(Violation::Entity(id.0, "a draft")),
        }
    }

    fn check_entity(&self, id: EntityId) -> Result<EntityId, Violation> {
        match self.entities.get(id).map(|entity| &entity.kind) {
            None | Some(EntityKind::Body { .. }) => Err(Violation::Entity(id.0, "one that it was given")),
            Some(_) => Ok(id),
        }
    }

    fn check_gap(&self, gap: &Gap) -> Result<(), Violation> {
        match gap {
            Gap::Failure(failure) => self.judge.failures().check(*failure).map(drop),
            Gap::Unknown(Some(source)) => self.check_entity(source.entity).map(drop),
            Gap::Unknown(None) => Ok(()),
        }
    }

    pub(crate) fn body_of(&self, component: EntityId) -> Result<EntityId, Violation> {
        self.entities
            .get(component)
            .and_then(|entity| entity.body())
            .ok_or(Violation::Entity(component.0, "a component"))
    }
}
