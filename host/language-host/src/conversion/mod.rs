//! `GenerateProject` and `GenerateProgram`: from PCL to Rust, for `pulumi convert` and `pulumi import`.
//!
//! What cannot be converted fails the call. As a diagnostic it would be lost, since `pulumi import` prints none, and
//! `pulumi convert` asks the user to report one as a bug in Pulumi.

mod loader;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;
use wardian_project::{Project, Scaffold};
use wardian_proto::{GeneratePackageRequest, GenerateProgramRequest, GenerateProjectRequest};
use wardian_rust_convert::{Converted, Diagnostic, Loader as _, Source, UsedPackage};

use self::loader::{Loader, pcl_files};
use crate::packages::{self, CORE_SDK, SCHEMAS, blocking};

type Converter = fn(&[Source], &mut dyn wardian_rust_convert::Loader) -> Result<Converted, Vec<Diagnostic>>;

/// Writes the project with every crate that it needs, and returns the warnings.
pub(crate) async fn project(request: GenerateProjectRequest) -> Result<Vec<String>, String> {
    let GenerateProjectRequest { source_directory, target_directory, project, loader_target, local_dependencies } =
        request;
    let own_sdk = local_dependencies.get(CORE_SDK).map(Path::new);
    let mut scaffold = Scaffold::new(Path::new(&target_directory), &project, own_sdk).map_err(text)?;
    let loader = Loader::for_folder(loader_target.clone(), pcl_folder(&source_directory, scaffold.main())?);
    let (converted, mut loader, mut warnings) = convert(wardian_rust_convert::project, loader).await?;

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
            wardian_project::write_crate(&root.join(SCHEMAS), [(Path::new(&file), schema.as_bytes())]).map_err(text)?;
        }
        let directory = root.join("sdks").join(package.folder());
        let generation = GeneratePackageRequest {
            directory: directory.to_string_lossy().into_owned(),
            schema,
            loader_target: loader_target.clone(),
            local_dependencies: local_dependencies.clone(),
            local: true,
            ..GeneratePackageRequest::default()
        };
        warnings.extend(packages::generate(generation).await?);
        directories.push(directory);
    }
    for directory in directories {
        let project = Project::open(root, scaffold.main(), &serde_json::Map::new()).map_err(text)?;
        warnings.extend(packages::add_siblings(&project, &directory, &loader_target).await?);
    }
    Ok(warnings)
}

/// The code by its files' names, and the warnings.
pub(crate) async fn program(
    request: GenerateProgramRequest,
) -> Result<(BTreeMap<String, Vec<u8>>, Vec<String>), String> {
    let loader = Loader::for_texts(request.loader_target, request.source);
    let (converted, _, warnings) = convert(wardian_rust_convert::program, loader).await?;
    Ok((converted.files.into_iter().map(|(name, code)| (name, code.into_bytes())).collect(), warnings))
}

async fn convert(converter: Converter, mut loader: Loader) -> Result<(Converted, Loader, Vec<String>), String> {
    blocking(move || {
        let sources = loader.folder("")?;
        let converted = converter(&sources, &mut loader).map_err(|errors| loader.describe(&errors))?;
        let warnings = converted.warnings.iter().map(ToString::to_string).collect();
        Ok((converted, loader, warnings))
    })
    .await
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
