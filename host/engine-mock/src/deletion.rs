//! The delete phase, which starts on the shutdown signal or on the program's success, and on nothing else.

use std::collections::HashSet;

use crate::hooks::{Moment, Subject};
use crate::ledger::{Fate, Standing};
use crate::mock::{Lock, Then};
use crate::{ErrorCause, Mock, Op, Operation, Step};

pub(crate) enum Phase {
    Registering,
    /// No more resources are taken. Deletion waits for the steps under way.
    Committed,
    Deleting,
    Over,
}

struct Sweep {
    /// The slots to delete, the first one last.
    queue: Vec<usize>,
    /// The URNs that something which has to stay still needs.
    spared: HashSet<String>,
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
        self.record.delete_phase_ran = true;

        let ledger = &self.ledger;
        let absent = |target: &&String| !ledger.entries.contains_key(*target) && ledger.old(target).is_none();
        if let Some(target) = self.setup.targets.iter().filter(|target| !target.contains('*')).find(absent) {
            self.error("", format!("Target '{target}' could not be found in the stack."));
        }

        let ledger = &self.ledger;
        let failed = ledger.entries.values().filter(|entry| entry.standing == Standing::Failed);
        let spared = failed.filter_map(|entry| entry.old).flat_map(|old| ledger.at(old).needs()).map(str::to_owned);
        let doomed = |&slot: &usize| match ledger.slots[slot].fate {
            Fate::Unclaimed => true,
            Fate::Kept => self.setup.operation == Operation::Destroy,
            Fate::Gone => false,
        };
        self.sweep(Sweep { queue: ledger.order().filter(doomed).collect(), spared: spared.collect() });
    }

    fn sweep(&mut self, mut sweep: Sweep) {
        while let Some(slot) = sweep.queue.pop().filter(|_| matches!(self.phase, Phase::Deleting)) {
            let resource = self.ledger.at(slot);
            let untargeted = !self.setup.includes(&resource.urn);
            if untargeted && !self.ledger.entries.contains_key(&resource.urn) {
                self.record.steps.push(Step { urn: resource.urn.clone(), op: Op::Same });
            }
            if untargeted || sweep.spared.contains(&resource.urn) {
                sweep.spared.extend(resource.needs().map(str::to_owned));
                continue;
            }
            let replaced = resource.replaced;
            let then = move |mock: &mut Mock, result: Result<(), ErrorCause>| {
                let resource = mock.ledger.at(slot);
                let (urn, protected) = (resource.urn.clone(), resource.protect);
                match result {
                    Ok(()) => mock.record.steps.extend((!replaced).then_some(Step { urn, op: Op::Delete })),
                    Err(problem) => {
                        sweep.spared.extend(resource.needs().map(str::to_owned));
                        // Protection never stops the other deletions.
                        if protected { mock.error(&urn, problem) } else { mock.step_error(&urn, problem) }
                    }
                }
                mock.later(|mock| mock.sweep(sweep));
            };
            return self.delete(slot, replaced, Box::new(then));
        }
        self.phase = Phase::Over;
        if !self.gave_up() {
            self.answer_shutdown();
        }
    }

    /// Deletes one resource, with its hooks.
    pub(crate) fn delete(&mut self, slot: usize, replacing: bool, then: Then<Result<(), ErrorCause>>) {
        let subject = Subject { new: None, old: Some(slot) };
        let cleared = move |mock: &mut Mock, result: Result<(), String>| {
            let resource = mock.ledger.at(slot);
            let urn = resource.urn.clone();
            if let Err(problem) = result {
                return then(mock, Err(problem.into()));
            }
            if resource.protect && !replacing {
                return then(mock, Err(ErrorCause::Protected));
            }
            mock.ledger.slots[slot].fate = Fate::Gone;
            let deleted = move |mock: &mut Mock, result: Result<(), String>| {
                if let Err(problem) = result {
                    mock.step_error(&urn, problem);
                }
                then(mock, Ok(()));
            };
            mock.run_hooks(mock.hooks_for(Some(Moment::AfterDelete), subject), Box::new(deleted));
        };
        self.run_hooks(self.hooks_for(Some(Moment::BeforeDelete), subject), Box::new(cleared));
    }
}
