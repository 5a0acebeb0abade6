//! What differs between two states of a stack.

use std::collections::{HashMap, HashSet};

use serde_json::value::to_raw_value;
use wardian_checkpoint::{Cipher, Resource, State, StateError};

use super::{Comparison, Diff, Differ, Side};
use crate::{EngineStep, StepStatus};

/// A step for each resource that differs, with its inputs. If only its outputs differ, the step is `outputs`.
pub fn steps_between(old: &State, new: &State, cipher: &Cipher) -> Result<Vec<EngineStep>, StateError> {
    let mut differ = Differ::new(&str::to_owned);
    let mut compare = |key: &str, old: Option<&Resource>, new: Option<&Resource>| -> Result<Diff, StateError> {
        let values =
            |resource: &Resource| Ok::<_, StateError>(to_raw_value(&resource.comparable_values(key, cipher)?)?);
        let old = old.map(values).transpose()?;
        let new = new.map(values).transpose()?;
        let old = Side { values: old.as_deref(), outputs: None };
        Ok(differ.compare(&Comparison { old, new: new.as_deref(), ..Comparison::default() }))
    };

    let mut steps = Vec::new();
    let remaining = HashSet::<_>::from_iter(live(new).map(Resource::urn));
    for gone in live(old).filter(|resource| !remaining.contains(&resource.urn())) {
        steps.push(step("delete", gone, compare("inputs", Some(gone), None)?));
    }
    let earlier = HashMap::<_, _>::from_iter(live(old).map(|resource| (resource.urn(), resource)));
    for after in live(new) {
        let before = earlier.get(&after.urn()).copied();
        let inputs = compare("inputs", before, Some(after))?;
        match before {
            None => steps.push(step("create", after, inputs)),
            Some(before) if before.id() != after.id() => steps.push(step("replace", after, inputs)),
            Some(_) if inputs != Diff::default() => steps.push(step("update", after, inputs)),
            Some(_) => {
                let outputs = compare("outputs", before, Some(after))?;
                if outputs != Diff::default() {
                    steps.push(step("outputs", after, outputs));
                }
            }
        }
    }
    Ok(steps)
}

fn live(state: &State) -> impl Iterator<Item = &Resource> {
    state.resources().iter().filter(|resource| resource.is_live())
}

fn step(op: &str, resource: &Resource, diff: Diff) -> EngineStep {
    EngineStep { diff, ..EngineStep::bare(op, resource.urn(), resource.type_token(), StepStatus::Done) }
}
