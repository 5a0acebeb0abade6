//! The files, variables and pairs that a command is given.

use std::env::{self, VarError};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use wardian_project::input_file::MAX_BYTES;

/// The bytes of a file, or of the standard input for `-`.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than 1 GiB");
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The text of a file, which Windows may have given a byte order mark or written as UTF-16.
pub fn text(path: &Path) -> Result<String> {
    let bytes = bytes(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        bail!("cannot read {}: it is not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8", path.display());
    }
    Ok(text.into_owned())
}

/// A secret in a file. A single line loses its line end, which editors add unasked. A text of several lines, such as a
/// private key, needs its final line end and keeps it.
pub fn secret_file(path: &Path) -> Result<String> {
    let text = text(path)?;
    let secret = if text.lines().count() == 1 { text.lines().collect() } else { text };
    ensure!(!secret.is_empty(), "{} is empty", path.display());
    Ok(secret)
}

/// A secret in the environment. The error does not name the variable, in case a value was typed in its place.
pub fn secret_variable(name: &str) -> Result<String> {
    match env::var(name) {
        // A pipeline gives an empty variable for a secret that it may not read.
        Ok(value) if value.is_empty() => bail!("its environment variable is empty"),
        Ok(value) => Ok(value),
        Err(VarError::NotPresent) => bail!("its environment variable is not set; give the name of an exported one"),
        Err(VarError::NotUnicode(_)) => bail!("its environment variable is not UTF-8"),
    }
}

pub fn pair(text: &str) -> Result<(String, String)> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.is_empty()).context("it needs a key and a `=`")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// Refuses a name that is given twice, since only one of its values could be used.
pub fn require_distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    let mut seen = std::collections::BTreeSet::new();
    for name in names {
        ensure!(seen.insert(name), "`{name}` is given twice");
    }
    Ok(())
}
