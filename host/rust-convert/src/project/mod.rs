//! `GenerateProject` and `GenerateProgram`: from PCL to Rust, for `pulumi convert` and `pulumi import`.
//!
//! What cannot be converted fails the call. As a diagnostic it would be lost, since `pulumi import` prints none, and
//! `pulumi convert` asks the user to report one as a bug in Pulumi. Every function here blocks.

mod loader;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;
use wardian_project::Project;
use wardian_proto::{GeneratePackageRequest, GenerateProgramRequest, GenerateProjectRequest};
use wardian_rust_cargo::{CargoProject, Scaffold, write_crate};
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
    let mut scaffold = Scaffold::new(Path::new(&target_directory), &project, own_sdk).map_err(text)?;
    let mut loader = ProgramLoader::for_folder(schema_loader, pcl_folder(&source_directory, scaffold.main())?);
    let (converted, mut warnings) = convert(crate::project, &mut loader)?;

    scaffold.grant_commands(&converted.commands);
    let absent =
        Vec::from_iter(converted.packages.iter().filter(|it| !local_dependencies.contains_key(it.package.name())));
    absent.iter().for_each(|used| list(&mut scaffold, used));
    let dependencies = converted.dependencies(|package| match local_dependencies.get(package.name()) {
        Some(path) => path.clone(),
        None => scaffold.dependency_path(Path::new("sdks").join(package.folder())),
    });
    for used in absent.iter().filter(|it| it.request.parameterization.is_some()) {
        let file = scaffold.root_directory().join(SCHEMAS).join(format!("{}.json", used.package.folder()));
        if file.exists() && std::fs::read_to_string(&file).ok().as_ref() != loader.schemas.get(used.package.name()) {
            return Err(format!("{} has another schema; choose another folder, or move it away", file.display()));
        }
    }
    scaffold.write(&converted.files, &dependencies).map_err(text)?;

    let root = scaffold.root_directory();
    let mut directories = Vec::new();
    for UsedPackage { request, package, .. } in absent {
        let schema = loader.schemas.remove(package.name()).unwrap_or_default();
        // `packages` takes a plugin's arguments, and those cannot be had from the parameters that it made of them.
        if request.parameterization.is_some() {
            let file = format!("{}.json", package.folder());
            write_crate(&root.join(SCHEMAS), [(Path::new(&file), schema.as_bytes())]).map_err(text)?;
        }
        let directory = root.join("sdks").join(package.folder());
        let generation = GeneratePackageRequest {
            directory: directory.to_string_lossy().into_owned(),
            schema,
            local_dependencies: local_dependencies.clone(),
            local: true,
            ..GeneratePackageRequest::default()
        };
        warnings.extend(generate(generation, schema_loader)?);
        directories.push(directory);
    }
    for directory in directories {
        let project = Project::open(root, scaffold.main(), &serde_json::Map::new()).map_err(text)?;
        warnings.extend(add_siblings(CargoProject(&project), &directory, schema_loader)?);
    }
    Ok(warnings)
}

/// The answer to `GenerateProgram`.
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

/// The conformance runner names the program's folder, and the CLI the project's root.
fn pcl_folder(source: &str, main: &Path) -> Result<PathBuf, String> {
    let folders = [PathBuf::from(source), Path::new(source).join(main)];
    let found = folders.into_iter().find(|folder| pcl_files(folder).is_ok_and(|files| !files.is_empty()));
    found.ok_or_else(|| format!("{source} holds no `.pp` file; name the program's language with `--from`"))
}

/// Lets `pulumi install` write a package's crate again.
fn list(scaffold: &mut Scaffold, UsedPackage { request, package, .. }: &UsedPackage) {
    let (name, None, Some(version)) = (package.name(), &request.parameterization, package.version()) else { return };
    let specification = match &request.download_url {
        Some(url) => json!({"source": name, "version": version, "pluginDownloadURL": url}),
        None => json!(format!("{name}@{version}")),
    };
    scaffold.list_package(name, specification);
}

fn text(error: impl ToString) -> String {
    error.to_string()
}
