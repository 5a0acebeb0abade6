//! Runs a project under real Node.js or CPython, as Pulumi's own language host starts it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde_json::json;
use tempfile::NamedTempFile;
use walkdir::WalkDir;
use wardian_engine_grpc::{listen, serve_link, server};
use wardian_engine_mock::{Operation, Setup};
use wardian_harness::{DEADLINE, Running, Tools};
use wardian_proto::LogSeverity;
use wardian_run_wasm::log_request;

use crate::engine::Engine;
use crate::{Language, Project, Transcript};

/// The folders in the checkout whose code decides what a native program is told.
const ENGINE_SOURCES: [&str; 5] =
    ["host/engine-mock/src", "host/proto/src", "host/value/src", "proto/pulumi", "tests/control/src"];

pub fn node_executable() -> PathBuf {
    let path = Tools::cache().join("twins/node/bin/node");
    assert!(path.is_file(), "{} is missing: run `make setup`", path.display());
    path
}

impl Project {
    /// Like [`Project::natively`], but reuses the transcript of a successful run with all the same inputs.
    pub fn natively_cached(&self, operation: Operation) -> Transcript {
        self.write_manifest(self.case.language.name());
        let folder = Tools::cache().join("native-transcripts");
        let file = folder.join(format!("{}.json", self.cache_key(operation)));
        if let Ok(text) = fs::read_to_string(&file) {
            return serde_json::from_str(&text).unwrap();
        }
        let transcript = self.natively(operation);
        if transcript.succeeded {
            fs::create_dir_all(&folder).unwrap();
            let draft = NamedTempFile::new_in(&folder).unwrap();
            fs::write(&draft, serde_json::to_string(&transcript).unwrap()).unwrap();
            draft.persist(file).unwrap();
        }
        transcript
    }

    pub fn natively(&self, operation: Operation) -> Transcript {
        self.natively_for(operation, DEADLINE)
    }

    /// Ends the interpreter if it is still running after `timeout`, and the run has then failed.
    pub fn natively_for(&self, operation: Operation, timeout: Duration) -> Transcript {
        self.write_manifest(self.case.language.name());
        let setup = self.setup(operation);
        let runtime = crate::runtime();
        let engine = Engine::new(setup.clone(), self.state.clone(), None);
        let (address, connections) = runtime.block_on(listen()).unwrap();
        runtime.spawn(server().add_routes(serve_link(Arc::new(engine.clone()))).serve_with_incoming(connections));

        let interpreter = Running::start(&mut self.native_command(&setup, &address.to_string()));
        let id = interpreter.id();
        let gave_up = engine.gave_up.clone();
        let interrupter = runtime.spawn(async move {
            _ = tokio::time::timeout(timeout, gave_up.cancelled()).await;
            wardian_harness::signal(id, "TERM");
        });
        let finished = interpreter.finish();
        interrupter.abort();

        let (calls, deployment) = engine.finish(finished.succeeded());
        // The sandbox's output reaches the engine's log, where control characters are made visible.
        let console = log_request(LogSeverity::Info, &finished.stdout).message;
        Transcript::new(self, calls, &deployment, &console)
    }

    fn native_command(&self, setup: &Setup, address: &str) -> Command {
        let (directory, entry) = self.entry();
        // One file takes both streams, so that their lines stay in order.
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#"exec "$0" "$@" 2>&1"#]);
        command.current_dir(&directory).env_clear().envs(self.environment());
        command.env("PULUMI_CONFIG", json!(setup.config).to_string());
        command.env("PULUMI_CONFIG_SECRET_KEYS", json!(setup.secret_keys).to_string());
        match self.case.language {
            Language::Nodejs => self.add_node(&mut command, setup),
            Language::Python => self.add_python(&mut command, setup),
        }
        command.args(["--monitor", address, "--engine", address, "--parallel", "64"]);
        command.args(["--organization", &setup.organization, "--project", &setup.project, "--stack", &setup.stack]);
        command.arg("--pwd").arg(&directory).arg(entry);
        command
    }

    fn add_python(&self, command: &mut Command, setup: &Setup) {
        let environment = self.folder().join(self.case.options["virtualenv"].as_str().unwrap());
        command.arg(environment.join("bin/python")).arg("-u");
        command.arg(Tools::cache().join("stand-ins/pulumi-language-python-exec"));
        command.arg("--root_directory").arg(self.folder()).args(["--dry_run", &setup.is_preview().to_string()]);
        command.env("PATH", format!("{}/bin:{}", environment.display(), self.environment()["PATH"]));
        command.env("VIRTUAL_ENV", environment).env("GRPC_VERBOSITY", "NONE");
        // The project's own folder stays as it is.
        command.env("PYTHONPYCACHEPREFIX", Tools::cache().join("python-compiled"));
    }

    fn add_node(&self, command: &mut Command, setup: &Setup) {
        let options = &self.case.options;
        let text = |key| options.get(key).and_then(|value| value.as_str());
        let is_typescript = options.get("typescript") != Some(&false.into());
        command.arg(node_executable()).args(text("nodeargs").unwrap_or_default().split_whitespace());
        command.arg(self.case.package_set().join("node_modules/@pulumi/pulumi/cmd/run"));
        command.arg("--root-directory").arg(self.folder());
        if setup.is_preview() {
            command.arg("--dry-run");
        }
        if is_typescript {
            command.env("PULUMI_NODEJS_TYPESCRIPT", "true");
        }
        if let Some(path) = text("tsconfig") {
            command.env("PULUMI_NODEJS_TSCONFIG_PATH", path);
        }
        if !self.case.type_check {
            command.env("PULUMI_NODEJS_TRANSPILE_ONLY", "true");
        }
        // Node.js's warnings about itself name its process ID, and are none of the program's output.
        command.env("NODE_NO_WARNINGS", "1");
        command.env("NODE_COMPILE_CACHE", Tools::cache().join("node-compiled"));
    }

    /// The program's folder, and its entry point there.
    fn entry(&self) -> (PathBuf, PathBuf) {
        let main = self.folder().join(self.case.main.as_deref().unwrap_or(".")).canonicalize().unwrap();
        if main.is_dir() {
            return (main, ".".into());
        }
        (main.parent().unwrap().to_owned(), main.file_name().unwrap().into())
    }

    fn cache_key(&self, operation: Operation) -> blake3::Hash {
        static SURROUNDINGS: LazyLock<blake3::Hash> = LazyLock::new(|| {
            let mut hasher = blake3::Hasher::new();
            for folder in ENGINE_SOURCES {
                hash_folder(&mut hasher, &Tools::checkout().join(folder));
            }
            for stamp in ["node-twin", "node-packages", "python-packages"] {
                hasher.update(&fs::read(Tools::cache().join("stamps").join(stamp)).unwrap());
            }
            hasher.finalize()
        });
        let mut hasher = blake3::Hasher::new();
        hasher.update(SURROUNDINGS.as_bytes());
        hasher.update(self.portable(&format!("{:?}", (&self.case, self.setup(operation), &self.state))).as_bytes());
        hash_folder(&mut hasher, self.folder());
        hasher.finalize()
    }
}

/// Leaves out `Pulumi.yaml`, which is made from the case and may have the echo server's port.
fn hash_folder(hasher: &mut blake3::Hasher, folder: &Path) {
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path != folder.join("Pulumi.yaml") {
            let content = fs::read(&path).map(|bytes| blake3::hash(&bytes)).ok();
            let line = format!("{:?}\n", (path.strip_prefix(folder), fs::read_link(&path).ok(), content));
            hasher.update(line.as_bytes());
        }
    }
}
