//! The private home and project of one command.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use cap_std::ambient_authority;
use cap_std::fs::Dir;
use serde_json::{Map, Value as Json, json};
use tokio::net::UnixListener;
use wardian_checkpoint::{from_engine_secrets, to_engine_secrets};

use super::environment::Variables;
use super::{CliCommand, CliSettings};
use crate::backend::Backend;
use crate::confine::{JailCommand, JailView};
use crate::path_policy::TERRAFORM_PROVIDERS;
use crate::{OperationSpec, random_hex, read_untrusted};

/// These three files are in the project's folder, where the CLI runs. Relative paths keep a socket's address short.
const SOCKET: &str = "language.sock";
const PLAN: &str = "plan.json";
const EXPORT: &str = "export.json";

/// The longest path that fits in a socket's address on every system.
const MAX_SOCKET_PATH_BYTES: usize = 100;
const MAX_PLAN_BYTES: u64 = 256 << 20;

/// A Terraform provider's folder is `HOST/NAMESPACE/NAME/VERSION/PLATFORM`.
const TERRAFORM_DEPTH: usize = 5;

/// Dropping a workspace removes its folder.
pub(super) struct Workspace {
    root: PathBuf,
}

impl Workspace {
    /// The folder's name cannot be guessed, since older Landlock lets anyone connect to a socket whose path they know.
    pub fn create(settings: &CliSettings) -> io::Result<Self> {
        let root = settings.work.join(random_hex(8));
        DirBuilder::new().mode(0o700).create(&root)?;
        let workspace = Self { root };
        for folder in [workspace.home(), workspace.project(), workspace.root.join("tmp")] {
            fs::create_dir(folder)?;
        }
        symlink(&settings.path_policy.plugins, workspace.home().join("plugins"))?;
        Ok(workspace)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn project(&self) -> PathBuf {
        self.root.join("project")
    }

    /// The folder that stands for one of the spec's providers. It has only a file that names the runtime.
    pub fn provider(&self, name: &str) -> PathBuf {
        self.root.join(format!("provider-{name}"))
    }

    pub fn policy_pack(&self, index: usize) -> PathBuf {
        self.root.join(format!("policy-pack-{index}"))
    }

    pub fn credential_file(&self, variable: &str) -> PathBuf {
        self.home().join(format!("credential-{variable}"))
    }

    /// Puts a link to each Terraform provider in `cache` where the bridge looks before it asks a registry.
    pub fn link_terraform_providers(&self, cache: &Path) -> io::Result<()> {
        let found = walkdir::WalkDir::new(cache).min_depth(TERRAFORM_DEPTH).max_depth(TERRAFORM_DEPTH);
        for provider in found.into_iter().flatten().filter(|entry| entry.path().is_dir()) {
            let relative = provider.path().strip_prefix(cache).map_err(io::Error::other)?;
            let link = self.home().join(TERRAFORM_PROVIDERS).join(relative);
            fs::create_dir_all(link.parent().unwrap_or(&link))?;
            symlink(provider.path(), link)?;
        }
        Ok(())
    }

    /// What a command sees before its tenant's files are added.
    pub fn view(&self, settings: &CliSettings) -> JailView {
        let mut read = Vec::from_iter(JailView::system());
        read.extend(settings.path_policy.shared.iter().cloned());
        read.push(settings.pulumi.clone());
        JailView {
            read,
            write: vec![self.root.clone()],
            list: vec![settings.path_policy.plugins.clone()],
            temporary: self.root.join("tmp"),
            networked: false,
        }
    }

    pub fn command(&self, settings: &CliSettings, arguments: Vec<String>, environment: Variables) -> JailCommand {
        JailCommand {
            program: settings.pulumi.clone(),
            arguments,
            environment,
            directory: self.project(),
            lock: self.root.clone(),
        }
    }

    /// Writes a command's files, and returns its arguments. The YAML files are written as JSON, which is valid YAML and
    /// quotes every text, so no text can be read as structure.
    pub fn populate(&self, spec: &OperationSpec, command: CliCommand, backend: &Backend) -> io::Result<Vec<String>> {
        let write = |name: &str, text: &str| fs::write(self.project().join(name), text);
        write("Pulumi.yaml", &as_yaml(&self.project_file(spec)?))?;
        write(&format!("Pulumi.{}.yaml", spec.stack.name()), &as_yaml(&stack_file(spec)))?;
        fs::write(self.home().join("credentials.json"), backend.credentials().to_string())?;
        for (variable, text) in &spec.credential_files {
            fs::write(self.credential_file(variable), text)?;
        }

        let words: &[&str] = match command {
            CliCommand::Preview { saves_plan: true } => &["preview", "--json", "--save-plan", PLAN],
            CliCommand::Preview { saves_plan: false } => &["preview", "--json"],
            CliCommand::Up(None) if spec.rehearses() => &["up", "--json", "--yes"],
            CliCommand::Up(None) => &["up", "--json", "--yes", "--skip-preview"],
            // The engine previews first, and so refuses a departure from the plan before it changes anything.
            CliCommand::Up(Some(plan)) => {
                write(PLAN, &to_engine_secrets(plan))?;
                &["up", "--json", "--yes", "--plan", PLAN]
            }
            CliCommand::Refresh => &["refresh", "--json", "--yes", "--skip-preview"],
            CliCommand::Destroy => &["destroy", "--json", "--yes", "--skip-preview"],
            CliCommand::PreviewRefresh => &["refresh", "--json", "--preview-only"],
            CliCommand::PreviewDestroy => &["destroy", "--json", "--preview-only"],
            CliCommand::Import(state) => {
                write(EXPORT, &backend.for_engine(state))?;
                &["stack", "import", "--file", EXPORT]
            }
        };
        let mut arguments = Vec::from_iter(words.iter().map(|word| (*word).to_owned()));
        arguments.extend(["--non-interactive".into(), "--color=never".into()]);
        arguments.push(format!("--stack={}", spec.stack.qualified()));
        match command {
            CliCommand::Preview { .. } | CliCommand::Up(_) => {
                for index in 0..spec.policy_packs.len() {
                    let path = create_plugin_stub(&self.policy_pack(index), "PulumiPolicy.yaml")?;
                    arguments.push(format!("--policy-pack={path}"));
                }
            }
            CliCommand::Import(_) => return Ok(arguments),
            _ if spec.program.is_some() => arguments.push("--run-program".into()),
            _ => {}
        }
        arguments.extend(spec.options.arguments(spec.action.is_preview()));
        Ok(arguments)
    }

    /// The engine never gets an uploaded `Pulumi.yaml`, which could name plugins and runtimes of its own.
    fn project_file(&self, spec: &OperationSpec) -> io::Result<Json> {
        let mut providers = Vec::new();
        for name in spec.providers.keys() {
            let path = create_plugin_stub(&self.provider(name), "PulumiPlugin.yaml")?;
            providers.push(json!({"name": name, "path": path}));
        }
        let mut file = json!({
            "name": spec.stack.project(),
            "runtime": {"name": "client", "options": {"address": format!("unix:{SOCKET}")}},
            "plugins": {"providers": providers},
        });
        if let Some(project) = &spec.project {
            // Providers start in this folder, and relative paths start there.
            file["main"] = json!(project.entry.to_string_lossy());
        }
        Ok(file)
    }

    /// Binds the socket that the project's runtime names.
    pub fn listen(&self) -> io::Result<UnixListener> {
        let path = self.project().join(SOCKET);
        if path.as_os_str().len() <= MAX_SOCKET_PATH_BYTES {
            return UnixListener::bind(path);
        }
        let folder = File::open(self.project())?;
        UnixListener::bind(format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd()))
    }

    pub fn read_plan(&self) -> io::Result<String> {
        let root = Dir::open_ambient_dir(&self.root, ambient_authority())?;
        let bytes = read_untrusted(&root, Path::new("project").join(PLAN), MAX_PLAN_BYTES)?;
        from_engine_secrets(&String::from_utf8_lossy(&bytes)).ok_or_else(|| io::Error::other("a secret is damaged"))
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        remove(&self.root);
    }
}

fn stack_file(spec: &OperationSpec) -> Json {
    let encrypted = |value: &str| json!({"secure": BASE64_STANDARD.encode(spec.cipher.encrypt(value))});
    // The service has no use for tags, which the engine would take only as a map.
    let plain =
        spec.config.iter().filter(|(key, _)| *key != "pulumi:tags").map(|(key, value)| (key.clone(), json!(value)));
    // The engine would configure an uploaded provider with these, and that provider is a guest.
    let is_withheld = |key: &str| {
        spec.withheld_keys.contains(key) && key.split(':').next().is_some_and(|name| spec.providers.contains_key(name))
    };
    let secure =
        spec.secrets.iter().filter(|(key, _)| !is_withheld(key)).map(|(key, value)| (key.clone(), encrypted(value)));
    json!({"config": Map::from_iter(plain.chain(secure))})
}

/// Creates a plugin's folder with one file, which names the runtime. Returns the folder's path.
fn create_plugin_stub(folder: &Path, file: &str) -> io::Result<String> {
    fs::create_dir(folder)?;
    fs::write(folder.join(file), "runtime: wasm\n")?;
    Ok(folder.display().to_string())
}

/// Removes a workspace whose engine is gone, even if a provider has left read-only folders in it.
pub(super) fn remove(root: &Path) {
    if fs::remove_dir_all(root).is_ok() {
        return;
    }
    for entry in walkdir::WalkDir::new(root).into_iter().flatten() {
        if entry.file_type().is_dir() {
            let _ = fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o700));
        }
    }
    if let Err(error) = fs::remove_dir_all(root) {
        tracing::warn!(%error, workspace = %root.display(), "a workspace could not be removed");
    }
}

/// YAML refuses some characters that JSON leaves as they are, and reads others as line breaks.
fn as_yaml(json: &Json) -> String {
    let escape = |c: char| match c {
        ' '..='~' => c.to_string(),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    json.to_string().chars().map(escape).collect()
}
