//! A project on disk, beneath one of the package sets.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use walkdir::WalkDir;
use wardian_engine_mock::{Operation, Setup, State};

use crate::{Case, Language, Sandboxed, Transcript, cloud, echo, node_executable};

const NAME: &str = "project";

/// The stack `organization/project/dev`. Its files last until the next project takes its folder.
pub struct Project {
    pub case: Case,
    /// What the stack holds when a run starts. No run changes it.
    pub state: State,
    /// The mock's faults, delays and unknowns. The stack's name and configuration come from `case`.
    pub mock: Setup,
    folder: PathBuf,
    _lock: File,
}

impl Project {
    /// A project of these files. It gets a `package.json`, or the set's environment, if it has none of its own.
    pub fn new(mut case: Case, files: &[(&str, &str)]) -> Self {
        let (folder, lock) = take_folder(&case.package_set());
        if case.language == Language::Python {
            let environment = json!(case.package_set().join("venv"));
            case.options.entry("virtualenv").or_insert(environment);
        }
        let project = Self { case, state: State::default(), mock: Setup::default(), folder, _lock: lock };
        if project.case.language == Language::Nodejs {
            project.write("package.json", &json!({"name": NAME}).to_string());
        }
        // A developer's home folder has these, so a library that looks there is denied.
        for file in [".gitconfig", ".npmrc"] {
            project.write(&format!("../home/{file}"), "");
        }
        for (path, text) in files {
            project.write(path, text);
        }
        for package in &project.case.install {
            let path = Path::new("node_modules").join(package);
            copy_folder(&project.case.package_set().join(&path), &project.folder.join(&path));
        }
        project
    }

    /// A project whose `index.ts` is this text, with the current packages.
    pub fn typescript(source: &str) -> Self {
        Self::new(Case::from_comment(source), &[("index.ts", source)])
    }

    /// A project whose `__main__.py` is this text. Its first line may be empty, and the rest evenly indented.
    pub fn python(source: &str) -> Self {
        let source = source.strip_prefix('\n').unwrap_or(source);
        let indent = &source[..source.len() - source.trim_start_matches(' ').len()];
        let source =
            String::from_iter(source.split_inclusive('\n').map(|line| line.strip_prefix(indent).unwrap_or(line)));
        Self::new(Case { language: Language::Python, ..Case::from_comment(&source) }, &[("__main__.py", &source)])
    }

    /// A copy of a folder, with the settings in its `case.json`.
    pub fn from_folder(source: &Path, adjust: impl FnOnce(&mut Case)) -> Self {
        let mut case = match fs::read_to_string(source.join("case.json")) {
            Ok(text) => serde_json::from_str(&text).unwrap_or_else(|error| panic!("case.json is invalid: {error}")),
            Err(_) => Case::default(),
        };
        if source.join("__main__.py").is_file() {
            case.language = Language::Python;
        }
        // The harness writes its own project file, and keeps what matters of the folder's.
        if let Ok(text) = fs::read_to_string(source.join("Pulumi.yaml")) {
            let manifest: Json = serde_saphyr::from_str(&text).unwrap();
            case.main = manifest["main"].as_str().map(str::to_owned);
            case.options.extend(manifest["runtime"]["options"].as_object().cloned().unwrap_or_default());
        }
        adjust(&mut case);
        let project = Self::new(case, &[]);
        copy_folder(source, &project.folder);
        project
    }

    /// A project that runs one `.js`, `.mjs`, `.ts` or `.py` file, and has a copy of the folder `fixtures` beside that file.
    ///
    /// The script may read `ECHO_URL`, and send requests to the server there.
    pub fn from_script(script: &Path, adjust: impl FnOnce(&mut Case)) -> Self {
        let source = fs::read_to_string(script).unwrap_or_else(|error| panic!("{}: {error}", script.display()));
        let mut case = Case::from_comment(&source);
        case.environment.insert("ECHO_URL".to_owned(), format!("http://{}", echo::address()));
        case.grant("env", "ECHO_URL").grant("http", echo::address());
        let extension = script.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        let mut name = format!("index.{extension}");
        if extension == "py" {
            case.language = Language::Python;
            name = "__main__.py".to_owned();
        } else if extension != "ts" {
            case.options.entry("typescript").or_insert(false.into());
        }
        adjust(&mut case);

        let project = Self::new(case, &[(&name, &source)]);
        if extension == "mjs" {
            project.write("package.json", &json!({"name": NAME, "type": "module", "main": "index.mjs"}).to_string());
        }
        let fixtures = script.with_file_name("fixtures");
        if fixtures.is_dir() {
            copy_folder(&fixtures, &project.folder.join("fixtures"));
        }
        project
    }

    /// The folder of `Pulumi.yaml`.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Writes `Pulumi.yaml` from the case. Each run in the sandbox or natively does this first.
    pub fn write_manifest(&self, runtime: &str) {
        let mut manifest = format!("name: {NAME}\nruntime:\n  name: {runtime}\n");
        if !self.case.options.is_empty() {
            manifest += &format!("  options: {}\n", json!(self.case.options));
        }
        if let Some(main) = &self.case.main {
            manifest += &format!("main: {}\n", json!(main));
        }
        // The file is replaced in one step, since another run of this project may be reading it.
        let draft = tempfile::NamedTempFile::new_in(self.folder.parent().unwrap()).unwrap();
        fs::write(&draft, manifest).unwrap();
        draft.persist(self.folder.join("Pulumi.yaml")).unwrap();
    }

    /// Runs the program natively and then in the sandbox, which finds the files as they were at first.
    pub fn on_both_sides(
        &self,
        operation: Operation,
        natively: fn(&Self, Operation) -> Transcript,
    ) -> (Transcript, Sandboxed) {
        let original = self.folder.with_file_name("original");
        copy_folder(&self.folder, &original);
        let native = natively(self, operation);
        fs::remove_dir_all(&self.folder).unwrap();
        fs::rename(&original, &self.folder).unwrap();
        (native, self.in_sandbox(operation))
    }

    pub(crate) fn setup(&self, operation: Operation) -> Setup {
        let mut setup = Setup { operation, ..self.mock.clone() };
        let qualified = |key: &str| if key.contains(':') { key.to_owned() } else { format!("{NAME}:{key}") };
        for (key, value) in self.case.config.iter().chain(&self.case.secrets) {
            setup.config.insert(qualified(key), value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        setup.secret_keys.extend(self.case.secrets.keys().map(|key| qualified(key)));
        for (stack, outputs) in &self.case.stacks {
            setup.stacks.insert(stack.clone(), cloud::properties_of(outputs));
        }
        setup
    }

    /// The variables of the process that runs the program.
    pub(crate) fn environment(&self) -> BTreeMap<String, String> {
        let path = match self.case.language {
            Language::Nodejs => format!("{}:/usr/bin:/bin", node_executable().parent().unwrap().display()),
            Language::Python => "/usr/bin:/bin".to_owned(),
        };
        let home = self.folder.with_file_name("home").display().to_string();
        let mut environment = BTreeMap::from([("PATH".to_owned(), path), ("HOME".to_owned(), home)]);
        environment.extend(self.case.environment.clone());
        environment
    }

    /// Replaces what differs from one test process to the next with `$ROOT`, the project's parent, and `$ECHO`.
    pub(crate) fn portable(&self, text: &str) -> String {
        let text = text.replace(self.folder.parent().unwrap().to_str().unwrap(), "$ROOT");
        if self.case.environment.contains_key("ECHO_URL") { text.replace(echo::address(), "$ECHO") } else { text }
    }
}

/// Locks and empties the first free folder beneath a package set.
///
/// The sandbox keeps bytecode for each project's folder, so a few folders that all tests share stay warm.
fn take_folder(packages: &Path) -> (PathBuf, File) {
    let projects = packages.join("projects");
    fs::create_dir_all(&projects).unwrap();
    let try_slot = |number: u32| {
        let slot = projects.join(format!("{number:02}"));
        let lock = File::create(slot.with_extension("lock")).unwrap();
        lock.try_lock().ok()?;
        Some((slot, lock))
    };
    let (slot, lock) = (0..).find_map(try_slot).unwrap();
    if slot.exists() {
        fs::remove_dir_all(&slot).unwrap();
    }
    fs::create_dir_all(slot.join("home")).unwrap();
    (slot.join(NAME), lock)
}

/// Copies files, folders and symbolic links.
fn copy_folder(from: &Path, to: &Path) {
    for entry in WalkDir::new(from) {
        let entry = entry.unwrap();
        let copy = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).unwrap();
        } else if entry.file_type().is_symlink() {
            std::os::unix::fs::symlink(fs::read_link(entry.path()).unwrap(), copy).unwrap();
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}
