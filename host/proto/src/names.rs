//! The translation between a run's entities and the engine's URNs.

use std::collections::HashMap;

use wardian_value::{EntityId, Identity, Reference};

/// How a run's entities are known to the engine.
pub trait Names {
    /// The URNs that a value computed from `resources` depends on.
    fn urns(&self, resources: &[EntityId]) -> Vec<String>;

    /// How to refer to `entity`, if it is a resource that the engine knows.
    fn reference(&self, entity: EntityId) -> Option<Reference>;
}

/// Gives an entity to each URN that the engine mentions.
pub trait Intern {
    fn intern(&mut self, urn: &str) -> EntityId;
}

/// Numbers URNs in the order of their first mention, for a caller that has no resource graph.
///
/// It knows no IDs, so it refers to every resource as a component.
#[derive(Debug, Clone, Default)]
pub struct UrnTable {
    urns: Vec<String>,
    entities: HashMap<String, EntityId>,
}

impl UrnTable {
    pub fn urn(&self, entity: EntityId) -> Option<&str> {
        self.urns.get(entity.0 as usize).map(String::as_str)
    }
}

impl Names for UrnTable {
    fn urns(&self, resources: &[EntityId]) -> Vec<String> {
        resources.iter().filter_map(|&entity| self.urn(entity)).map(str::to_owned).collect()
    }

    fn reference(&self, entity: EntityId) -> Option<Reference> {
        Some(Reference { urn: self.urn(entity)?.to_owned(), id: Identity::Absent, package_version: String::new() })
    }
}

impl Intern for UrnTable {
    fn intern(&mut self, urn: &str) -> EntityId {
        if let Some(&entity) = self.entities.get(urn) {
            return entity;
        }
        let entity = EntityId(self.urns.len() as u32);
        self.urns.push(urn.to_owned());
        self.entities.insert(urn.to_owned(), entity);
        entity
    }
}
