//! Links a component, or explains why it does not fit the world `program`.

use wasmtime::component::{Component, Linker};

use crate::Defect;
use crate::bindings::RuntimePre;
use crate::state::HostState;

/// The version of the WIT package `wardian:pulumi` that this host implements.
pub const CONTRACT_VERSION: &str = "0.1.1";

const PACKAGE: &str = "wardian:pulumi/";
const INTERPRETER: &str = "wardian:pulumi/interpreter";
const REACTOR: &str = "wardian:pulumi/reactor";

/// How many of a foreign component's exports an error names.
const MAX_EXPORTS_NAMED: usize = 3;

pub(crate) fn link(linker: &Linker<HostState>, component: &Component) -> Result<RuntimePre<HostState>, Defect> {
    linker.instantiate_pre(component).and_then(RuntimePre::new).map_err(|error| explain(component, &error))
}

/// Whether the component interprets a program, so that its own frames say nothing of that program.
pub(crate) fn is_interpreter(component: &Component) -> bool {
    let world = component.component_type();
    world.imports(component.engine()).any(|(name, _)| name.split('@').next() == Some(INTERPRETER))
}

fn explain(component: &Component, error: &wasmtime::Error) -> Defect {
    let engine = component.engine();
    let world = component.component_type();
    let exports: Vec<_> = world.exports(engine).map(|(name, _)| name).collect();
    let imports: Vec<_> = world.imports(engine).map(|(name, _)| name).collect();

    if !exports.iter().any(|name| name.split('@').next() == Some(REACTOR)) {
        let named: Vec<_> = exports.iter().take(MAX_EXPORTS_NAMED).map(|name| format!("`{name}`")).collect();
        return Defect::OtherWorld { exports: if named.is_empty() { "nothing".into() } else { named.join(", ") } };
    }

    let message = error.to_string();
    let unlinked = imports.iter().find(|name| message.contains(&format!("`{name}`")));
    if let Some(name) = unlinked.filter(|name| !name.starts_with(PACKAGE)) {
        return Defect::Import((*name).to_owned());
    }

    let host_version = version_numbers(CONTRACT_VERSION);
    let contract_names = exports.iter().chain(&imports).filter(|name| name.starts_with(PACKAGE));
    for (_, version) in contract_names.filter_map(|name| name.split_once('@')) {
        let guest_version = version_numbers(version);
        if guest_version > host_version {
            return Defect::Newer(version.to_owned());
        }
        // An earlier version of the same series lacks only additions.
        if !guest_version.starts_with(&host_version[..2]) {
            return Defect::Older(version.to_owned());
        }
    }
    Defect::Mismatch(format!("{error:#}"))
}

fn version_numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).take(3).map(|part| part.parse().unwrap_or(0)).collect()
}
