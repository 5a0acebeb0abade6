//! Carries out a create, an update or a replacement, with its hooks and retries, and takes a component's outputs.

use wardian_proto::{LogSeverity, RegisterResourceOutputsRequest, Response, Result as Verdict};

use crate::deletion::Phase;
use crate::hooks::{Moment, Subject};
use crate::ledger::Standing;
use crate::mock::Lock;
use crate::providers::{self, Instance};
use crate::registration::{Answer, Settled, check_urns};
use crate::{EngineError, ErrorCause, Mock, Op, Properties, Resource, capacity, properties};

/// How often the engine tries a step, however long its error hooks ask for more.
const MOST_ATTEMPTS: usize = 100;

/// A step under way.
pub(crate) struct Change {
    pub op: Op,
    pub resource: Resource,
    pub old: Option<usize>,
    pub provider: Instance,
    pub injected_error: Option<&'static str>,
    /// Why each attempt so far has failed, the latest first.
    pub errors: Vec<String>,
    pub answer: Answer,
}

impl Change {
    /// The slot of the resource that is changed in place. To its hooks and its provider a replacement is a create.
    pub(crate) fn updated(&self) -> Option<usize> {
        self.old.filter(|_| self.op == Op::Update)
    }

    fn subject(&self) -> Subject<'_> {
        Subject { new: Some(&self.resource), old: self.updated() }
    }
}

impl Mock {
    pub(crate) fn start_change(&mut self, mut change: Change, delete_before_replace: bool) {
        self.steps_under_way += 1;
        if let Some(old) = change.updated() {
            change.resource.id = self.ledger.at(old).id.clone();
        }
        match change.old.filter(|_| change.op == Op::Replace && delete_before_replace) {
            Some(old) => self.delete(old, true, Box::new(|mock, result| mock.before_change(change, result))),
            None => self.before_change(change, Ok(())),
        }
    }

    fn before_change(&mut self, change: Change, cleared: Result<(), ErrorCause>) {
        if let Err(cause) = cleared {
            let error = EngineError { urn: change.resource.urn.clone(), cause };
            return self.end_change(change, Err(error.to_string()));
        }
        let hooks = self.hooks_for(Moment::before(change.op), change.subject());
        self.run_hooks(
            hooks,
            Box::new(|mock, result| match result {
                Ok(()) => mock.attempt(change),
                Err(problem) => mock.end_change(change, Err(problem)),
            }),
        );
    }

    fn attempt(&mut self, mut change: Change) {
        let Err(problem) = self.ask_provider(&mut change) else {
            // A component's after-hooks wait for its outputs.
            let moment = Moment::after(change.op).filter(|_| change.resource.custom);
            providers::conceal_outputs(&mut change.resource);
            let hooks = self.hooks_for(moment, change.subject());
            let then = |mock: &mut Mock, result: Result<(), String>| {
                if let Err(problem) = result {
                    mock.step_error(&change.resource.urn, problem);
                }
                mock.end_change(change, Ok(()));
            };
            return self.run_hooks(hooks, Box::new(then));
        };

        change.errors.insert(0, problem.clone());
        if change.errors.len() >= MOST_ATTEMPTS || change.op == Op::Import {
            return self.end_change(change, Err(problem));
        }
        let hooks = self.error_hooks_for(change.subject(), &change.errors);
        let then = |mock: &mut Mock, retry: Result<bool, String>| match retry {
            Ok(true) => {
                let count = change.errors.len();
                let warning = format!("retrying due to on-error hook request ({count}/{MOST_ATTEMPTS})");
                mock.log(LogSeverity::Warning, &change.resource.urn, warning);
                mock.attempt(change);
            }
            Ok(false) => mock.end_change(change, Err(problem)),
            Err(problem) => mock.end_change(change, Err(problem)),
        };
        self.run_error_hooks(hooks, false, Box::new(then));
    }

    /// Fills in the resource's ID and outputs. A failure that has come part of the way does that too.
    fn ask_provider(&self, change: &mut Change) -> Result<(), String> {
        match change.injected_error {
            Some(error) => Err(error.to_owned()),
            None => self.behavior().write(self, change),
        }
    }

    fn end_change(&mut self, change: Change, result: Result<(), String>) {
        let Change { op, resource, answer, .. } = change;
        match result {
            Ok(()) => {
                let created = op != Op::Update && !self.setup.is_preview();
                let took = if created { self.behavior().creation_time(&resource) } else { Default::default() };
                let settled = Settled { took, ..self.complete(resource, op) };
                self.settle(settled, answer);
            }
            Err(problem) => {
                if resource.incomplete {
                    self.ledger.store(resource.clone(), op);
                }
                self.fail_step(resource, problem, answer);
            }
        }
        self.steps_under_way -= 1;
        self.start_deleting_if_due();
    }

    pub(crate) fn fail_step(&mut self, resource: Resource, problem: String, answer: Answer) {
        self.step_error(&resource.urn, problem);
        self.ledger.entry(&resource.urn).standing = Standing::Failed;
        if self.setup.continue_on_error {
            let Resource { urn, id, outputs, .. } = resource;
            self.settle(Settled { urn, id, outputs, verdict: Verdict::Fail, ..Settled::default() }, answer);
        }
    }

    pub(crate) fn serve_outputs(&mut self, ticket: u64, request: RegisterResourceOutputsRequest) {
        match check_urns([&request.urn], "resource").and_then(|()| self.decode(request.outputs.as_ref())) {
            Ok(outputs) => self.take_outputs(request.urn, outputs, move |mock| mock.reply(ticket, Ok(Response::Done))),
            Err(error) => self.reply(ticket, Err(error)),
        }
    }

    pub(crate) fn take_outputs(
        &mut self,
        urn: String,
        outputs: Properties,
        then: impl FnOnce(&mut Mock) + Send + 'static,
    ) {
        let outputs = properties::without_dependencies(outputs);
        self.charge(capacity::of_properties(&outputs));
        self.with_lock(Lock::MainLoop, move |mock| {
            if !matches!(mock.phase, Phase::Registering) {
                return;
            }
            let entry = mock.ledger.entries.get_mut(&urn).filter(|entry| !entry.has_outputs);
            let (slot, entry) = match entry.map(|entry| (entry.new, entry)) {
                Some((_, entry)) if entry.standing != Standing::Sound => return then(mock),
                Some((Some(slot), entry)) => (slot, entry),
                _ => {
                    return mock
                        .give_up(&urn, format!("cannot complete a resource '{urn}' whose registration isn't pending"));
                }
            };
            let resource = &mut mock.ledger.slots[slot].resource;
            if resource.is_root() {
                mock.stack_outputs = Some((urn, outputs));
                return then(mock);
            }
            entry.has_outputs = true;
            resource.outputs = outputs;

            let moment = entry.op.filter(|_| !entry.custom).and_then(Moment::after);
            let old = entry.old.filter(|_| entry.op == Some(Op::Update));
            let hooks = mock.hooks_for(moment, Subject { new: Some(mock.ledger.at(slot)), old });
            if hooks.is_empty() {
                return then(mock);
            }
            mock.hold(Lock::MainLoop);
            let finish = move |mock: &mut Mock, result: Result<(), String>| {
                if let Err(problem) = result {
                    mock.step_error(&urn, problem);
                }
                then(mock);
                mock.later(|mock| mock.release(Lock::MainLoop));
            };
            mock.run_hooks(hooks, Box::new(finish));
        });
    }

    /// The root's outputs wait for the end, because after a failure they are merged over the old ones.
    pub(crate) fn apply_stack_outputs(&mut self) {
        let Some((urn, outputs)) = self.stack_outputs.take() else { return };
        if let Some(slot) = self.ledger.entry(&urn).new {
            let stored = &mut self.ledger.slots[slot].resource.outputs;
            if !self.record.failed {
                stored.clear();
            }
            stored.extend(outputs);
        }
    }
}
