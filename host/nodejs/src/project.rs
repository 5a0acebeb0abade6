//! A project, seen as an npm package.

use std::collections::BTreeMap;
use std::env::consts;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use serde_json::Value;
use wardian_project::{Evidence, Project, input_file, settings_file};

use crate::NodeError;
use crate::manifest::{MODULES, Manifest, SDK, find_package};
use crate::node_arguments::NodeArguments;
use crate::options::NodeOptions;
use crate::package_manager::PackageManager;

const TYPESCRIPT_EXTENSIONS: [&str; 4] = ["ts", "mts", "cts", "tsx"];
const JAVASCRIPT_EXTENSIONS: [&str; 3] = ["js", "mjs", "cjs"];

/// The loader that Yarn writes in place of `node_modules`.
const PLUG_AND_PLAY_FILES: [&str; 2] = [".pnp.cjs", ".pnp.js"];

pub(crate) struct NodeProject<'a> {
    pub project: &'a Project,
    pub options: NodeOptions,
    /// The nearest manifest at or above the program's folder.
    pub manifest: Manifest,
    /// The root of the workspace that the package is a member of.
    pub workspace_root: Option<PathBuf>,
}

impl<'a> NodeProject<'a> {
    pub fn open(project: &'a Project) -> Result<Self, NodeError> {
        let options = NodeOptions::of(project)?;
        let folder = project.program_directory();
        let path = Manifest::nearest(folder).ok_or_else(|| NodeError::NoManifest(folder.to_owned()))?;
        let manifest = Manifest::read(&path)?;
        let package = manifest.folder();
        let workspace_root = package.ancestors().skip(1).find(|root| has_member(root, package)).map(Path::to_owned);
        Ok(Self { project, options, manifest, workspace_root })
    }

    /// Fails with the first reason why the project cannot be run.
    pub fn examine(project: &'a Project) -> Result<(), NodeError> {
        let node = Self::open(project)?;
        node.settings()?;
        node.require_sdk()
    }

    pub fn package_manager(&self) -> PackageManager {
        self.options
            .package_manager
            .unwrap_or_else(|| PackageManager::of(&self.manifest, self.workspace_root.as_deref()))
    }

    /// Fails with the command to run, unless the program can load `@pulumi/pulumi`.
    pub fn require_sdk(&self) -> Result<(), NodeError> {
        for ancestor in self.project.program_directory().ancestors() {
            let sdk = ancestor.join(MODULES).join(SDK);
            if Manifest::path_in(&sdk).is_some() {
                return Ok(());
            }
            if let Some(loader) =
                PLUG_AND_PLAY_FILES.map(|name| ancestor.join(name)).into_iter().find(|path| path.is_file())
            {
                return Err(NodeError::PlugAndPlay(loader));
            }
        }
        let manifest = self.manifest.path.clone();
        let manager = self.package_manager();
        let is_listed = self.manifest.own_dependencies().any(|(name, _)| name == SDK);
        // Another package may bring the SDK along.
        let roots = [Some(self.manifest.folder()), self.workspace_root.as_deref()];
        let has_modules = roots.into_iter().flatten().any(|root| root.join(MODULES).is_dir());
        let lists_any = self.manifest.own_dependencies().next().is_some() || self.workspace_root.is_some();
        if is_listed || (lists_any && !has_modules) {
            return Err(NodeError::NotInstalled { manifest, install: format!("{} install", manager.name()) });
        }
        Err(NodeError::NoSdk { manifest, add: format!("{} add", manager.name()) })
    }

    /// The folder that sites are relative to, and in which reports find the lines that they quote.
    pub fn source_root(&self) -> &Path {
        let root = self.project.root_directory();
        match &self.workspace_root {
            Some(workspace) if !workspace.starts_with(root) => workspace,
            _ if self.project.program_directory().starts_with(root) => root,
            _ => self.manifest.folder(),
        }
    }

    /// The program's `tsconfig`, which need not exist.
    pub fn tsconfig(&self) -> PathBuf {
        self.project.program_directory().join(self.options.tsconfig.as_deref().unwrap_or("tsconfig.json"))
    }

    /// What the runtime reads through `interpreter.setting`.
    pub fn settings(&self) -> Result<BTreeMap<String, String>, NodeError> {
        let arguments = NodeArguments::parse(&self.options.node_arguments).map_err(NodeError::Arguments)?;
        let typescript = self.options.typescript.unwrap_or(true) || arguments.loads_typescript;
        let mut settings = BTreeMap::new();
        settings.insert("entry".into(), self.project.entry_file().unwrap_or(".").into());
        settings.insert("source-root".into(), self.source_root().display().to_string());
        settings.insert("typescript".into(), typescript.to_string());
        settings.insert("platform".into(), if cfg!(target_os = "macos") { "darwin" } else { consts::OS }.into());
        settings.insert("arch".into(), architecture().into());
        if let Ok(zone) = iana_time_zone::get_timezone() {
            settings.insert("time-zone".into(), zone);
        }
        if let Some(tsconfig) = &self.options.tsconfig {
            if !self.tsconfig().is_file() {
                return Err(NodeError::NoTsconfig(self.tsconfig()));
            }
            settings.insert("tsconfig".into(), tsconfig.clone());
        }
        if !arguments.preload.is_empty() {
            settings.insert("preload".into(), arguments.preload.join("\n"));
        }
        Ok(settings)
    }

    /// The file that the program starts in, if it is TypeScript. A package's `exports` are not followed.
    pub fn typescript_entry(&self) -> Option<String> {
        let named = self.project.entry_file().or(self.manifest.text("main"));
        let is_typescript = |file: &str| has_extension(file, &TYPESCRIPT_EXTENSIONS);
        match named {
            Some(file) if is_typescript(file) => Some(file.to_owned()),
            Some(_) => None,
            None => index_file(self.project.program_directory()).filter(|file| is_typescript(file)),
        }
    }
}

/// What the project's files and options say of its being a Node.js project.
pub(crate) fn evidence(project: &Project) -> Evidence {
    let folder = project.program_directory();
    let is_script =
        |file: &str| has_extension(file, &TYPESCRIPT_EXTENSIONS) || has_extension(file, &JAVASCRIPT_EXTENSIONS);
    let has_script_entry = project.entry_file().is_some_and(is_script);
    let Some(path) = Manifest::nearest(folder) else {
        return if has_script_entry || index_file(folder).is_some() { Evidence::Files } else { Evidence::None };
    };
    if has_script_entry {
        return Evidence::Program;
    }
    let Ok(manifest) = Manifest::read(&path) else { return Evidence::Files };
    // The `main` of a package above the project is more likely another project's.
    let names_an_entry = manifest.get("main").or(manifest.get("exports")).is_some();
    let has_entry = index_file(folder).is_some() || (names_an_entry && path.starts_with(project.root_directory()));
    let uses_pulumi = manifest.own_dependencies().any(|(name, _)| name.starts_with("@pulumi/"));
    if has_entry && (uses_pulumi || find_package(folder, SDK).is_some()) { Evidence::Program } else { Evidence::Files }
}

/// This machine's `process.arch`.
fn architecture() -> &'static str {
    match consts::ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    }
}

fn index_file(folder: &Path) -> Option<String> {
    let extensions = TYPESCRIPT_EXTENSIONS.iter().chain(&JAVASCRIPT_EXTENSIONS);
    extensions.map(|extension| format!("index.{extension}")).find(|name| folder.join(name).is_file())
}

fn has_extension(file: &str, extensions: &[&str]) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

/// Whether `root` is a workspace whose patterns take in `package`.
fn has_member(root: &Path, package: &Path) -> bool {
    let Ok(relative) = package.strip_prefix(root) else { return false };
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let matches = |pattern: &str| {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        Pattern::new(pattern).is_ok_and(|pattern| pattern.matches_path_with(relative, options))
    };
    let listed = member_patterns(root).unwrap_or_default();
    let patterns = Vec::from_iter(listed.as_array().into_iter().flatten().filter_map(Value::as_str));
    let is_excluded = patterns.iter().filter_map(|pattern| pattern.strip_prefix('!')).any(matches);
    !is_excluded && patterns.into_iter().any(matches)
}

/// The list of a workspace's members, in pnpm's form, npm's or Yarn's.
fn member_patterns(root: &Path) -> Option<Value> {
    if let Ok(text) = input_file::text(&root.join("pnpm-workspace.yaml")) {
        return settings_file::parse(text.as_bytes()).ok()?.remove("packages");
    }
    let manifest = Manifest::in_folder(root)?;
    let workspaces = manifest.get("workspaces")?;
    Some(workspaces.get("packages").unwrap_or(workspaces).clone())
}
