//! The private home and project of one command.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use serde_json::{Map, Value as Json, json};
use tokio::net::UnixListener;

use super::environment::Variables;
use super::{CliSettings, Verb};
use crate::confine::{Command, View};
use crate::{OperationSpec, random_hex, read_untrusted};

/// These three are in the project's folder, where the CLI runs. Relative paths keep a socket's address short.
const SOCKET: &str = "language.sock";
const PLAN: &str = "plan.json";
const EXPORT: &str = "export.json";

/// A socket's address holds no longer path on every system.
const MAX_SOCKET_PATH_BYTES: usize = 100;
const MAX_PLAN_BYTES: u64 = 128 << 20;

/// Dropping it removes it.
pub(super) struct Workspace {
    root: PathBuf,
}

impl Workspace {
    /// Its name cannot be guessed, since older Landlock lets anyone connect to a socket whose path they know.
    pub fn create(settings: &CliSettings) -> io::Result<Self> {
        let root = settings.work.join(random_hex(8));
        DirBuilder::new().mode(0o700).create(&root)?;
        let workspace = Self { root };
        [workspace.home(), workspace.project(), workspace.root.join("tmp")].iter().try_for_each(fs::create_dir)?;
        symlink(&settings.privacy.plugins, workspace.home().join("plugins"))?;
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

    /// The folder that stands for one of the order's providers. It has only a file that names the runtime.
    pub fn provider(&self, name: &str) -> PathBuf {
        self.root.join(format!("provider-{name}"))
    }

    pub fn policy_pack(&self, index: usize) -> PathBuf {
        self.root.join(format!("policy-pack-{index}"))
    }

    /// What a command sees before its tenant's files are added.
    pub fn view(&self, settings: &CliSettings) -> View {
        let read =
            View::system().chain(settings.privacy.shared.iter().cloned()).chain([settings.pulumi.clone()]).collect();
        let (write, list) = (vec![self.root.clone()], vec![settings.privacy.plugins.clone()]);
        View { read, write, list, temporary: self.root.join("tmp"), networked: false }
    }

    pub fn command(&self, settings: &CliSettings, arguments: Vec<String>, environment: Variables) -> Command {
        let (program, directory, lock) = (settings.pulumi.clone(), self.project(), self.root.clone());
        Command { program, arguments, environment, directory, lock }
    }

    /// Writes the files of a command, and returns its arguments. JSON is YAML, and leaves no text to be read as more.
    pub fn furnish(&self, order: &OperationSpec, verb: Verb) -> io::Result<Vec<String>> {
        let write = |name: &str, bytes: &[u8]| fs::write(self.project().join(name), bytes);
        let stand_in = |folder: PathBuf, file: &str| {
            fs::create_dir(&folder).and_then(|()| fs::write(folder.join(file), "runtime: wasm\n"))?;
            io::Result::Ok(folder.display().to_string())
        };
        let provider =
            |name: &String| Ok(json!({"name": name, "path": stand_in(self.provider(name), "PulumiPlugin.yaml")?}));
        let project = json!({
            "name": order.stack.project(),
            "runtime": {"name": "client", "options": {"address": format!("unix:{SOCKET}")}},
            "plugins": {"providers": order.providers.keys().map(provider).collect::<io::Result<Vec<_>>>()?},
        });
        write("Pulumi.yaml", as_yaml(&project).as_bytes())?;

        let cipher = &order.keys.cipher;
        let plain = order.config.iter().map(|(key, value)| (key.clone(), json!(value)));
        let secure = order.secrets.iter().map(|(key, value)| (key.clone(), json!({"secure": cipher.encrypt(value)})));
        let stack = json!({"encryptionsalt": cipher.salt(), "config": Map::from_iter(plain.chain(secure))});
        write(&format!("Pulumi.{}.yaml", order.stack.name()), as_yaml(&stack).as_bytes())?;

        let words: &[&str] = match verb {
            Verb::Preview => &["preview", "--json", "--save-plan", PLAN],
            Verb::Up(None) if order.previews_first() => &["up", "--json", "--yes"],
            Verb::Up(None) => &["up", "--json", "--yes", "--skip-preview"],
            // The engine previews first, and so refuses a departure from the plan before it changes anything.
            Verb::Up(Some(plan)) => write(PLAN, plan).map(|()| &["up", "--json", "--yes", "--plan", PLAN])?,
            Verb::Refresh => &["refresh", "--json", "--yes", "--skip-preview"],
            Verb::Destroy => &["destroy", "--json", "--yes", "--skip-preview"],
            Verb::Import(export) => write(EXPORT, export).map(|()| &["stack", "import", "--file", EXPORT])?,
        };
        let mut arguments = Vec::from_iter(words.iter().map(|word| (*word).to_owned()));
        arguments.extend(["--non-interactive".into(), "--color=never".into()]);
        arguments.push(format!("--stack={}", order.stack.qualified()));
        match verb {
            Verb::Preview | Verb::Up(_) => {
                for index in 0..order.policy_packs.len() {
                    arguments
                        .push(format!("--policy-pack={}", stand_in(self.policy_pack(index), "PulumiPolicy.yaml")?));
                }
            }
            Verb::Refresh | Verb::Destroy if order.program.is_some() => arguments.push("--run-program".into()),
            _ => {}
        }
        Ok(arguments)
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

    pub fn read_plan(&self) -> io::Result<Vec<u8>> {
        let root = Dir::open_ambient_dir(&self.root, ambient_authority())?;
        read_untrusted(&root, Path::new("project").join(PLAN), MAX_PLAN_BYTES)
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        remove(&self.root);
    }
}

/// Removes a workspace whose engine is gone, even if a provider has left read-only folders in it.
pub(super) fn remove(root: &Path) {
    let again = |_| {
        let folders = walkdir::WalkDir::new(root).into_iter().flatten().filter(|entry| entry.file_type().is_dir());
        folders.for_each(|folder| _ = fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o700)));
        fs::remove_dir_all(root)
    };
    if let Err(error) = fs::remove_dir_all(root).or_else(again) {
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
