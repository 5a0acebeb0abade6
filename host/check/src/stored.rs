//! A stack as `pulumi stack export` writes it.

use std::path::Path;

use serde_json::{Map, Value as Json};
use wardian_checkpoint::{ExportError, ExportedStack, StoredResource};
use wardian_engine_mock::{Properties, Resource, State, provider_urn};
use wardian_project::input_file::{self, InputError};
use wardian_value::{Urn, Value};

use crate::Passphrase;

const HELP: &str = "write one with `pulumi stack export --file FILE`";

#[derive(Clone)]
pub struct StoredStack {
    pub(crate) state: State,
    /// Why its secrets are unknown, if they are.
    pub(crate) undecrypted_reason: Option<&'static str>,
}

impl StoredStack {
    pub fn read(path: &Path, passphrase: &mut Passphrase) -> Result<Self, InputError> {
        let invalid =
            |problem: String| InputError::new(path, format!("it is not an exported stack: {problem}; {HELP}"));
        let export = ExportedStack::parse(&input_file::text(path)?).map_err(|error| match error {
            ExportError::Json(error) => invalid(error.to_string()),
            ExportError::UnknownVersion(version) => {
                InputError::new(path, format!("its version is {version}, and Wardian reads 3 and 4"))
            }
        })?;
        let mut reader = ValueReader { passphrase, salt: export.salt.as_deref(), undecrypted_reason: None };
        let mut state = State::default();
        for StoredResource { urn, type_token, attributes } in export.resources {
            let Some(Urn { name, .. }) = Urn::parse(&urn) else { return Err(invalid(format!("{urn:?} is not a URN"))) };
            let name = name.to_owned();
            // The mock has no default providers, and the program never declares them.
            if is_default_provider(&urn) {
                continue;
            }
            let has_default_provider = is_default_provider(provider_urn(&attributes.provider));
            let provider = if has_default_provider { String::new() } else { attributes.provider };
            let inputs = reader.properties(attributes.inputs);
            // The mock would show the stack's old outputs beside those of a run that failed.
            let outputs = reader.properties(if type_token == Urn::STACK_TYPE { None } else { attributes.outputs });
            let replacement_trigger = match attributes.replacement_trigger {
                Json::Null => None,
                trigger => Some(reader.value(trigger).view().unmarked().to_value()),
            };
            state.resources.push(Resource {
                urn,
                kind: type_token,
                name,
                custom: attributes.custom,
                id: attributes.id,
                parent: attributes.parent,
                provider,
                inputs,
                outputs,
                protect: attributes.protect,
                retain_on_delete: attributes.retain_on_delete,
                external: attributes.external,
                replaced: attributes.delete,
                incomplete: !attributes.init_errors.is_empty(),
                replacement_trigger,
                ..Resource::default()
            });
        }
        Ok(Self { state, undecrypted_reason: reader.undecrypted_reason })
    }

    /// The names of the project and the stack. `None` for a stack that was never deployed, whose export has no URN.
    pub fn names(&self) -> Option<(&str, &str)> {
        let Urn { stack, project, .. } = Urn::parse(&self.state.resources.first()?.urn)?;
        Some((project, stack))
    }
}

struct ValueReader<'a> {
    passphrase: &'a mut Passphrase,
    salt: Option<&'a str>,
    /// Why some secret stayed encrypted.
    undecrypted_reason: Option<&'static str>,
}

impl ValueReader<'_> {
    fn properties(&mut self, map: Option<Map<String, Json>>) -> Properties {
        map.into_iter().flatten().map(|(key, json)| (key, self.value(json))).collect()
    }

    fn value(&mut self, json: Json) -> Value {
        wardian_checkpoint::read_value(json, &mut |ciphertext| {
            self.passphrase.open(self.salt, ciphertext).map_err(|reason| self.undecrypted_reason = Some(reason)).ok()
        })
    }
}

fn is_default_provider(urn: &str) -> bool {
    Urn::parse(urn).is_some_and(|urn| urn.is_default_provider())
}
