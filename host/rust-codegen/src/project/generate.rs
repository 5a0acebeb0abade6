//! From a schema to a crate on disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;
use wardian_proto::GeneratePackageRequest;

use super::CORE_SDK;
use super::kept_schema::KeptSchema;
use super::on_demand;
use super::schemas::{self, SchemaDependencies, SchemaLoader, SchemaSource};
use crate::naming::is_small;
use crate::schema::read_json;
use crate::{Layout, Package};

/// The file in which a crate lists the crates that it expects beside it. It maps each folder to a [`SchemaSource`].
const REFERENCES: &str = "wardian-references.json";

/// The SDK's own folder in `sdks`.
const SDK_FOLDER: &str = "wardian";

/// Writes the crate, and returns the warnings. If the schema is at fault, nothing is written.
///
/// A large package's crate in a project is written on demand. Any other crate is whole.
pub fn generate(request: GeneratePackageRequest, loader: &dyn SchemaLoader) -> Result<Vec<String>, String> {
    let GeneratePackageRequest { directory, schema, extra_files, local_dependencies, local, .. } = request;
    if directory.is_empty() {
        return Err("the Pulumi CLI did not say where to write the crate".into());
    }
    let (package, json) = parse(schema)?;
    let dependencies =
        SchemaDependencies::deserialize(&json).map_err(|error| format!("the schema is malformed: {error}"))?;
    if local && package.folder() == SDK_FOLDER {
        return Err(format!("a package named `{SDK_FOLDER}` would replace the SDK in `sdks`; give it a `namespace`"));
    }

    let mut layout = Layout::default();
    let mut warnings = Vec::new();
    let mut siblings = BTreeMap::new();
    let mut referenced_schemas = BTreeMap::new();
    if let Some(path) = local_dependencies.get(CORE_SDK) {
        layout.sdk_path.clone_from(path);
    }
    for reference in package.references() {
        let source = dependencies.source_of(&reference.name, reference.version.as_deref());
        let (referenced, schema) = match schemas::load(loader, &source).and_then(parse) {
            Ok(parsed) => parsed,
            Err(reason) => {
                warnings.push(format!("cannot load the package `{}`: {reason}", reference.name));
                continue;
            }
        };
        let folder = referenced.folder();
        let name = reference.name.clone();
        if let Some(path) = local_dependencies.get(&name) {
            layout.references.insert(reference.name, (referenced, path.clone()));
        } else if is_folder_name(&folder) {
            layout.references.insert(reference.name, (referenced, format!("../{folder}")));
            siblings.insert(folder, source);
        } else {
            warnings.push(format!("the package `{}` cannot have a folder of its name", reference.name));
            continue;
        }
        referenced_schemas.insert(name, schema);
    }

    let mut other_files = BTreeMap::new();
    if !siblings.is_empty() {
        let listed = serde_json::to_string_pretty(&siblings).map_err(|error| error.to_string())?;
        other_files.insert(REFERENCES.into(), (listed + "\n").into_bytes());
    }
    other_files.extend(extra_files);
    let directory = Path::new(&directory);
    if local && !is_small(&package) {
        let kept = KeptSchema::encode(json, referenced_schemas)?;
        warnings.extend(on_demand::write_new(directory, &package, &layout, kept, other_files)?);
    } else {
        let mut generated = crate::generate(&package, &layout).map_err(|error| error.to_string())?;
        generated.files.extend(other_files);
        write_files(directory, &generated.files)?;
        warnings.extend(generated.warnings);
    }
    Ok(warnings)
}

pub(super) fn write_files(directory: &Path, files: &BTreeMap<String, Vec<u8>>) -> Result<(), String> {
    let files = files.iter().map(|(name, contents)| (Path::new(name), contents.as_slice()));
    wardian_rust_cargo::write_crate(directory, files).map(drop).map_err(|error| error.to_string())
}

/// The crates that the crate in `directory` expects beside it, by their folders' names.
pub(crate) fn siblings(directory: &Path) -> Result<BTreeMap<String, SchemaSource>, String> {
    let path = directory.join(REFERENCES);
    let Ok(listed) = fs::read(&path) else { return Ok(BTreeMap::new()) };
    match serde_json::from_slice::<BTreeMap<String, SchemaSource>>(&listed) {
        Ok(siblings) if siblings.keys().all(|folder| is_folder_name(folder)) => Ok(siblings),
        _ => Err(format!("{} is damaged; delete its folder, and run `pulumi install`", path.display())),
    }
}

fn is_folder_name(name: &str) -> bool {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
    is_plain && name.starts_with(char::is_alphanumeric) && name != SDK_FOLDER
}

fn parse(schema: String) -> Result<(Package, Json), String> {
    let json = read_json(&schema).map_err(|error| error.to_string())?;
    Ok((Package::of_json(&json).map_err(|error| error.to_string())?, json))
}
