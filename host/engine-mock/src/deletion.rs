//! The delete phase, which starts on the shutdown signal or on the program's success, and on nothing else.

use std::collections::HashSet;

use crate::hooks::{HookPoint, HookSubject};
use crate::mock::{Continuation, Lock};
use crate::resource_table::{SlotStatus, StepStatus};
use crate::{ErrorCause, Mock, Op, Operation, Resource, Step};

pub(crate) enum Phase {
    Registering,
    /// No more resources are taken. Deletion waits for the steps under way.
    Committed,
    Deleting,
    Finished,
}

struct PendingDeletions {
    /// The slots to delete, in reverse order.
    queue: Vec<usize>,
    /// The URNs that must not be deleted, because a resource that stays depends on them.
    still_needed: HashSet<String>,
}

impl Mock {
    pub(crate) fn commit(&mut self) {
        self.with_lock(Lock::MainLoop, |mock| {
            if matches!(mock.phase, Phase::Registering) {
                mock.phase = Phase::Committed;
                mock.start_deleting_if_due();
            }
        });
    }

    pub(crate) fn start_deleting_if_due(&mut self) {
        if !matches!(self.phase, Phase::Committed) || self.steps_under_way > 0 {
            return;
        }
        self.phase = Phase::Deleting;
        self.deployment.delete_phase_ran = true;

        let resources = &self.resources;
        let is_absent =
            |target: &&String| !resources.registrations.contains_key(*target) && resources.old_slot(target).is_none();
        if let Some(target) = self.setup.targets.iter().filter(|target| !target.contains('*')).find(is_absent) {
            self.error("", format!("Target '{target}' could not be found in the stack."));
        }

        let resources = &self.resources;
        let failed = resources.registrations.values().filter(|registration| registration.status == StepStatus::Failed);
        let failed_records = failed.filter_map(|registration| registration.old).map(|old| resources.at(old));
        let still_needed = failed_records.flat_map(Resource::all_dependencies).map(str::to_owned);
        let is_to_delete = |&slot: &usize| match resources.slots[slot].status {
            SlotStatus::ToDelete => true,
            SlotStatus::Live => self.setup.operation == Operation::Destroy,
            SlotStatus::Removed => false,
        };
        self.delete_next(PendingDeletions {
            queue: resources.order().filter(is_to_delete).collect(),
            still_needed: still_needed.collect(),
        });
    }

    fn delete_next(&mut self, mut deletions: PendingDeletions) {
        while let Some(slot) = deletions.queue.pop()
            && matches!(self.phase, Phase::Deleting)
        {
            let resource = self.resources.at(slot);
            let untargeted = !self.setup.includes(&resource.urn);
            if untargeted && !self.resources.registrations.contains_key(&resource.urn) {
                self.deployment.steps.push(Step { urn: resource.urn.clone(), op: Op::Same });
            }
            if untargeted || deletions.still_needed.contains(&resource.urn) {
                deletions.still_needed.extend(resource.all_dependencies().map(str::to_owned));
                continue;
            }
            let replaced = resource.replaced;
            let then = move |mock: &mut Mock, result: Result<(), ErrorCause>| {
                let resource = mock.resources.at(slot);
                let urn = resource.urn.clone();
                let protected = resource.protect;
                match result {
                    Ok(()) if replaced => {}
                    Ok(()) => mock.deployment.steps.push(Step { urn, op: Op::Delete }),
                    Err(problem) => {
                        deletions.still_needed.extend(resource.all_dependencies().map(str::to_owned));
                        // Protection never stops the other deletions.
                        if protected { mock.error(&urn, problem) } else { mock.step_error(&urn, problem) }
                    }
                }
                mock.later(|mock| mock.delete_next(deletions));
            };
            return self.delete(slot, replaced, Box::new(then));
        }
        self.phase = Phase::Finished;
        if !self.gave_up() {
            self.answer_shutdown();
        }
    }

    /// Deletes one resource, with its hooks.
    pub(crate) fn delete(&mut self, slot: usize, replacing: bool, then: Continuation<Result<(), ErrorCause>>) {
        let subject = HookSubject { new: None, old: Some(slot) };
        let remove = move |mock: &mut Mock, result: Result<(), String>| {
            let resource = mock.resources.at(slot);
            let urn = resource.urn.clone();
            if let Err(problem) = result {
                return then(mock, Err(problem.into()));
            }
            if resource.protect && !replacing {
                return then(mock, Err(ErrorCause::Protected));
            }
            mock.resources.slots[slot].status = SlotStatus::Removed;
            let finish = move |mock: &mut Mock, result: Result<(), String>| {
                if let Err(problem) = result {
                    mock.step_error(&urn, problem);
                }
                then(mock, Ok(()));
            };
            mock.run_hooks(mock.hooks_for(Some(HookPoint::AfterDelete), subject), Box::new(finish));
        };
        self.run_hooks(self.hooks_for(Some(HookPoint::BeforeDelete), subject), Box::new(remove));
    }
}
