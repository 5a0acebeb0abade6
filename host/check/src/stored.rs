//! A stack as `pulumi stack export` writes it.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use wardian_engine_mock::{Properties, Resource, State, provider_urn};
use wardian_value::Urn;
use wardian_value::Value;

use wardian_project::input_file::{self, InputError};

use crate::Passphrase;

/// The newest form of an export that Pulumi writes.
const NEWEST_VERSION: u32 = 4;

const CURE: &str = "write one with `pulumi stack export --file FILE`";

pub struct StoredStack {
    pub(crate) state: State,
    /// Why its secrets are unknown, if they are.
    pub(crate) sealed: Option<&'static str>,
}

#[derive(Deserialize)]
struct Export {
    version: u32,
    deployment: Deployment,
}

#[derive(Deserialize)]
struct Deployment {
    #[serde(default)]
    secrets_providers: Json,
    resources: Option<Vec<Stored>>,
}

#[derive(Deserialize)]
struct Stored {
    urn: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rest {
    custom: bool,
    id: String,
    parent: String,
    provider: String,
    inputs: Option<Map<String, Json>>,
    outputs: Option<Map<String, Json>>,
    protect: bool,
    retain_on_delete: bool,
    external: bool,
    delete: bool,
    init_errors: Vec<String>,
    replacement_trigger: Json,
}

impl StoredStack {
    pub fn read(path: &Path, passphrase: &mut Passphrase) -> Result<Self, InputError> {
        let invalid =
            |problem: String| InputError::new(path, format!("it is not an exported stack: {problem}; {CURE}"));
        let Export { version, deployment } =
            serde_json::from_str(&input_file::text(path)?).map_err(|error| invalid(error.to_string()))?;
        if !(3..=NEWEST_VERSION).contains(&version) {
            return Err(InputError::new(path, format!("its version is {version}, and Wardian reads 3 and 4")));
        }
        let mut reader =
            Reader { passphrase, salt: deployment.secrets_providers["state"]["salt"].as_str(), sealed: None };
        let mut state = State::default();
        for Stored { urn, kind, rest } in deployment.resources.unwrap_or_default() {
            let Some(Urn { name, .. }) = Urn::parse(&urn) else { return Err(invalid(format!("{urn:?} is not a URN"))) };
            let name = name.to_owned();
            // The mock has no default providers, and the program never declares them.
            if is_default_provider(&urn) {
                continue;
            }
            let provider = Some(rest.provider).filter(|it| !is_default_provider(provider_urn(it)));
            // The mock would show the stack's old outputs beside those of a run that failed.
            let outputs = rest.outputs.filter(|_| kind != "pulumi:pulumi:Stack");
            state.resources.push(Resource {
                urn,
                kind,
                name,
                custom: rest.custom,
                id: rest.id,
                parent: rest.parent,
                provider: provider.unwrap_or_default(),
                inputs: reader.properties(rest.inputs.unwrap_or_default()),
                outputs: reader.properties(outputs.unwrap_or_default()),
                protect: rest.protect,
                retain_on_delete: rest.retain_on_delete,
                external: rest.external,
                replaced: rest.delete,
                incomplete: !rest.init_errors.is_empty(),
                replacement_trigger: Some(rest.replacement_trigger)
                    .filter(|trigger| !trigger.is_null())
                    .map(|trigger| reader.value(trigger).view().unmarked().to_value()),
                ..Resource::default()
            });
        }
        Ok(Self { state, sealed: reader.sealed })
    }

    /// The names of its project and its stack. One that was never deployed does not say.
    pub fn names(&self) -> Option<(&str, &str)> {
        let Urn { stack, project, .. } = Urn::parse(&self.state.resources.first()?.urn)?;
        Some((project, stack))
    }
}

struct Reader<'a> {
    passphrase: &'a mut Passphrase,
    salt: Option<&'a str>,
    /// Why some secret stayed encrypted.
    sealed: Option<&'static str>,
}

impl Reader<'_> {
    fn properties(&mut self, map: Map<String, Json>) -> Properties {
        map.into_iter().map(|(key, json)| (key, self.value(json))).collect()
    }

    fn value(&mut self, json: Json) -> Value {
        wardian_checkpoint::read_value(json, &mut |ciphertext| {
            self.passphrase.open(self.salt, ciphertext).map_err(|reason| self.sealed = Some(reason)).ok()
        })
    }
}

fn is_default_provider(urn: &str) -> bool {
    Urn::parse(urn).is_some_and(|Urn { qualified_type, name, .. }| {
        qualified_type.starts_with("pulumi:providers:") && (name == "default" || name.starts_with("default_"))
    })
}
