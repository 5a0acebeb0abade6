//! Finds out which resources a preview would update.
//!
//! A provider that has no previews leaves out every output that it would compute, so an output that is missing after an
//! update is unknown. An output that is missing from an unchanged resource is absent, and calling it unknown would show
//! changes that never come. The engine's reply does not say which it is. So in a preview the run gives each custom
//! resource a hook of its own, which the engine calls before an update. The guest never sees that hook.

use bytes::Bytes;
use prost::Message;
use wardian_proto::register_resource_request::ResourceHooksBinding;
use wardian_proto::{Callback, RegisterResourceHookRequest, Request, ResourceHookRequest};

use crate::entity::Resource;
use crate::features::Feature;
use crate::run::Run;

/// What follows the run's prefix in the hook's token, which is its name too.
const SUFFIX: &str = ".wardian-update";

impl Run {
    /// The request that registers the hook, unless the run has it already or cannot use it.
    pub(crate) fn update_hook_request(&self) -> Option<Request> {
        if !self.watches_updates() || self.features.has_update_hook || !self.features.has(Feature::ResourceHooks) {
            return None;
        }
        let target = self.settings.callback_target.clone();
        Some(Request::Hook(RegisterResourceHookRequest {
            name: self.update_hook_name(),
            callback: Some(Callback { target, token: self.update_hook_name(), accepts_byte_string: true }),
            on_dry_run: true,
            ignore_errors: false,
        }))
    }

    pub(crate) fn bind_update_hook(&self, hooks: &mut Option<ResourceHooksBinding>) {
        if self.features.has_update_hook {
            hooks.get_or_insert_default().before_update.push(self.update_hook_name());
        }
    }

    /// Answers the engine's call if it is to the hook, and says whether it was.
    pub(crate) fn serve_update_hook(&mut self, token: &str, request: &Bytes) -> bool {
        if token.strip_prefix(&self.settings.callback_prefix) != Some(SUFFIX) {
            return false;
        }
        if let Ok(request) = ResourceHookRequest::decode(request.clone())
            && let Some(&id) = self.entities.by_urn.get(&request.urn)
            && let Some(resource) = self.entities[id].resource_mut()
        {
            resource.is_updated = true;
        }
        true
    }

    /// Whether the engine may have left out some of a resource's outputs, because it only previewed an update.
    pub(crate) fn may_lack_outputs(&self, resource: &Resource) -> bool {
        resource.is_updated || (self.watches_updates() && !self.features.has_update_hook)
    }

    /// An interpreter runs one of Pulumi's SDKs, which reads the engine's replies by its own rules.
    fn watches_updates(&self) -> bool {
        self.settings.preview && self.settings.watches_updates && self.settings.interpreter.is_empty()
    }

    fn update_hook_name(&self) -> String {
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
