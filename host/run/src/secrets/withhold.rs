//! Keeps secrets from the guest of a run whose caller may not see them. No mask would stop a program that prints a
//! secret letter by letter, so the guest gets an unknown in place of each.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use wardian_value::View;

use super::catalog::{Catalog, SecretClass};
use super::index::SearchBudget;
use super::texts_of;
use crate::contract::{Node, Value};

#[derive(Default)]
pub(super) struct Withholder {
    /// The stored secrets. A provider may hand one back without its mark.
    stored: Catalog,
    /// The hashes of the texts that the guest has supplied itself, whose echo tells it nothing.
    supplied: HashSet<u64>,
    hasher: RandomState,
}

impl Withholder {
    pub fn bytes(&self) -> u64 {
        self.stored.bytes() + (2 * self.supplied.len() * size_of::<u64>()) as u64
    }

    pub fn add_stored(&mut self, text: &str) {
        self.stored.add(text, SecretClass::Part);
    }

    pub fn add_supplied(&mut self, nodes: &[Node]) {
        for node in nodes {
            let hashes = self.hashes(node);
            self.supplied.extend(hashes);
        }
    }

    /// A copy of a value from the engine, with an unknown in the place of each secret that the guest has not supplied
    /// itself.
    pub fn withhold(&self, value: View) -> Value {
        let mut budget = SearchBudget::for_bytes(value.size());
        value.replacing(|node, part| {
            if *node == Node::Secret {
                let is_echo = part().nodes().iter().all(|node| self.is_supplied(node));
                return Some(if is_echo { part().to_value() } else { Value::unknown().secret() });
            }
            let is_stored = texts_of(node).any(|text| self.stored.occurs_in(text.as_bytes(), &mut budget, |_| true));
            if is_stored && !self.is_supplied(node) { Some(Value::unknown().secret()) } else { None }
        })
    }

    fn is_supplied(&self, node: &Node) -> bool {
        self.hashes(node).iter().all(|hash| self.supplied.contains(hash))
    }

    fn hashes(&self, node: &Node) -> Vec<u64> {
        match node {
            Node::Bool(flag) => vec![self.hasher.hash_one(flag)],
            Node::Bytes(bytes) => vec![self.hasher.hash_one(bytes)],
            _ => texts_of(node).map(|text| self.hasher.hash_one(&*text)).collect(),
        }
    }
}
