//! Where this installation's files are, and where Pulumi looks for its plugins.

use std::path::PathBuf;
use std::{env, io};

use nix::unistd::{Uid, User};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const PLUGIN: &str = "pulumi-language-wasm";

/// The real path of this `wardian`.
pub fn executable() -> io::Result<PathBuf> {
    env::current_exe()?.canonicalize()
}

/// The real path of the plugin that came with this `wardian`.
pub fn plugin() -> Option<PathBuf> {
    let executable = executable().ok()?;
    let places = [executable.with_file_name(PLUGIN), executable.with_file_name("../lib/wardian").join(PLUGIN)];
    places.iter().find_map(|path| path.canonicalize().ok())
}

/// The folder of the plugins that Pulumi has installed. It need not exist.
pub fn pulumi_plugins() -> Option<PathBuf> {
    let home = match env::var_os("PULUMI_HOME").filter(|value| !value.is_empty()) {
        Some(named) => PathBuf::from(named),
        // Pulumi goes by the user's account, and not by `HOME`, which a container or `sudo` may have changed.
        None => account_home().or_else(env::home_dir)?.join(".pulumi"),
    };
    Some(home.join("plugins"))
}

fn account_home() -> Option<PathBuf> {
    Some(User::from_uid(Uid::current()).ok()??.dir)
}
