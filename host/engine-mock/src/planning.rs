//! Chooses the step for a registered resource.

use wardian_proto::Alias;

use crate::deletion::Phase;
use crate::providers::{self, ProviderInstance};
use crate::registration::{Goal, RegisterResult, Respond};
use crate::resource_table::{Inherited, Registration, SlotStatus, StepStatus};
use crate::steps::ActiveStep;
use crate::{Mock, Op, Operation, Properties, Resource, Step, capacity, urn};

enum StepPlan {
    /// The resource depends on a resource that failed.
    Skip,
    /// The resource does not exist, and this deployment may not create it.
    SkipCreate,
    Keep,
    /// The resource exists in this slot, and this deployment may not change it.
    Untargeted(usize),
    Change(Op, ProviderInstance),
}

impl Mock {
    pub(crate) fn plan(&mut self, goal: Goal, inherited: Inherited, respond: Respond) {
        if !matches!(self.phase, Phase::Registering) {
            return;
        }
        let Goal { mut resource, aliases, delete_before_replace, injected_error } = goal;
        let planned = self
            .add_registration(&resource, &aliases, inherited)
            .and_then(|old| Ok((old, self.choose(&mut resource, old)?)));
        let (old, plan) = match planned {
            Ok(planned) => planned,
            Err(problem) => return self.give_up(&resource.urn, problem),
        };
        match plan {
            StepPlan::Change(op, provider) => {
                let step = ActiveStep { op, resource, old, provider, injected_error, errors: Vec::new(), respond };
                self.start_step(step, delete_before_replace);
            }
            _ if let Some(error) = injected_error => self.fail_step(resource, error.to_owned(), respond),
            StepPlan::Skip => {
                self.resources.registration_mut(&resource.urn).status = StepStatus::Failed;
                // The program gets the outputs that a preview would have given.
                let old = old.map(|old| self.resources.at(old));
                let outputs = match self.provider_instance(&resource.provider) {
                    Ok(provider) => provider
                        .builtin_outputs(&resource, old)
                        .unwrap_or_else(|| self.behavior().preview_outputs(self, &resource)),
                    Err(_) => Properties::new(),
                };
                let outcome = RegisterResult { urn: resource.urn, outputs, unknown: true, ..RegisterResult::default() };
                self.deliver_result(outcome, respond);
            }
            StepPlan::SkipCreate => {
                self.resources.registration_mut(&resource.urn).status = StepStatus::CreateSkipped;
                self.deployment.steps.push(Step { urn: resource.urn.clone(), op: Op::Same });
                let outputs = old.map(|old| self.resources.at(old).outputs.clone()).unwrap_or_default();
                let outcome = RegisterResult { urn: resource.urn, outputs, unknown: true, ..RegisterResult::default() };
                self.deliver_result(outcome, respond);
            }
            StepPlan::Keep => {
                if let Some(old) = old.map(|old| self.resources.at(old)) {
                    resource.id = old.id.clone();
                    resource.outputs = old.outputs.clone();
                }
                let outcome = self.complete(resource, Op::Same);
                self.deliver_result(outcome, respond);
            }
            StepPlan::Untargeted(old) => {
                let resource = Resource { urn: resource.urn, name: resource.name, ..self.resources.at(old).clone() };
                let outcome = self.complete(resource, Op::Same);
                self.deliver_result(outcome, respond);
            }
        }
    }

    /// Enters a resource in the table, and finds the slot of its old record.
    pub(crate) fn add_registration(
        &mut self,
        new: &Resource,
        aliases: &[Alias],
        inherited: Inherited,
    ) -> Result<Option<usize>, String> {
        let resources = &mut self.resources;
        if !new.parent.is_empty() && !resources.registrations.contains_key(&new.parent) {
            return Err(format!("could not find parent resource {}", new.parent));
        }
        if resources.registrations.contains_key(&new.urn) {
            return Err(format!("Duplicate resource URN '{}'; try giving it a unique name", new.urn));
        }
        let old = resources.old_slot(&new.urn).or_else(|| {
            let aliases = urn::aliases(&self.setup, new, aliases, |urn| resources.former_urn(urn));
            aliases.iter().find_map(|alias| resources.old_slot(alias))
        });
        if let Some(old) = old.map(|old| &mut resources.slots[old]) {
            if old.status != SlotStatus::ToDelete || old.resource.replaced {
                return Err(format!("Duplicate resource alias '{}' applied to '{}'", old.resource.urn, new.urn));
            }
            old.status = SlotStatus::Live;
            if old.resource.urn != new.urn {
                self.deployment.renamed.insert(new.urn.clone(), old.resource.urn.clone());
            }
        }
        let registration =
            Registration { custom: new.custom, parent: new.parent.clone(), inherited, old, ..Registration::default() };
        resources.registrations.insert(new.urn.clone(), registration);
        Ok(old)
    }

    /// Chooses the step, and leaves the inputs that it will have in `new`. An error stops the deployment.
    fn choose(&mut self, new: &mut Resource, mut old: Option<usize>) -> Result<StepPlan, String> {
        let managed = new.custom && !new.is_provider();
        if self.setup.operation == Operation::Destroy {
            if self.resources.dependency_with_status(StepStatus::CreateSkipped, new).is_some()
                || managed && old.is_none()
            {
                return Ok(StepPlan::SkipCreate);
            }
            if managed && let Some(old) = old {
                new.inputs = self.resources.at(old).inputs.clone();
                return Ok(StepPlan::Keep);
            }
        }
        if self.resources.dependency_with_status(StepStatus::Failed, new).is_some() {
            return Ok(StepPlan::Skip);
        }
        if !new.is_provider() && !new.is_root() && !self.setup.includes(&new.urn) {
            return Ok(old.map_or(StepPlan::SkipCreate, StepPlan::Untargeted));
        }
        if !self.setup.targets.is_empty()
            && let Some(missing) = self.resources.dependency_with_status(StepStatus::CreateSkipped, new)
        {
            let advice = "which was not specified in --target list";
            self.refuse_unless_preview(&new.urn, format!("Resource '{}' depends on '{missing}' {advice}.", new.urn))?;
        }

        let provider = self.provider_instance(&new.provider)?;
        if let Some(old) = old {
            ignore_changes(&mut new.inputs, &self.resources.at(old).inputs, &new.ignore_changes);
        }
        providers::check(new, self.setup.is_preview())?;
        old = old.filter(|&old| !self.resources.at(old).external);
        let op = match old.map(|old| self.resources.at(old)) {
            None if managed && !new.import_id.is_empty() => Op::Import,
            None if self.resources.registrations[&new.urn].old.is_some() => Op::Replace,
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
            Some(_) => return Ok(StepPlan::Keep),
        };
        Ok(StepPlan::Change(op, provider))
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
        let is_replaced = |urn: &String| {
            self.resources.registrations.get(urn).is_some_and(|registration| registration.op == Some(Op::Replace))
        };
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

    /// Whether an input has changed, or for `*` whether any input has.
    fn differs(&self, key: &str, new: &Resource, old: &Resource) -> bool {
        let behavior = self.behavior();
        let differs = |key: &str| behavior.input_differs(key, new, old);
        if key == "*" { new.inputs.keys().chain(old.inputs.keys()).any(|key| differs(key)) } else { differs(key) }
    }

    /// Stores the result of a step that succeeded.
    pub(crate) fn complete(&mut self, mut resource: Resource, op: Op) -> RegisterResult {
        providers::mark_secret_outputs(&mut resource);
        let urn = resource.urn.clone();
        let id = resource.id.clone();
        let outputs = resource.outputs.clone();
        self.deployment.steps.push(Step { urn: urn.clone(), op });
        self.charge(capacity::of_resource(&resource));
        self.resources.store(resource, op);
        RegisterResult { urn, id, outputs, ..RegisterResult::default() }
    }

    /// Gives a registration or a read its result.
    pub(crate) fn deliver_result(&mut self, mut outcome: RegisterResult, respond: Respond) {
        // The engine checks what a target needs, but under `--exclude` it finds out only as it saves the state.
        if !self.setup.excludes.is_empty()
            && !self.setup.is_preview()
            && let Some(stored) = self.resources.new_record(&outcome.urn)
            && let Some(missing) = self.resources.dependency_with_status(StepStatus::CreateSkipped, stored)
        {
            let problem = format!("snapshot integrity failure: {} refers to missing resource {missing}", stored.urn);
            return self.give_up(&outcome.urn, problem);
        }
        if !self.resources.registrations.get(&outcome.urn).is_some_and(|registration| registration.custom) {
            if !self.resources.new_record(&outcome.urn).is_some_and(|stored| stored.remote) {
                outcome.outputs.clear();
            }
        } else if outcome.id.is_empty() {
            self.resources.mark_unresolved(&outcome.urn);
        }
        respond(self, Ok(outcome));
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
