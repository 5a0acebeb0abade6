//! Chooses the step for a registered resource.

use wardian_proto::Alias;

use crate::deletion::Phase;
use crate::ledger::{Entry, Fate, Legacy, Standing};
use crate::providers::{self, Instance};
use crate::registration::{Answer, Goal, Settled};
use crate::steps::Change;
use crate::{Mock, Op, Operation, Properties, Resource, Step, capacity, urn};

enum Plan {
    /// It depends on a failure.
    Skip,
    /// It does not exist, and this deployment may not create it.
    Elide,
    Keep,
    /// It exists, and this deployment may not change it.
    Untargeted(usize),
    Change(Op, Instance),
}

impl Mock {
    pub(crate) fn plan(&mut self, goal: Goal, legacy: Legacy, answer: Answer) {
        if !matches!(self.phase, Phase::Registering) {
            return;
        }
        let Goal { mut resource, aliases, delete_before_replace, injected_error } = goal;
        let planned =
            self.admit(&resource, &aliases, legacy).and_then(|old| Ok((old, self.choose(&mut resource, old)?)));
        let (old, plan) = match planned {
            Ok(planned) => planned,
            Err(problem) => return self.give_up(&resource.urn, problem),
        };
        match plan {
            Plan::Change(op, provider) => {
                let change = Change { op, resource, old, provider, injected_error, errors: Vec::new(), answer };
                self.start_change(change, delete_before_replace);
            }
            _ if let Some(error) = injected_error => self.fail_step(resource, error.to_owned(), answer),
            Plan::Skip => {
                self.ledger.entry(&resource.urn).standing = Standing::Failed;
                // The program is told what a preview would have said.
                let old = old.map(|old| self.ledger.at(old));
                let outputs = match self.instance(&resource.provider) {
                    Ok(provider) => provider
                        .builtin_outputs(&resource, old)
                        .unwrap_or_else(|| self.behavior().preview_outputs(self, &resource)),
                    Err(_) => Properties::new(),
                };
                self.settle(Settled { urn: resource.urn, outputs, unknown: true, ..Settled::default() }, answer);
            }
            Plan::Elide => {
                self.ledger.entry(&resource.urn).standing = Standing::Elided;
                self.record.steps.push(Step { urn: resource.urn.clone(), op: Op::Same });
                let outputs = old.map(|old| self.ledger.at(old).outputs.clone()).unwrap_or_default();
                self.settle(Settled { urn: resource.urn, outputs, unknown: true, ..Settled::default() }, answer);
            }
            Plan::Keep => {
                if let Some(old) = old.map(|old| self.ledger.at(old)) {
                    (resource.id, resource.outputs) = (old.id.clone(), old.outputs.clone());
                }
                let settled = self.complete(resource, Op::Same);
                self.settle(settled, answer);
            }
            Plan::Untargeted(old) => {
                let resource = Resource { urn: resource.urn, name: resource.name, ..self.ledger.at(old).clone() };
                let settled = self.complete(resource, Op::Same);
                self.settle(settled, answer);
            }
        }
    }

    /// Enters a resource in the books, and finds the slot of its old record.
    pub(crate) fn admit(&mut self, new: &Resource, aliases: &[Alias], legacy: Legacy) -> Result<Option<usize>, String> {
        let ledger = &mut self.ledger;
        if !new.parent.is_empty() && !ledger.entries.contains_key(&new.parent) {
            return Err(format!("could not find parent resource {}", new.parent));
        }
        if ledger.entries.contains_key(&new.urn) {
            return Err(format!("Duplicate resource URN '{}'; try giving it a unique name", new.urn));
        }
        let old = ledger.old(&new.urn).or_else(|| {
            let aliases = urn::aliases(&self.setup, new, aliases, |urn| ledger.former_urn(urn));
            aliases.iter().find_map(|alias| ledger.old(alias))
        });
        if let Some(old) = old.map(|old| &mut ledger.slots[old]) {
            if old.fate != Fate::Unclaimed || old.resource.replaced {
                return Err(format!("Duplicate resource alias '{}' applied to '{}'", old.resource.urn, new.urn));
            }
            old.fate = Fate::Kept;
            if old.resource.urn != new.urn {
                self.record.renamed.insert(new.urn.clone(), old.resource.urn.clone());
            }
        }
        let entry = Entry { custom: new.custom, parent: new.parent.clone(), legacy, old, ..Entry::default() };
        ledger.entries.insert(new.urn.clone(), entry);
        Ok(old)
    }

    /// Chooses the step, and leaves the inputs that it will have in `new`. An error stops the deployment.
    fn choose(&mut self, new: &mut Resource, mut old: Option<usize>) -> Result<Plan, String> {
        let managed = new.custom && !new.is_provider();
        if self.setup.operation == Operation::Destroy {
            if self.ledger.need_that_is(Standing::Elided, new).is_some() || managed && old.is_none() {
                return Ok(Plan::Elide);
            }
            if let Some(old) = old.filter(|_| managed) {
                new.inputs = self.ledger.at(old).inputs.clone();
                return Ok(Plan::Keep);
            }
        }
        if self.ledger.need_that_is(Standing::Failed, new).is_some() {
            return Ok(Plan::Skip);
        }
        if !new.is_provider() && !new.is_root() && !self.setup.includes(&new.urn) {
            return Ok(old.map_or(Plan::Elide, Plan::Untargeted));
        }
        if let Some(missing) =
            self.ledger.need_that_is(Standing::Elided, new).filter(|_| !self.setup.targets.is_empty())
        {
            let advice = "which was not specified in --target list";
            self.refuse_unless_preview(&new.urn, format!("Resource '{}' depends on '{missing}' {advice}.", new.urn))?;
        }

        let provider = self.instance(&new.provider)?;
        if let Some(old) = old {
            ignore_changes(&mut new.inputs, &self.ledger.at(old).inputs, &new.ignore_changes);
        }
        providers::check(new, self.setup.is_preview())?;
        old = old.filter(|&old| !self.ledger.at(old).external);
        let op = match old.map(|old| self.ledger.at(old)) {
            None if managed && !new.import_id.is_empty() => Op::Import,
            None if self.ledger.entries[&new.urn].old.is_some() => Op::Replace,
            None => Op::Create,
            Some(old) if self.must_replace(new, old) => {
                if new.protect && old.protect {
                    let problem = format!("unable to replace resource {:?} as it is marked for protection", new.urn);
                    self.refuse_unless_preview(&new.urn, problem)?;
                }
                Op::Replace
            }
            Some(old) if self.differs("*", new, old) || old.incomplete => Op::Update,
            Some(_) if self.behavior().forces_update(new) => Op::Update,
            Some(_) => return Ok(Plan::Keep),
        };
        Ok(Plan::Change(op, provider))
    }

    /// A preview goes on after some errors, so that it can show all of them.
    fn refuse_unless_preview(&mut self, urn: &str, problem: String) -> Result<(), String> {
        if !self.setup.is_preview() {
            return Err(problem);
        }
        self.error(urn, problem);
        Ok(())
    }

    fn must_replace(&self, new: &Resource, old: &Resource) -> bool {
        let is_replaced =
            |urn: &String| self.ledger.entries.get(urn).is_some_and(|entry| entry.op == Some(Op::Replace));
        let triggered = match (&new.replacement_trigger, &old.replacement_trigger) {
            (Some(new), _) if new.view().contains_unknown() => true,
            (Some(new), Some(old)) => new != old,
            _ => false,
        };
        triggered
            || self.behavior().replaces_on_any_change(new) && self.differs("*", new, old)
            || new.replace_on_changes.iter().any(|key| self.differs(key, new, old))
            || new.replace_with.iter().chain([&new.deleted_with]).any(is_replaced)
    }

    /// Whether an input has changed, or for `*` any of them.
    fn differs(&self, key: &str, new: &Resource, old: &Resource) -> bool {
        let behavior = self.behavior();
        let differs = |key: &str| behavior.input_differs(key, new, old);
        if key == "*" { new.inputs.keys().chain(old.inputs.keys()).any(|key| differs(key)) } else { differs(key) }
    }

    /// Stores the result of a step that succeeded.
    pub(crate) fn complete(&mut self, mut resource: Resource, op: Op) -> Settled {
        providers::conceal_outputs(&mut resource);
        let (urn, id, outputs) = (resource.urn.clone(), resource.id.clone(), resource.outputs.clone());
        self.record.steps.push(Step { urn: urn.clone(), op });
        self.charge(capacity::of_resource(&resource));
        self.ledger.store(resource, op);
        Settled { urn, id, outputs, ..Settled::default() }
    }

    pub(crate) fn settle(&mut self, mut settled: Settled, answer: Answer) {
        // The engine checks what a target needs, but under `--exclude` it finds out only as it saves the state.
        if !self.setup.excludes.is_empty()
            && !self.setup.is_preview()
            && let Some(stored) = self.ledger.settled(&settled.urn)
            && let Some(missing) = self.ledger.need_that_is(Standing::Elided, stored)
        {
            let problem = format!("snapshot integrity failure: {} refers to missing resource {missing}", stored.urn);
            return self.give_up(&settled.urn, problem);
        }
        if !self.ledger.entries.get(&settled.urn).is_some_and(|entry| entry.custom) {
            if !self.ledger.settled(&settled.urn).is_some_and(|stored| stored.remote) {
                settled.outputs.clear();
            }
        } else if settled.id.is_empty() {
            self.ledger.mark_unresolved(&settled.urn);
        }
        answer(self, Ok(settled));
    }
}

fn ignore_changes(new: &mut Properties, old: &Properties, keys: &[String]) {
    for key in keys {
        match old.get(key) {
            _ if key == "*" => new.clone_from(old),
            Some(value) => drop(new.insert(key.clone(), value.clone())),
            None => drop(new.remove(key)),
        }
    }
}
