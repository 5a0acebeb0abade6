//! A command's environment. A grant names one executable, so a guest may not set what would have it run other code.

use std::collections::BTreeMap;
use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use wardian_run::host_call::Process;

use crate::host_calls::command::WITHHELD;

pub(super) type Variables = BTreeMap<OsString, OsString>;

/// The dynamic loader reads the variables that start with these.
const LOADER_PREFIXES: [&str; 2] = ["LD_", "DYLD_"];

/// With each of these, the C library or the interpreter of a script loads code before the script's own.
const STARTUP_VARIABLES: [&str; 17] = [
    "BASH_ENV",
    "GCONV_PATH",
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "NODE_OPTIONS",
    "NODE_PATH",
    "PERL5LIB",
    "PERL5OPT",
    "PERLLIB",
    "PYTHONHOME",
    "PYTHONPATH",
    "PYTHONUSERBASE",
    "RUBYLIB",
    "RUBYOPT",
    "SHELLOPTS",
    "ZDOTDIR",
    "_JAVA_OPTIONS",
];

/// Bash defines a function for each variable that starts with this.
const BASH_FUNCTION_PREFIX: &str = "BASH_FUNC_";

/// A guest's `PATH` may have these, and the folders in the host's.
const SYSTEM_FOLDERS: [&str; 6] = ["/usr/local/bin", "/usr/local/sbin", "/usr/bin", "/usr/sbin", "/bin", "/sbin"];

/// A guest that is granted one of these can set any variable and run any program through it.
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];

/// All the variables that the command gets, or why it may not have them. `host` is the host's own environment.
pub(super) fn for_command(process: &Process, program_directory: &Path, host: &Variables) -> Result<Variables, String> {
    let mut variables = match &process.environment {
        None => host.clone(),
        Some(_) => {
            let inherited = process.inherit.iter().filter_map(|name| host.get_key_value(OsStr::new(name)));
            inherited.map(|(name, value)| (name.clone(), value.clone())).collect()
        }
    };
    for name in WITHHELD {
        variables.remove(OsStr::new(name));
    }
    for (name, value) in process.environment.iter().flatten() {
        check(&process.program, name, value, host)?;
        variables.insert(name.into(), value.into());
    }
    let is_elsewhere = process.directory.as_ref().is_some_and(|chosen| Path::new(chosen) != program_directory);
    if is_elsewhere && !is_shell(&process.program) {
        anchor_path(&mut variables, program_directory);
    }
    Ok(variables)
}

/// Keeps a command's own search for programs out of a directory that the guest has chosen. A relative folder in `PATH`
/// would lead there, and so would the `.` with which Bash's default ends.
fn anchor_path(variables: &mut Variables, program_directory: &Path) {
    let anchored = variables.get(OsStr::new("PATH")).and_then(|path| {
        let anchor = |folder: PathBuf| if folder.is_absolute() { folder } else { program_directory.join(folder) };
        join_paths(split_paths(path).map(anchor)).ok()
    });
    variables.insert("PATH".into(), anchored.unwrap_or_else(|| SYSTEM_FOLDERS.join(":").into()));
}

fn is_shell(program: &str) -> bool {
    Path::new(program).file_name().is_some_and(|file| SHELLS.iter().any(|shell| file == *shell))
}

fn check(program: &str, name: &str, value: &str, host: &Variables) -> Result<(), String> {
    if name.is_empty() || name.contains(['=', '\0']) {
        return Err(format!("{name:?} cannot be the name of an environment variable"));
    }
    let host_value = host.get(OsStr::new(name));
    if host_value.is_some_and(|host_value| host_value == value) {
        return Ok(());
    }
    let is_shell = is_shell(program);
    let is_loader = LOADER_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    let is_startup = STARTUP_VARIABLES.contains(&name) || name.starts_with(BASH_FUNCTION_PREFIX);
    if is_loader || (is_startup && !is_shell) {
        return Err(format!(
            "a program may not change `{name}` for `{program}`, which could then run code that is not granted; set it \
             in the environment that Pulumi runs in"
        ));
    }
    if name == "PATH" && !is_shell {
        let mut allowed = Vec::from_iter(host_value.into_iter().flat_map(split_paths));
        allowed.extend(SYSTEM_FOLDERS.map(Into::into));
        if let Some(folder) = split_paths(value).find(|folder| !allowed.contains(folder)) {
            return Err(format!(
                "a program may not add `{}` to `PATH` for `{program}`, which could then run code that is not granted; \
                 add it to the `PATH` that Pulumi runs with",
                folder.display()
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOST: [(&str, &str); 4] =
        [("HOME", "/home/me"), ("LD_LIBRARY_PATH", "/opt/lib"), ("PATH", "/opt/bin"), ("WARDIAN_TOKEN", "secret")];

    /// The command's variables as one line, or the error.
    fn resolve(program: &str, given: Option<&[(&str, &str)]>, inherit: &[&str]) -> Result<String, String> {
        let process = Process {
            program: program.into(),
            environment: given.map(|given| given.iter().map(|&(name, value)| (name.into(), value.into())).collect()),
            inherit: inherit.iter().map(|&name| name.into()).collect(),
            ..Process::default()
        };
        let host = HOST.iter().map(|(name, value)| (name.into(), value.into())).collect();
        let variables = for_command(&process, Path::new("/app"), &host)?;
        let pairs = variables.iter().map(|(name, value)| format!("{}={}", name.display(), value.display()));
        Ok(Vec::from_iter(pairs).join(" "))
    }

    #[test]
    fn a_command_gets_what_is_given_and_inherited_but_nothing_withheld() {
        assert_eq!(resolve("tool", None, &[]).unwrap(), "HOME=/home/me LD_LIBRARY_PATH=/opt/lib PATH=/opt/bin");
        assert_eq!(resolve("tool", Some(&[]), &[]).unwrap(), "");
        let inherit = ["HOME", "UNSET", "WARDIAN_TOKEN"];
        assert_eq!(resolve("tool", Some(&[("A", "1")]), &inherit).unwrap(), "A=1 HOME=/home/me");
        assert_eq!(resolve("tool", Some(&[("HOME", "/tmp")]), &inherit).unwrap(), "HOME=/tmp");
    }

    #[test]
    fn a_command_never_searches_the_directory_that_the_guest_chose() {
        let host = Variables::from([("PATH".into(), "bin::/opt/bin".into())]);
        let path = |environment| {
            let process =
                Process { program: "tool".into(), directory: Some("x".into()), environment, ..Process::default() };
            for_command(&process, Path::new("/app"), &host).unwrap().remove(OsStr::new("PATH")).unwrap()
        };
        assert_eq!(path(None), "/app/bin:/app/:/opt/bin");
        assert_eq!(path(Some(BTreeMap::new())), *SYSTEM_FOLDERS.join(":"));
    }

    #[test]
    fn a_variable_that_would_load_other_code_is_refused() {
        // Each has whether an ordinary program may be given it, and whether a shell may.
        let cases = [
            ("LD_LIBRARY_PATH", "/opt/lib", [true, true]),
            ("LD_LIBRARY_PATH", "/elsewhere", [false, false]),
            ("LD_PRELOAD", "x.so", [false, false]),
            ("DYLD_INSERT_LIBRARIES", "x.dylib", [false, false]),
            ("A=1\0LD_PRELOAD", "x.so", [false, false]),
            ("NODE_OPTIONS", "--require x", [false, true]),
            ("BASH_FUNC_ls%%", "() { x; }", [false, true]),
            ("PATH", "/usr/bin:/opt/bin", [true, true]),
            ("PATH", "/app/node_modules/.bin:/opt/bin", [false, true]),
            ("PATH", ":/opt/bin", [false, true]),
        ];
        for (name, value, expected) in cases {
            let allowed = ["tool", "/bin/sh"].map(|program| resolve(program, Some(&[(name, value)]), &[]).is_ok());
            assert_eq!(allowed, expected, "{name}={value}");
        }
    }
}
