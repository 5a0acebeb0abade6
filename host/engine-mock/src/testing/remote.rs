//! What a provider does when it is asked to construct a component.

use std::collections::BTreeMap;

use wardian_proto::{CallError, TransformResourceOptions};
use wardian_value::{Identity, Reference};

use crate::mock::refusal;
use crate::registration::{PendingResource, RegisterResult, Respond};
use crate::{Mock, Properties};

const REMOTE: &str = "test:index:Remote";

impl Mock {
    /// Registers the component as its provider would, so its transforms run a second time.
    pub(super) fn construct(&mut self, mut pending: PendingResource, respond: Respond) {
        let configured = match self.provider_instance(&pending.options.provider) {
            Ok(provider) => provider.configured,
            Err(problem) => return respond(self, Err(refusal(problem))),
        };
        if let Some(error) = pending.injected_error {
            return self.abort_construct(refusal(error), respond);
        }
        let options = TransformResourceOptions {
            depends_on: pending.dependencies.clone(),
            providers: pending.options.providers,
            protect: pending.options.protect,
            retain_on_delete: pending.options.retain_on_delete,
            aliases: pending.options.aliases,
            ..TransformResourceOptions::default()
        };
        let mut inputs = pending.inputs;
        let mut dependencies = pending.property_dependencies;
        let name = pending.name.clone();
        let has_child = pending.kind == REMOTE;
        pending = PendingResource {
            remote: false,
            options,
            inputs: Properties::new(),
            property_dependencies: BTreeMap::new(),
            ..pending
        };

        let registered = move |mock: &mut Mock, result: Result<RegisterResult, CallError>| match result {
            Err(error) => mock.abort_construct(error, respond),
            Ok(RegisterResult { urn, .. }) if !configured => {
                respond(mock, Ok(RegisterResult { urn, ..RegisterResult::default() }))
            }
            Ok(RegisterResult { urn, .. }) if has_child => {
                inputs.retain(|key, _| key == "value");
                dependencies.retain(|key, _| key == "value");
                mock.add_child(urn, &name, inputs, dependencies, respond);
            }
            Ok(RegisterResult { urn, .. }) => {
                let built = RegisterResult {
                    urn,
                    outputs: inputs,
                    output_dependencies: dependencies,
                    ..RegisterResult::default()
                };
                mock.finish_construct(built, respond);
            }
        };
        self.register(pending, Box::new(registered));
    }

    fn add_child(
        &mut self,
        urn: String,
        name: &str,
        inputs: Properties,
        property_dependencies: BTreeMap<String, Vec<String>>,
        respond: Respond,
    ) {
        let dependencies: Vec<String> = property_dependencies.values().flatten().cloned().collect();
        let child = PendingResource {
            kind: "test:index:Echo".to_owned(),
            name: format!("{name}-child"),
            parent: urn.clone(),
            custom: true,
            remote: false,
            package: String::new(),
            inputs,
            options: TransformResourceOptions { depends_on: dependencies.clone(), ..Default::default() },
            dependencies,
            property_dependencies,
            own_transforms: Vec::new(),
            injected_error: None,
        };
        let registered = move |mock: &mut Mock, result: Result<RegisterResult, CallError>| {
            let mut child = match result {
                Ok(child) => child,
                Err(error) => return mock.abort_construct(error, respond),
            };
            let mut built = RegisterResult { urn, ..RegisterResult::default() };
            if let Some((key, value)) = child.outputs.remove_entry("value") {
                built.output_dependencies.insert(key.clone(), vec![child.urn.clone()]);
                built.outputs.insert(key, value);
            }
            let id = if child.id.is_empty() { Identity::Unknown } else { Identity::Known(child.id) };
            let reference = Reference { urn: child.urn, id, package_version: String::new() };
            built.output_dependencies.insert("child".to_owned(), Vec::new());
            built.outputs.insert("child".to_owned(), reference.into());
            mock.finish_construct(built, respond);
        };
        self.register(child, Box::new(registered));
    }

    fn finish_construct(&mut self, built: RegisterResult, respond: Respond) {
        self.take_outputs(built.urn.clone(), built.outputs.clone(), move |mock| respond(mock, Ok(built)));
    }

    /// A failed `Construct` stops the deployment even under continue-on-error, and its caller does not get the reason.
    fn abort_construct(&mut self, error: CallError, respond: Respond) {
        self.give_up("", error.to_string());
        respond(self, Err(refusal("resource monitor shut down")));
    }
}
