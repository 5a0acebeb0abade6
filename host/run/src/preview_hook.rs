//! A hook of the run's own, which tells it what a preview's replies leave out. The guest never sees it.
//!
//! For a compiled program it finds the resources that would be updated. A provider that has no previews leaves out
//! every output that it would compute, so an output that is missing after an update is unknown. An output that is
//! missing from an unchanged resource is absent, and calling it unknown would show changes that never come.
//!
//! For an interpreted program it finds out whether the stack would be created. The engine crashes if it is asked for
//! the resources of a stack that has never been deployed.

use bytes::Bytes;
use prost::Message;
use wardian_proto::register_resource_request::ResourceHooksBinding;
use wardian_proto::{Callback, RegisterResourceHookRequest, Request, ResourceHookRequest};

use crate::entity::{Resource, STACK};
use crate::features::Feature;
use crate::run::Run;

/// What follows the run's prefix in the hook's token, which is its name too.
const SUFFIX: &str = ".wardian-update";

impl Run {
    /// The request that registers the hook, unless the run has it already or cannot use it.
    pub(crate) fn preview_hook_request(&self) -> Option<Request> {
        if !self.wants_preview_hook() || self.features.has_preview_hook || !self.features.has(Feature::ResourceHooks) {
            return None;
        }
        let target = self.settings.callback_target.clone();
        Some(Request::Hook(RegisterResourceHookRequest {
            name: self.preview_hook_name(),
            callback: Some(Callback { target, token: self.preview_hook_name(), accepts_byte_string: true }),
            on_dry_run: true,
            ignore_errors: false,
        }))
    }

    pub(crate) fn bind_update_hook(&self, hooks: &mut Option<ResourceHooksBinding>) {
        if self.features.has_preview_hook && self.watches_updates() {
            hooks.get_or_insert_default().before_update.push(self.preview_hook_name());
        }
    }

    pub(crate) fn bind_stack_hook(&self, hooks: &mut Option<ResourceHooksBinding>) {
        if self.watches_stack() {
            hooks.get_or_insert_default().before_create.push(self.preview_hook_name());
        }
    }

    /// Answers the engine's call if it is to the hook, and says whether it was.
    pub(crate) fn serve_preview_hook(&mut self, token: &str, request: &Bytes) -> bool {
        if token.strip_prefix(&self.settings.callback_prefix) != Some(SUFFIX) {
            return false;
        }
        let request = ResourceHookRequest::decode(request.clone()).unwrap_or_default();
        match self.entities.by_urn.get(&request.urn).copied() {
            Some(STACK) => self.features.creates_stack = true,
            Some(id) => {
                if let Some(resource) = self.entities[id].resource_mut() {
                    resource.is_updated = true;
                }
            }
            None => {}
        }
        true
    }

    /// Whether the engine may have left out some of a resource's outputs, because it only previewed an update.
    pub(crate) fn may_lack_outputs(&self, resource: &Resource) -> bool {
        resource.is_updated || (self.watches_updates() && !self.features.has_preview_hook)
    }

    /// Whether the engine is sure to have a stored state for the stack, once it has registered the stack's resource.
    pub(crate) fn has_checkpoint(&self) -> bool {
        if self.wants_preview_hook() {
            return self.watches_stack() && !self.features.creates_stack;
        }
        !self.settings.skips_checkpoints
    }

    fn wants_preview_hook(&self) -> bool {
        self.settings.preview && self.settings.has_real_engine
    }

    /// An interpreter runs one of Pulumi's SDKs, which reads the engine's replies by its own rules.
    fn watches_updates(&self) -> bool {
        self.wants_preview_hook() && self.settings.interpreter.is_empty()
    }

    fn watches_stack(&self) -> bool {
        self.features.has_preview_hook && !self.watches_updates()
    }

    fn preview_hook_name(&self) -> String {
        format!("{}{SUFFIX}", self.settings.callback_prefix)
    }
}

/// Removes the update hook, whichever run bound it, from the options that a guest is about to see.
pub(crate) fn unbind_update_hook(hooks: &mut Option<ResourceHooksBinding>) {
    if let Some(bound) = hooks {
        bound.before_update.retain(|name| !name.ends_with(SUFFIX));
    }
    hooks.take_if(|bound| *bound == ResourceHooksBinding::default());
}
