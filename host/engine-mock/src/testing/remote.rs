//! What a provider does when it is asked to construct a component.

use std::collections::BTreeMap;

use wardian_proto::{CallError, TransformResourceOptions};
use wardian_value::{Identity, Reference};

use crate::mock::refusal;
use crate::registration::{Answer, Draft, Settled};
use crate::{Mock, Properties};

const REMOTE: &str = "test:index:Remote";

impl Mock {
    /// Registers the component as its provider would, so its transforms run a second time.
    pub(super) fn construct(&mut self, mut draft: Draft, answer: Answer) {
        let configured = match self.instance(&draft.options.provider) {
            Ok(provider) => provider.configured,
            Err(problem) => return answer(self, Err(refusal(problem))),
        };
        if let Some(error) = draft.injected_error {
            return self.abort_construct(refusal(error), answer);
        }
        let options = TransformResourceOptions {
            depends_on: draft.dependencies.clone(),
            providers: draft.options.providers,
            protect: draft.options.protect,
            retain_on_delete: draft.options.retain_on_delete,
            aliases: draft.options.aliases,
            ..TransformResourceOptions::default()
        };
        let (mut inputs, mut dependencies) = (draft.inputs, draft.property_dependencies);
        let (name, is_remote) = (draft.name.clone(), draft.kind == REMOTE);
        draft = Draft {
            remote: false,
            options,
            inputs: Properties::new(),
            property_dependencies: BTreeMap::new(),
            ..draft
        };

        let registered = move |mock: &mut Mock, result: Result<Settled, CallError>| match result {
            Err(error) => mock.abort_construct(error, answer),
            Ok(Settled { urn, .. }) if !configured => answer(mock, Ok(Settled { urn, ..Settled::default() })),
            Ok(Settled { urn, .. }) if is_remote => {
                inputs.retain(|key, _| key == "value");
                dependencies.retain(|key, _| key == "value");
                mock.add_child(urn, &name, inputs, dependencies, answer);
            }
            Ok(Settled { urn, .. }) => {
                let built = Settled { urn, outputs: inputs, output_dependencies: dependencies, ..Settled::default() };
                mock.finish_construct(built, answer);
            }
        };
        self.register(draft, Box::new(registered));
    }

    fn add_child(
        &mut self,
        urn: String,
        name: &str,
        inputs: Properties,
        property_dependencies: BTreeMap<String, Vec<String>>,
        answer: Answer,
    ) {
        let dependencies: Vec<String> = property_dependencies.values().flatten().cloned().collect();
        let child = Draft {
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
        let registered = move |mock: &mut Mock, result: Result<Settled, CallError>| {
            let mut child = match result {
                Ok(child) => child,
                Err(error) => return mock.abort_construct(error, answer),
            };
            let mut built = Settled { urn, ..Settled::default() };
            if let Some((key, value)) = child.outputs.remove_entry("value") {
                built.output_dependencies.insert(key.clone(), vec![child.urn.clone()]);
                built.outputs.insert(key, value);
            }
            let id = if child.id.is_empty() { Identity::Unknown } else { Identity::Known(child.id) };
            let reference = Reference { urn: child.urn, id, package_version: String::new() };
            built.output_dependencies.insert("child".to_owned(), Vec::new());
            built.outputs.insert("child".to_owned(), reference.into());
            mock.finish_construct(built, answer);
        };
        self.register(child, Box::new(registered));
    }

    fn finish_construct(&mut self, built: Settled, answer: Answer) {
        self.take_outputs(built.urn.clone(), built.outputs.clone(), move |mock| answer(mock, Ok(built)));
    }

    /// A failed `Construct` stops the deployment even under continue-on-error, and its caller is not told why.
    fn abort_construct(&mut self, error: CallError, answer: Answer) {
        self.give_up("", error.to_string());
        answer(self, Err(refusal("resource monitor shut down")));
    }
}
