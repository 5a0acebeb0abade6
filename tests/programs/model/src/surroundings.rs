//! Programs whose resources depend on what they find in the environment and on disk.

use std::path::Path;
use std::{env, fs};

use wardian::prelude::*;

use crate::parts::*;

cases![variable, file, listing, harmless];

async fn variable(stack: Stack) -> Result<()> {
    let is_wanted = match variant(&stack)?.as_str() {
        "var" => env::var("WITH_DB").is_ok(),
        "var_os" => env::var_os("WITH_DB").is_some(),
        "vars" => env::vars().any(|(name, _)| name == "WITH_DB"),
        "names" => stack.env_names().iter().any(|name| name == "WITH_DB"),
        _ => stack.env("WITH_DB").is_ok_and(|value| value.is_some()),
    };
    if is_wanted {
        echo("db", 1).create();
    }
    Ok(())
}

async fn file(stack: Stack) -> Result<()> {
    let path: String = stack.config().require("path")?;
    let is_there = match variant(&stack)?.as_str() {
        "exists" => Path::new(&path).exists(),
        "try_exists" => Path::new(&path).try_exists().unwrap_or(false),
        "glob" => glob::glob(&path.replace("index", "*"))?.flatten().count() > 0,
        "canonicalize" => fs::canonicalize(&path).is_ok(),
        _ => fs::read(&path).is_ok(),
    };
    if is_there {
        echo("page", 1).create();
    }
    Ok(())
}

async fn listing(stack: Stack) -> Result<()> {
    for entry in fs::read_dir("settings")? {
        let entry = entry?;
        let text = if variant(&stack)? == "open" { fs::read_to_string(entry.path()).ok() } else { None };
        echo(entry.file_name().to_string_lossy(), text).create();
    }
    Ok(())
}

async fn harmless(stack: Stack) -> Result<()> {
    stack.export("variables", ["TZ", "NO_COLOR", "RUST_BACKTRACE", "LC_ALL"].map(|name| env::var(name).ok()));
    stack.export("files", ["/proc/self/cgroup", "/sys/kernel", "/etc/localtime"].map(|path| Path::new(path).exists()));
    Ok(())
}
