//! Checks the engine's own messages with the authorizer, whichever interface the guest made them through.

use std::collections::HashSet;

use prost::Message;
use wardian_grants::{Authorizer, Denial, Grant, Permission};
use wardian_proto::{
    Request, StateMigrationResponse, Struct, TransformInvokeRequest, TransformInvokeResponse, TransformRequest,
    TransformResourceOptions, TransformResponse, UrnTable, WireValue,
};
use wardian_value::{Urn, Value, View};

use crate::failure::Rejection;
use crate::permissions::{BUILT_IN, Permissions, Route, route_of};
use crate::run::Run;

/// The input of a dynamic resource that holds its provider's code.
const DYNAMIC_CODE: &str = "__provider";

/// What a callback's answer can change.
pub(crate) enum Changeable {
    Nothing,
    Resource(Box<TransformRequest>),
    Invoke(Box<TransformInvokeRequest>),
    State,
}

impl Run {
    /// Checks a request that is about to be sent. `inputs` is the map of properties or arguments that it carries.
    pub(crate) fn authorize(&self, request: &Request, inputs: View) -> Result<(), Rejection> {
        let mut needed = Permissions::default();
        match request {
            Request::Register(register) => {
                let has_provider = register.custom || register.remote;
                needed.add_resource(&register.r#type, has_provider, inputs, route_of!(register));
                if !register.state_migrations.is_empty() {
                    needed.add_named(Grant::Migrations, &register.r#type);
                }
                for variable in register.env_var_mappings.keys() {
                    needed.add_named(Grant::ProviderEnv, variable);
                }
                for provider in register.providers.values() {
                    needed.add_provider_reference(provider);
                }
                add_trigger(&mut needed, register.replacement_trigger.as_ref())?;
            }
            Request::Read(read) => needed.add_resource(&read.r#type, true, inputs, route_of!(read)),
            Request::Exists(exists) => needed.add_resource(&exists.r#type, true, inputs, route_of!(exists)),
            Request::Invoke(invoke) => needed.add_function(&invoke.tok, inputs, route_of!(invoke)),
            Request::Call(call) => needed.add_function(&call.tok, inputs, route_of!(call)),
            Request::Package(package) => needed.add_package(package),
            Request::Outputs(_) => needed.add_assets(inputs),
            Request::DeploymentInfo
            | Request::SupportsFeature(_)
            | Request::StackTransform(_)
            | Request::InvokeTransform(_)
            | Request::Hook(_)
            | Request::ErrorHook(_)
            | Request::Shutdown
            | Request::Log(_)
            | Request::RequireVersion(_) => {}
        }
        self.check_permissions(needed, &HashSet::new())
    }

    /// Checks one output by itself, so that a denial points at the line that exports it.
    pub(crate) fn authorize_export(&self, value: View) -> Result<(), Rejection> {
        self.authorize(&Request::Outputs(Default::default()), value)
    }

    /// Checks what a callback's encoded answer adds. What the engine gave a transform is not checked, since it may come
    /// from a remote component and not from this guest.
    pub(crate) fn authorize_answer(&self, given: &Changeable, answer: &[u8]) -> Result<(), Rejection> {
        let mut before = Permissions::default();
        let mut after = Permissions::default();
        let mut has_new_code = false;
        match given {
            Changeable::Nothing => {}
            Changeable::Resource(given) => {
                let answer = TransformResponse::decode(answer)?;
                let old_inputs = decode(given.properties.as_ref())?;
                let new_inputs = decode(answer.properties.as_ref().or(given.properties.as_ref()))?;
                let new_options = answer.options.as_ref().or(given.options.as_ref());
                add_transformed(&mut before, &given.r#type, old_inputs.view(), given.options.as_ref())?;
                add_transformed(&mut after, &given.r#type, new_inputs.view(), new_options)?;
                has_new_code = changes_dynamic_code(old_inputs.view(), new_inputs.view());
            }
            Changeable::Invoke(given) => {
                let answer = TransformInvokeResponse::decode(answer)?;
                let new_arguments = answer.args.as_ref().or(given.args.as_ref());
                let new_options = answer.options.as_ref().or(given.options.as_ref());
                let sides = [
                    (&mut before, given.args.as_ref(), given.options.as_ref()),
                    (&mut after, new_arguments, new_options),
                ];
                for (needed, arguments, options) in sides {
                    let route = options.map(|options| Route {
                        version: &options.version,
                        download_url: &options.plugin_download_url,
                        package_ref: "",
                        provider: &options.provider,
                    });
                    needed.add_function(&given.token, decode(arguments)?.view(), route.unwrap_or_default());
                }
            }
            Changeable::State => after.add_state(&StateMigrationResponse::decode(answer)?.new_state),
        }
        let exempt = before.0.into_iter().filter(|permission| may_hand_back(permission, has_new_code));
        self.check_permissions(after, &exempt.collect())
    }

    /// Checks each permission once, apart from those in `given` and the assets that came with the assignment. Returns
    /// the first denial.
    fn check_permissions(&self, needed: Permissions, given: &HashSet<Permission>) -> Result<(), Rejection> {
        let mut seen = HashSet::new();
        let mut outcome = Ok(());
        for permission in &needed.0 {
            let is_exempt = given.contains(permission) || self.assignment.assets.contains(permission);
            if !is_exempt && seen.insert(permission) {
                // Go on after a denial, so that an authorizer that records its checks learns all that is needed.
                let checked = self.authorizer.check(permission);
                outcome = outcome.and(checked);
            }
        }
        Ok(outcome?)
    }
}

/// Checks what a policy's remediation adds to a resource's inputs, except for assets, which the policy's run has
/// checked.
pub fn authorize_remediation(
    authorizer: &dyn Authorizer,
    type_token: &str,
    before: View,
    after: View,
) -> Result<(), Denial> {
    let given: HashSet<_> = named_permissions(type_token, before).collect();
    let has_new_code = changes_dynamic_code(before, after);
    for permission in named_permissions(type_token, after) {
        if !given.contains(&permission) || !may_hand_back(&permission, has_new_code) {
            authorizer.check(&permission)?;
        }
    }
    Ok(())
}

/// Checks a resource in a state that is to be imported. The engine starts whatever provider it finds there.
pub fn authorize_stored(authorizer: &dyn Authorizer, type_token: &str, inputs: View) -> Result<(), Denial> {
    if !type_token.starts_with(Urn::PROVIDER_PREFIX) {
        return authorizer.check(&Permission::Named(Grant::Resources, type_token.into()));
    }
    let built_in_provider = Permission::Named(Grant::Providers, BUILT_IN.into());
    for permission in named_permissions(type_token, inputs) {
        if permission != built_in_provider {
            authorizer.check(&permission)?;
        }
    }
    Ok(())
}

/// Whether a permission goes unchecked when what the engine gave needed it too.
fn may_hand_back(permission: &Permission, has_new_code: bool) -> bool {
    match permission {
        // It names only a key, whose value may have been changed.
        Permission::Named(Grant::ProviderConfig, _) => false,
        Permission::Named(Grant::DynamicProviders, _) => !has_new_code,
        _ => true,
    }
}

fn changes_dynamic_code(before: View, after: View) -> bool {
    let [old, new] = [before, after].map(|inputs| inputs.get(DYNAMIC_CODE).map(View::unmarked));
    old != new
}

fn add_transformed(
    needed: &mut Permissions,
    type_token: &str,
    inputs: View,
    options: Option<&TransformResourceOptions>,
) -> Result<(), Rejection> {
    let unset = TransformResourceOptions::default();
    let options = options.unwrap_or(&unset);
    let route = Route {
        version: &options.version,
        download_url: &options.plugin_download_url,
        package_ref: "",
        provider: &options.provider,
    };
    needed.add_resource(type_token, true, inputs, route);
    for provider in options.providers.values() {
        needed.add_provider_reference(provider);
    }
    add_trigger(needed, options.replacement_trigger.as_ref())
}

fn add_trigger(needed: &mut Permissions, trigger: Option<&WireValue>) -> Result<(), Rejection> {
    if let Some(trigger) = trigger {
        needed.add_assets(trigger.decode(&mut UrnTable::default())?.view());
    }
    Ok(())
}

fn decode(properties: Option<&Struct>) -> Result<Value, Rejection> {
    Ok(properties.cloned().unwrap_or_default().decode(&mut UrnTable::default())?)
}

/// The permissions for a resource with no options, apart from those for its assets.
fn named_permissions(type_token: &str, inputs: View) -> impl Iterator<Item = Permission> {
    let mut needed = Permissions::default();
    needed.add_resource(type_token, true, inputs, Route::default());
    needed.0.into_iter().filter(|permission| matches!(permission, Permission::Named(..)))
}
