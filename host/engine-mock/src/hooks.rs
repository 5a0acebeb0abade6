//! Resource hooks and error hooks.

use std::collections::VecDeque;

use wardian_proto::{
    CallError, Callback, ErrorHookRequest, ErrorHookResponse, LogSeverity, RegisterErrorHookRequest,
    RegisterResourceHookRequest, Reply, ResourceHookRequest, ResourceHookResponse, ResourceOptions, Response,
};

use crate::mock::{Continuation, refusal};
use crate::properties::Accepts;
use crate::{Mock, Op, Resource};

#[derive(Clone)]
pub(crate) struct Hook {
    callback: Callback,
    on_error: bool,
    on_dry_run: bool,
    ignore_errors: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum HookPoint {
    BeforeCreate,
    AfterCreate,
    BeforeUpdate,
    AfterUpdate,
    BeforeDelete,
    AfterDelete,
}

impl HookPoint {
    pub(crate) fn before(op: Op) -> Option<Self> {
        match op {
            Op::Create | Op::Replace => Some(Self::BeforeCreate),
            Op::Update => Some(Self::BeforeUpdate),
            _ => None,
        }
    }

    pub(crate) fn after(op: Op) -> Option<Self> {
        match op {
            Op::Create | Op::Replace => Some(Self::AfterCreate),
            Op::Update => Some(Self::AfterUpdate),
            _ => None,
        }
    }
}

/// The resource that a hook is about: its new record, the slot of its old record, or both.
#[derive(Clone, Copy)]
pub(crate) struct HookSubject<'a> {
    pub new: Option<&'a Resource>,
    pub old: Option<usize>,
}

/// A hook that is about to be called, or the reason why it cannot be called.
pub(crate) struct HookCall<R> {
    /// How errors name the hook.
    label: String,
    call: Result<(Hook, R), String>,
}

impl Mock {
    pub(crate) fn register_hook(&mut self, request: RegisterResourceHookRequest) -> Reply {
        let RegisterResourceHookRequest { name, callback, on_dry_run, ignore_errors } = request;
        self.add_hook(name, Hook { callback: callback.unwrap_or_default(), on_error: false, on_dry_run, ignore_errors })
    }

    pub(crate) fn register_error_hook(&mut self, request: RegisterErrorHookRequest) -> Reply {
        let callback = request.callback.unwrap_or_default();
        self.add_hook(request.name, Hook { callback, on_error: true, on_dry_run: true, ignore_errors: false })
    }

    fn add_hook(&mut self, name: String, hook: Hook) -> Reply {
        if name.is_empty() {
            return Err(refusal("resource hook name cannot be empty"));
        }
        if self.hooks.contains_key(&name) {
            return Err(refusal(format!("resource hook already registered for name {name:?}")));
        }
        self.hooks.insert(name, hook);
        Ok(Response::Done)
    }

    pub(crate) fn hooks_for(
        &self,
        point: Option<HookPoint>,
        subject: HookSubject,
    ) -> VecDeque<HookCall<ResourceHookRequest>> {
        let Some(point) = point else { return VecDeque::new() };
        let Some(resource) = subject.new.or(subject.old.map(|old| self.resources.at(old))) else {
            return VecDeque::new();
        };
        let bound = &resource.hooks;
        let (names, side) = match point {
            HookPoint::BeforeCreate => (&bound.before_create, "before"),
            HookPoint::AfterCreate => (&bound.after_create, "after"),
            HookPoint::BeforeUpdate => (&bound.before_update, "before"),
            HookPoint::AfterUpdate => (&bound.after_update, "after"),
            HookPoint::BeforeDelete => (&bound.before_delete, "before"),
            HookPoint::AfterDelete => (&bound.after_delete, "after"),
        };
        let calls = names.iter().map(|name| HookCall {
            label: format!("{side} hook {name:?}"),
            call: self.prepare_hook(name, false, subject, side == "after"),
        });
        let runs = |hook_call: &HookCall<_>| match &hook_call.call {
            Ok((hook, _)) => hook.on_dry_run || !self.setup.is_preview(),
            Err(_) => true,
        };
        calls.filter(runs).collect()
    }

    pub(crate) fn error_hooks_for(
        &self,
        subject: HookSubject,
        errors: &[String],
    ) -> VecDeque<HookCall<ErrorHookRequest>> {
        let names = subject.new.iter().flat_map(|resource| &resource.hooks.on_error);
        let request = |common: ResourceHookRequest| ErrorHookRequest {
            urn: common.urn,
            id: if subject.old.is_some() { common.id } else { String::new() },
            name: common.name,
            r#type: common.r#type,
            new_inputs: common.new_inputs,
            old_inputs: common.old_inputs,
            old_outputs: common.old_outputs,
            failed_operation: if subject.old.is_some() { "update" } else { "create" }.to_owned(),
            errors: errors.to_vec(),
            old_options: common.old_options,
            new_options: common.new_options,
        };
        let calls = names.map(|name| HookCall {
            label: format!("error hook {name:?}"),
            call: self.prepare_hook(name, true, subject, false).map(|(hook, common)| (hook, request(common))),
        });
        calls.collect()
    }

    fn prepare_hook(
        &self,
        name: &str,
        on_error: bool,
        subject: HookSubject,
        after: bool,
    ) -> Result<(Hook, ResourceHookRequest), String> {
        let hook = self.hooks.get(name).filter(|hook| hook.on_error == on_error);
        let hook = hook.ok_or_else(|| format!("hook {name:?} was not registered"))?;
        let new = subject.new;
        let old = subject.old.map(|old| self.resources.at(old));
        let encode = |properties: Option<&crate::Properties>| {
            let accepts = Accepts::callback(hook.callback.accepts_byte_string);
            let encoded = properties.map(|properties| self.encode(properties.clone(), accepts)).transpose();
            encoded.map_err(|error: CallError| error.to_string())
        };
        let text = |field: fn(&Resource) -> &String| new.or(old).map(field).cloned().unwrap_or_default();
        let request = ResourceHookRequest {
            urn: text(|resource| &resource.urn),
            id: text(|resource| &resource.id),
            name: text(|resource| &resource.name),
            r#type: text(|resource| &resource.kind),
            new_inputs: encode(new.map(|new| &new.inputs))?,
            old_inputs: encode(old.map(|old| &old.inputs))?,
            new_outputs: if after { encode(new.map(|new| &new.outputs))? } else { None },
            old_outputs: encode(old.map(|old| &old.outputs))?,
            new_options: new.map(options),
            old_options: old.map(options),
        };
        Ok((hook.clone(), request))
    }

    /// Calls hooks in turn, until one fails whose errors are not ignored.
    pub(crate) fn run_hooks(
        &mut self,
        mut hooks: VecDeque<HookCall<ResourceHookRequest>>,
        then: Continuation<Result<(), String>>,
    ) {
        let Some(HookCall { label, call }) = hooks.pop_front() else { return then(self, Ok(())) };
        let (hook, request) = match call {
            Ok(call) => call,
            Err(problem) => return then(self, Err(problem)),
        };
        let urn = request.urn.clone();
        self.call_back(&hook.callback, &request, move |mock, result: Result<ResourceHookResponse, String>| {
            let error = result.map_or_else(|error| error, |response| response.error);
            if !error.is_empty() {
                let problem = format!("{label} failed: {error}");
                if !hook.ignore_errors {
                    return then(mock, Err(problem));
                }
                mock.log(LogSeverity::Warning, &urn, problem);
            }
            mock.run_hooks(hooks, then);
        });
    }

    /// Calls every error hook, and says whether any asked for a retry.
    pub(crate) fn run_error_hooks(
        &mut self,
        mut hooks: VecDeque<HookCall<ErrorHookRequest>>,
        retry: bool,
        then: Continuation<Result<bool, String>>,
    ) {
        let Some(HookCall { label, call }) = hooks.pop_front() else { return then(self, Ok(retry)) };
        let (hook, request) = match call {
            Ok(call) => call,
            Err(problem) => return then(self, Err(problem)),
        };
        self.call_back(&hook.callback, &request, move |mock, result: Result<ErrorHookResponse, String>| match result {
            Ok(response) if response.error.is_empty() => mock.run_error_hooks(hooks, retry || response.retry, then),
            Ok(ErrorHookResponse { error, .. }) | Err(error) => then(mock, Err(format!("{label} failed: {error}"))),
        });
    }
}

fn options(resource: &Resource) -> ResourceOptions {
    ResourceOptions {
        depends_on: resource.dependencies.clone(),
        protect: Some(resource.protect),
        ignore_changes: resource.ignore_changes.clone(),
        replace_on_changes: resource.replace_on_changes.clone(),
        provider: resource.provider.clone(),
        retain_on_delete: Some(resource.retain_on_delete),
        deleted_with: resource.deleted_with.clone(),
        additional_secret_outputs: resource.additional_secret_outputs.clone(),
        hooks: Some(resource.hooks.clone()),
        import: resource.import_id.clone(),
        replace_with: resource.replace_with.clone(),
        parent: resource.parent.clone(),
        ..ResourceOptions::default()
    }
}
