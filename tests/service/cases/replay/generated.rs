//! Journals with every kind of entry, in orders that few engines would write.

use std::collections::BTreeSet;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value as Json, json};

use super::{Journal, assert_agree};

const BEGIN: u64 = 0;
const SUCCESS: u64 = 1;
const FAILURE: u64 = 2;
const REFRESH_SUCCESS: u64 = 3;
const OUTPUTS: u64 = 4;
const WRITE: u64 = 5;
const SECRETS_MANAGER: u64 = 6;
const REBUILT_BASE: u64 = 7;
const EXTENSION: u64 = 8;
const SNIPPETS: u64 = 9;
const MIGRATION: u64 = 10;

struct Generator {
    random: SmallRng,
    /// Every URN so far, for references.
    urns: Vec<String>,
    /// How many resources the base state surely has.
    old: usize,
    /// The IDs of the steps that have added a resource.
    new: Vec<u64>,
    in_flight: Vec<u64>,
    entries: Vec<Json>,
}

impl Generator {
    fn journal(seed: u64) -> Journal {
        let random = SmallRng::seed_from_u64(seed);
        let mut it = Self { random, urns: vec![], old: 0, new: vec![], in_flight: vec![], entries: vec![] };
        let base = json!({"version": 3, "deployment": it.deployment()});
        if it.random.random_bool(0.2) {
            let deployment = it.deployment();
            it.push(WRITE, 0, json!({"newSnapshot": deployment}));
        }
        for _ in 0..it.random.random_range(1..20) {
            it.next();
        }
        Journal { base, entries: it.entries }
    }

    fn deployment(&mut self) -> Json {
        self.urns.clear();
        self.old = self.random.random_range(0..6);
        let resources = Json::from_iter((0..self.old).map(|_| self.resource(false)));
        let pending = Json::from_iter((0..self.random.random_range(0..8) / 6).map(|_| self.pending_step()));
        json!({"resources": resources, "pending_operations": pending, "metadata": {"integrity_error": {"error": "e"}}})
    }

    fn pending_step(&mut self) -> Json {
        let activity = ["creating", "updating", "deleting", "reading"].choose(&mut self.random).unwrap();
        let known = self.urns.len();
        let step = json!({"type": activity, "resource": self.resource(false)});
        self.urns.truncate(known);
        step
    }

    /// It refers to earlier resources. With `may_rename` it may be one of them under a new name.
    fn resource(&mut self, may_rename: bool) -> Json {
        let name = self.random.random::<u32>();
        let urn = format!("urn:pulumi:dev::shop::a:b:C::{name}");
        let mut resource = json!({"urn": urn, "type": "a:b:C", "custom": false, "outputs": {"n": name, "o": [{}]}});
        for key in ["parent", "deletedWith", "dependencies", "replaceWith", "propertyDependencies", "aliases", "taint"]
        {
            let Some(other) = self.urns.choose(&mut self.random).cloned() else { break };
            if self.random.random_bool(0.75) || (key == "aliases" && !may_rename) {
                continue;
            }
            resource[key] = match key {
                "parent" | "deletedWith" => json!(other),
                "propertyDependencies" => json!({"one": [other], "none": null}),
                "taint" => json!(true),
                _ => json!([other]),
            };
            if key == "aliases" {
                self.urns.retain(|urn| *urn != other);
            }
        }
        self.urns.push(urn);
        resource
    }

    fn next(&mut self) {
        let step = self.entries.len() as u64 + 1;
        match self.random.random_range(0..20) {
            0..=4 => {
                let operation = self.pending_step();
                self.in_flight.push(step);
                self.push(BEGIN, step, json!({"operation": operation}));
            }
            5..=10 => {
                let step = self.in_flight.pop().unwrap_or(step);
                let mut entry = json!({"isRefresh": self.random.random_bool(0.1)});
                let mark = *["remove", "remove", "delete", "pendingReplacement"].choose(&mut self.random).unwrap();
                self.point(&mut entry, mark);
                if self.random.random_bool(0.7) {
                    entry["state"] = self.resource(true);
                    self.new.push(step);
                }
                self.push(SUCCESS, step, entry);
            }
            11 => {
                let step = self.in_flight.pop().unwrap_or(step);
                self.push(FAILURE, step, json!({}));
            }
            12..=14 => {
                let mut entry = json!({});
                self.point(&mut entry, "remove");
                if self.random.random_bool(0.6) {
                    entry["state"] = self.resource(false);
                }
                let kind = *[REFRESH_SUCCESS, OUTPUTS].choose(&mut self.random).unwrap();
                self.push(kind, step, entry);
            }
            // An engine rebuilds the base only before it adds a resource, and upstream's replayer relies on that.
            15 if self.new.is_empty() => {
                self.old = 0;
                self.in_flight.clear();
                self.push(REBUILT_BASE, step, json!({}));
            }
            16 => self.push_rare(step),
            _ if self.in_flight.is_empty() => self.migrate(step),
            _ => {}
        }
    }

    /// Sets `MARKOld` or `MARKNew` to a resource that exists, or neither.
    fn point(&mut self, entry: &mut Json, mark: &str) {
        match self.random.random_range(0..3) {
            0 if self.old > 0 => entry[format!("{mark}Old")] = self.random.random_range(0..self.old).into(),
            1 => entry[format!("{mark}New")] = json!(self.new.choose(&mut self.random)),
            _ => {}
        }
    }

    fn push_rare(&mut self, step: u64) {
        let extension = json!({"name": "more", "version": "1.0.0", "value": "aGk="});
        let snippet = json!({"uuid": "1", "name": "s", "type": "a:b:C", "code": "x", "descriptor": {"name": "a"}});
        match self.random.random_range(0..4) {
            0 => self.push(EXTENSION, step, json!({"extensionRef": format!("ref-{step}"), "extension": extension})),
            1 => self.push(SNIPPETS, step, json!({"snippets": [snippet]})),
            2 => self.push(SECRETS_MANAGER, step, json!({"secretsProvider": {"type": "service"}})),
            _ => self.push(FAILURE, step, json!({"requiresByteString": true})),
        }
    }

    /// Puts a new resource first in the base state, and may patch the last one there.
    fn migrate(&mut self, step: u64) {
        let plain = |name: &str| json!({"urn": format!("urn:pulumi:dev::shop::a:b:C::{name}-{step}"), "type": "a:b:C"});
        let kept = (0..self.old).map(|index| json!({"baseIndex": index}));
        let layout = Json::from_iter([json!({"stateIndex": 0})].into_iter().chain(kept));
        let mut entry = json!({"layout": layout, "states": [plain("inserted")]});
        if self.old > 0 && self.random.random() {
            entry["baseStatePatches"] = json!([{"index": self.old - 1, "state": plain("patched")}]);
        }
        if let Some(id) = self.new.last()
            && self.random.random()
        {
            entry["newStatePatches"] = json!([{"operationID": id, "state": plain("patched-new")}]);
        }
        self.old += 1;
        self.push(MIGRATION, step, entry);
    }

    fn push(&mut self, kind: u64, step: u64, mut entry: Json) {
        entry["version"] = json!(if kind == MIGRATION { 2 } else { 1 });
        entry["kind"] = json!(kind);
        entry["sequenceID"] = json!(self.entries.len());
        entry["operationID"] = json!(step);
        self.entries.push(entry);
    }
}

#[test]
fn generated_journals_give_upstreams_states() {
    let journals = Vec::from_iter((0..600).map(Generator::journal));
    let states = assert_agree(&journals);
    let compared = journals.iter().zip(&states).flat_map(|(journal, states)| &journal.entries[..states.len()]);
    let kinds = Vec::from_iter(compared.map(|entry| entry["kind"].as_u64().unwrap()));
    assert!(BTreeSet::from_iter(kinds.iter().copied()).into_iter().eq(BEGIN..=MIGRATION));
    assert!(kinds.len() > 3000 && kinds.iter().filter(|kind| **kind == MIGRATION).count() > 100, "{}", kinds.len());
}

#[test]
fn an_entry_of_an_unknown_version_or_kind_is_refused() {
    for (entry, words) in
        [(json!({"version": 3, "kind": 0}), "version 3"), (json!({"version": 2, "kind": 11}), "kind 11")]
    {
        let added = wardian_checkpoint::Replayer::default().add(serde_json::from_str(&entry.to_string()).unwrap());
        assert!(added.unwrap_err().to_string().contains(words));
    }
}
