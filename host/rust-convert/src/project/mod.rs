//! `GenerateProject` and `GenerateProgram`: from PCL to Rust, for `pulumi convert` and `pulumi import`.
//!
//! Code that cannot be converted fails the call, and is not returned as a diagnostic: `pulumi import` prints no
//! diagnostics, and `pulumi convert` asks the user to report them as a bug in Pulumi. Every function here blocks.

mod loader;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use wardian_project::Project;
use wardian_proto::{GeneratePackageRequest, GenerateProgramRequest, GenerateProjectRequest};
use wardian_rust_cargo::{CargoProject, Scaffold, write_crate};
use wardian_rust_codegen::Package;
use wardian_rust_codegen::project::{CORE_SDK, SCHEMAS, SchemaLoader, add_siblings, generate};

use self::loader::{ProgramLoader, pcl_files};
use crate::{Converted, Diagnostic, Loader, Source, UsedPackage};

type Converter = fn(&[Source], &mut dyn Loader) -> Result<Converted, Vec<Diagnostic>>;

/// Writes the project with every crate that it needs, and returns the warnings.
pub fn generate_project(
    request: GenerateProjectRequest,
    schema_loader: &dyn SchemaLoader,
) -> Result<Vec<String>, String> {
    let GenerateProjectRequest { source_directory, target_directory, project, local_dependencies, .. } = request;
    let own_sdk = local_dependencies.get(CORE_SDK).map(Path::new);
    let mut scaffold =
        Scaffold::new(Path::new(&target_directory), &project, own_sdk).map_err(|error| error.to_string())?;
    let mut loader = ProgramLoader::for_folder(schema_loader, pcl_folder(&source_directory, scaffold.main())?);
    let (converted, mut warnings) = convert(crate::project, &mut loader)?;

    let is_local = |used: &UsedPackage| local_dependencies.contains_key(used.package.name());
    let to_generate: Vec<_> = converted.packages.iter().filter(|used| !is_local(used)).collect();
    scaffold.grant_commands(&converted.commands);
    for used in &to_generate {
        list_package(&mut scaffold, used);
    }
    let dependencies = converted.dependencies(|package| match local_dependencies.get(package.name()) {
        Some(path) => path.clone(),
        None => scaffold.dependency_path(crate_folder(package)),
    });

    let root = scaffold.root_directory();
    refuse_schema_clashes(root, &to_generate, &loader.schemas)?;
    scaffold.write(&converted.files, &dependencies).map_err(|error| error.to_string())?;

    for used in &to_generate {
        let schema = loader.schemas.remove(used.package.name()).unwrap_or_default();
        if needs_saved_schema(used) {
            save_schema(root, &used.package, &schema)?;
        }
        let request = GeneratePackageRequest {
            directory: root.join(crate_folder(&used.package)).to_string_lossy().into_owned(),
            schema,
            local_dependencies: local_dependencies.clone(),
            local: true,
            ..GeneratePackageRequest::default()
        };
        warnings.extend(generate(request, schema_loader)?);
    }
    for used in &to_generate {
        warnings.extend(add_referenced_crates(&scaffold, &used.package, schema_loader)?);
    }
    Ok(warnings)
}

/// The folder of a package's generated crate, from the project's root.
fn crate_folder(package: &Package) -> PathBuf {
    Path::new("sdks").join(package.folder())
}

/// Lists a package in `Pulumi.yaml`, so that `pulumi install` can generate its crate again.
fn list_package(scaffold: &mut Scaffold, used: &UsedPackage) {
    if needs_saved_schema(used) {
        return;
    }
    let name = used.package.name();
    let Some(version) = used.package.version() else { return };
    let specification = match &used.request.download_url {
        Some(url) => json!({"source": name, "version": version, "pluginDownloadURL": url}),
        None => json!(format!("{name}@{version}")),
    };
    scaffold.list_package(name, specification);
}

/// A parameterized package cannot be listed in `Pulumi.yaml`: `packages` takes the plugin's arguments, and those cannot
/// be recovered from the parameters that the plugin made of them. The project keeps the package's schema instead.
fn needs_saved_schema(used: &UsedPackage) -> bool {
    used.request.parameterization.is_some()
}

fn schema_file_name(package: &Package) -> String {
    format!("{}.json", package.folder())
}

/// Fails if saving a schema would overwrite a different one. `schemas` has the new texts by their packages' names.
fn refuse_schema_clashes(
    root: &Path,
    packages: &[&UsedPackage],
    schemas: &BTreeMap<String, String>,
) -> Result<(), String> {
    for used in packages.iter().filter(|used| needs_saved_schema(used)) {
        let file = root.join(SCHEMAS).join(schema_file_name(&used.package));
        if file.exists() && fs::read_to_string(&file).ok().as_ref() != schemas.get(used.package.name()) {
            return Err(format!("{} has another schema; choose another folder, or move it away", file.display()));
        }
    }
    Ok(())
}

fn save_schema(root: &Path, package: &Package, schema: &str) -> Result<(), String> {
    let name = schema_file_name(package);
    write_crate(&root.join(SCHEMAS), [(Path::new(&name), schema.as_bytes())]).map_err(|error| error.to_string())?;
    Ok(())
}

/// Generates the absent crates that a package's crate refers to, and returns the warnings.
fn add_referenced_crates(
    scaffold: &Scaffold,
    package: &Package,
    schema_loader: &dyn SchemaLoader,
) -> Result<Vec<String>, String> {
    let root = scaffold.root_directory();
    let project = Project::open(root, scaffold.main(), &serde_json::Map::new()).map_err(|error| error.to_string())?;
    add_siblings(CargoProject(&project), &root.join(crate_folder(package)), schema_loader)
}

/// The result of `GenerateProgram`.
pub struct GeneratedProgram {
    /// The code, by its files' names.
    pub files: BTreeMap<String, Vec<u8>>,
    pub warnings: Vec<String>,
}

/// Converts a program into code to paste, and writes nothing.
pub fn generate_program(
    request: GenerateProgramRequest,
    schema_loader: &dyn SchemaLoader,
) -> Result<GeneratedProgram, String> {
    let mut loader = ProgramLoader::for_texts(schema_loader, request.source);
    let (converted, warnings) = convert(crate::program, &mut loader)?;
    let files = converted.files.into_iter().map(|(name, code)| (name, code.into_bytes())).collect();
    Ok(GeneratedProgram { files, warnings })
}

/// Returns the converted program and the warnings.
fn convert(converter: Converter, loader: &mut ProgramLoader) -> Result<(Converted, Vec<String>), String> {
    let sources = loader.folder("")?;
    let converted = converter(&sources, loader).map_err(|errors| loader.describe(&errors))?;
    let warnings = converted.warnings.iter().map(ToString::to_string).collect();
    Ok((converted, warnings))
}

/// The folder that holds the PCL. As `source`, the conformance runner passes the program's folder, and the CLI passes
/// the project's root.
fn pcl_folder(source: &str, main: &Path) -> Result<PathBuf, String> {
    let folders = [PathBuf::from(source), Path::new(source).join(main)];
    let found = folders.into_iter().find(|folder| pcl_files(folder).is_ok_and(|files| !files.is_empty()));
    found.ok_or_else(|| format!("{source} holds no `.pp` file; name the program's language with `--from`"))
}
