//! Carries out a create, an update or a replacement, with its hooks and retries, and takes a component's outputs.

use wardian_proto::{LogSeverity, RegisterResourceOutputsRequest, Response, Result as ResultCode};

use crate::deletion::Phase;
use crate::hooks::{HookPoint, HookSubject};
use crate::mock::Lock;
use crate::providers::{self, ProviderInstance};
use crate::registration::{RegisterResult, Respond, check_urns};
use crate::resource_table::StepStatus;
use crate::{EngineError, ErrorCause, Mock, Op, Properties, Resource, capacity, properties};

/// How many times the engine tries a step, even if its error hooks keep asking for a retry.
const MAX_ATTEMPTS: usize = 100;

/// A step under way.
pub(crate) struct ActiveStep {
    pub op: Op,
    pub resource: Resource,
    pub old: Option<usize>,
    pub provider: ProviderInstance,
    pub injected_error: Option<&'static str>,
    /// Why each attempt so far has failed, the latest first.
    pub errors: Vec<String>,
    pub respond: Respond,
}

impl ActiveStep {
    /// The slot of the resource that is changed in place. To its hooks and its provider a replacement is a create.
    pub(crate) fn updated(&self) -> Option<usize> {
        if self.op == Op::Update { self.old } else { None }
    }

    fn subject(&self) -> HookSubject<'_> {
        HookSubject { new: Some(&self.resource), old: self.updated() }
    }
}

impl Mock {
    pub(crate) fn start_step(&mut self, mut step: ActiveStep, delete_before_replace: bool) {
        self.steps_under_way += 1;
        if let Some(old) = step.updated() {
            step.resource.id = self.resources.at(old).id.clone();
        }
        if step.op == Op::Replace
            && delete_before_replace
            && let Some(old) = step.old
        {
            self.delete(old, true, Box::new(|mock, result| mock.run_before_hooks(step, result)));
        } else {
            self.run_before_hooks(step, Ok(()));
        }
    }

    /// Runs the step's before-hooks. `deletion` is the result of a delete-before-replace, if there was one.
    fn run_before_hooks(&mut self, step: ActiveStep, deletion: Result<(), ErrorCause>) {
        if let Err(cause) = deletion {
            let error = EngineError { urn: step.resource.urn.clone(), cause };
            return self.end_step(step, Err(error.to_string()));
        }
        let hooks = self.hooks_for(HookPoint::before(step.op), step.subject());
        self.run_hooks(
            hooks,
            Box::new(|mock, result| match result {
                Ok(()) => mock.attempt(step),
                Err(problem) => mock.end_step(step, Err(problem)),
            }),
        );
    }

    fn attempt(&mut self, mut step: ActiveStep) {
        let Err(problem) = self.call_provider(&mut step) else {
            // A component's after-hooks wait for its outputs.
            let point = if step.resource.custom { HookPoint::after(step.op) } else { None };
            providers::mark_secret_outputs(&mut step.resource);
            let hooks = self.hooks_for(point, step.subject());
            let then = |mock: &mut Mock, result: Result<(), String>| {
                if let Err(problem) = result {
                    mock.step_error(&step.resource.urn, problem);
                }
                mock.end_step(step, Ok(()));
            };
            return self.run_hooks(hooks, Box::new(then));
        };

        step.errors.insert(0, problem.clone());
        if step.errors.len() >= MAX_ATTEMPTS || step.op == Op::Import {
            return self.end_step(step, Err(problem));
        }
        let hooks = self.error_hooks_for(step.subject(), &step.errors);
        let then = |mock: &mut Mock, retry: Result<bool, String>| match retry {
            Ok(true) => {
                let count = step.errors.len();
                let warning = format!("retrying due to on-error hook request ({count}/{MAX_ATTEMPTS})");
                mock.log(LogSeverity::Warning, &step.resource.urn, warning);
                mock.attempt(step);
            }
            Ok(false) => mock.end_step(step, Err(problem)),
            Err(problem) => mock.end_step(step, Err(problem)),
        };
        self.run_error_hooks(hooks, false, Box::new(then));
    }

    /// Fills in the resource's ID and outputs. A partial failure fills them in too.
    fn call_provider(&self, step: &mut ActiveStep) -> Result<(), String> {
        match step.injected_error {
            Some(error) => Err(error.to_owned()),
            None => self.behavior().write(self, step),
        }
    }

    fn end_step(&mut self, step: ActiveStep, result: Result<(), String>) {
        let ActiveStep { op, resource, respond, .. } = step;
        match result {
            Ok(()) => {
                let created = op != Op::Update && !self.setup.is_preview();
                let duration = if created { self.behavior().creation_time(&resource) } else { Default::default() };
                let outcome = RegisterResult { duration, ..self.complete(resource, op) };
                self.deliver_result(outcome, respond);
            }
            Err(problem) => {
                if resource.incomplete {
                    self.resources.store(resource.clone(), op);
                }
                self.fail_step(resource, problem, respond);
            }
        }
        self.steps_under_way -= 1;
        self.start_deleting_if_due();
    }

    pub(crate) fn fail_step(&mut self, resource: Resource, problem: String, respond: Respond) {
        self.step_error(&resource.urn, problem);
        self.resources.registration_mut(&resource.urn).status = StepStatus::Failed;
        if self.setup.continue_on_error {
            let Resource { urn, id, outputs, .. } = resource;
            self.deliver_result(
                RegisterResult { urn, id, outputs, code: ResultCode::Fail, ..RegisterResult::default() },
                respond,
            );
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
            let (slot, registration) =
                match mock.resources.registrations.get_mut(&urn).filter(|registration| !registration.has_outputs) {
                    Some(registration) if registration.status != StepStatus::Ok => return then(mock),
                    Some(registration) if let Some(slot) = registration.new => (slot, registration),
                    _ => {
                        let problem = format!("cannot complete a resource '{urn}' whose registration isn't pending");
                        return mock.give_up(&urn, problem);
                    }
                };
            let resource = &mut mock.resources.slots[slot].resource;
            if resource.is_root() {
                mock.stack_outputs = Some((urn, outputs));
                return then(mock);
            }
            registration.has_outputs = true;
            resource.outputs = outputs;

            let point = if registration.custom { None } else { registration.op.and_then(HookPoint::after) };
            let old = if registration.op == Some(Op::Update) { registration.old } else { None };
            let hooks = mock.hooks_for(point, HookSubject { new: Some(mock.resources.at(slot)), old });
            if hooks.is_empty() {
                return then(mock);
            }
            mock.acquire(Lock::MainLoop);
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
        if let Some(slot) = self.resources.registration_mut(&urn).new {
            let stored = &mut self.resources.slots[slot].resource.outputs;
            if !self.deployment.failed {
                stored.clear();
            }
            stored.extend(outputs);
        }
    }
}
