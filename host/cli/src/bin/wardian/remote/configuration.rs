//! An operation's configuration. No option takes a secret's value, which the shell's history and `ps` would show.

use std::collections::BTreeMap;
use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;
use serde_saphyr::{Error as YamlError, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};
use wardian_check::Passphrase;
use wardian_project::config::{self, StackFile, ciphertext_of};

use super::input::{self, pair};

#[derive(clap::Args)]
pub struct Configuration {
    /// Set a plain value. A structured one is JSON. It goes over what the stack remembers, for this operation alone
    #[arg(long, short, value_name = "KEY=VALUE", value_parser = pair)]
    config: Vec<(String, String)>,
    /// Set a secret to the value of the environment variable with this name
    #[arg(long, value_name = "KEY=VARIABLE", value_parser = pair)]
    secret_env: Vec<(String, String)>,
    /// Set a secret to a file's text. `-` is the standard input
    #[arg(long, value_name = "KEY=FILE", value_parser = pair)]
    secret_file: Vec<(String, String)>,
    /// Read values from the maps `config` and `secrets` in this YAML file. The options above go over it [default: a
    /// project's Pulumi.STACK.yaml]
    #[arg(long, value_name = "FILE")]
    config_file: Option<PathBuf>,
}

pub enum Value {
    Plain(String),
    Secret(String),
    /// JSON with `secure` values that only the service can decrypt.
    Encrypted(String),
}

struct ConfigEntry {
    key: String,
    /// A `secure` value that cannot be decrypted is an error only if no option goes over it.
    value: Result<Value>,
}

impl Configuration {
    /// All the values in a stack's file, and no others.
    pub fn of_file(path: PathBuf) -> Self {
        Self { config: Vec::new(), secret_env: Vec::new(), secret_file: Vec::new(), config_file: Some(path) }
    }

    /// The values by their keys. `stack_file` is read unless another file is named.
    pub fn read(&self, project: &str, stack_file: Option<PathBuf>) -> Result<Vec<(String, Value)>> {
        let mut entries = BTreeMap::new();
        let path = self.config_file.clone().or(stack_file);
        let in_file = || path.clone().unwrap_or_default().display().to_string();
        if let Some(path) = &path {
            let text = input::text(path)?;
            let passphrase = Passphrase::from_environment(|name| env::var_os(name))?;
            let warn = |warning| _ = writeln!(io::stderr(), "warning: {warning}");
            let read = parse(&text, passphrase, warn).and_then(|entries| by_full_key(entries, project));
            entries = read.with_context(in_file)?;
        }
        entries.extend(by_full_key(self.command_line_entries()?, project)?);
        entries.into_values().map(|ConfigEntry { key, value }| Ok((key, value.with_context(in_file)?))).collect()
    }

    /// The files that the options name, any of which may hold a secret.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.secret_file.iter().map(|(_, path)| path.into()).chain(self.config_file.clone())
    }

    fn command_line_entries(&self) -> Result<Vec<ConfigEntry>> {
        let secret = |key: &String, text: Result<String>| -> Result<ConfigEntry> {
            let text = text.with_context(|| format!("the secret `{key}`"))?;
            Ok(ConfigEntry { key: key.clone(), value: Ok(Value::Secret(text)) })
        };
        let mut entries = Vec::new();
        for (key, text) in &self.config {
            entries.push(ConfigEntry { key: key.clone(), value: Ok(Value::Plain(text.clone())) });
        }
        for (key, name) in &self.secret_env {
            entries.push(secret(key, input::secret_variable(name))?);
        }
        for (key, path) in &self.secret_file {
            entries.push(secret(key, input::secret_file(Path::new(path)))?);
        }
        Ok(entries)
    }
}

/// `size` and `shop:size` are one key in the project `shop`.
fn by_full_key(entries: Vec<ConfigEntry>, project: &str) -> Result<BTreeMap<String, ConfigEntry>> {
    let mut found = BTreeMap::new();
    for entry in entries {
        if let Some(earlier) = found.insert(config::full_key(project, &entry.key), entry) {
            bail!("`{}` is given twice", earlier.key);
        }
    }
    Ok(found)
}

/// The file of `--config-file`: a stack's file, with the extra key `secrets`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    config: IgnoredAny,
    secrets: Option<BTreeMap<String, Spanned<Json>>>,
    // Pulumi puts these in every stack's file, and they say nothing of the plain values.
    encryptionsalt: IgnoredAny,
    encryptedkey: IgnoredAny,
    secretsprovider: IgnoredAny,
    environment: IgnoredAny,
}

/// `config` means what it does to Pulumi. `secrets` is Wardian's own key, and a value there stays as it is written.
fn parse(yaml: &str, mut passphrase: Passphrase, mut warn: impl FnMut(String)) -> Result<Vec<ConfigEntry>> {
    let mut entries = Vec::new();
    for (key, value) in secrets(yaml)? {
        let text = as_written(value, yaml).with_context(|| format!("`{key}`"))?;
        entries.push(ConfigEntry { key, value: Ok(Value::Secret(text)) });
    }
    let file = StackFile::parse(yaml).map_err(|problem| anyhow!(problem))?;
    ensure!(
        !file.has_environment,
        "the service cannot open its ESC `environment`; give the values with `--config-file`"
    );
    for warning in file.warnings() {
        warn(warning);
    }
    for (key, mut value) in file.config {
        let value = match passphrase.decrypt(file.salt.as_deref(), &mut value) {
            Ok(false) => Ok(Value::Plain(config::text_of(value))),
            Ok(true) => Ok(Value::Secret(config::text_of(value))),
            Err(_) if file.salt.is_none() => Ok(Value::Encrypted(value.to_string())),
            Err(reason) => Err(anyhow!(
                "`{key}`: it holds a `secure` value, and {reason}; or give its plain text with `--secret-env`, or take it \
                 out of the file if the stack remembers it"
            )),
        };
        entries.push(ConfigEntry { key, value });
    }
    Ok(entries)
}

fn secrets(yaml: &str) -> Result<BTreeMap<String, Spanned<Json>>> {
    // `no` and `0012` must stay text. A password that starts with `!` must not vanish as a tag.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        reject_unsupported_tags: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
    };
    let file = serde_saphyr::from_str_with_options::<Option<ConfigFile>>(yaml, options).map_err(describe_yaml_error)?;
    Ok(file.and_then(|file| file.secrets).unwrap_or_default())
}

/// Quotes no value and no line of the file, since any may be a secret.
fn describe_yaml_error(error: YamlError) -> anyhow::Error {
    match error.without_snippet() {
        YamlError::UnsupportedTag { location, .. } => {
            anyhow!("the value at line {} needs quotes, or YAML takes it for a tag", location.line())
        }
        error => anyhow!(error.render_with_formatter(&UserMessageFormatter)),
    }
}

fn as_written(Spanned { value, defined, .. }: Spanned<Json>, yaml: &str) -> Result<String> {
    ensure!(!is_encrypted(&value), "it holds a `secure` value, which belongs under `config`");
    let written = || {
        let start = usize::try_from(defined.span().byte_offset()?).ok()?;
        let length = usize::try_from(defined.span().byte_len()?).ok()?;
        yaml.get(start..)?.get(..length)
    };
    match value {
        Json::Null => bail!("it has no value; write \"\" for an empty one, and quote one that starts with `#` or `&`"),
        // `12e4567` is too large for a number, and arrives as infinity.
        Json::String(text) if text.ends_with(".inf") && written().is_some_and(|raw| raw.parse::<f64>().is_ok()) => {
            Ok(written().map_or(text, str::to_owned))
        }
        Json::String(text) => Ok(text),
        // `1.10` is not `1.1`.
        Json::Number(number) => Ok(written().map_or_else(|| number.to_string(), str::to_owned)),
        other => Ok(other.to_string()),
    }
}

/// The recursion is safe because the YAML parser has bounded the depth.
fn is_encrypted(value: &Json) -> bool {
    match value {
        _ if ciphertext_of(value).is_some() => true,
        Json::Object(map) => map.values().any(is_encrypted),
        Json::Array(items) => items.iter().any(is_encrypted),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(yaml: &str) -> String {
        let entry = |ConfigEntry { key, value }| match value? {
            Value::Plain(text) => anyhow::Ok(format!("{key}={text}")),
            Value::Secret(text) => Ok(format!("secret {key}={text}")),
            Value::Encrypted(json) => Ok(format!("encrypted {key}={json}")),
        };
        let entries = parse(yaml, Passphrase::default(), drop).and_then(|entries| by_full_key(entries, "shop"));
        match entries.and_then(|entries| entries.into_values().map(entry).collect::<Result<Vec<_>>>()) {
            Ok(entries) => entries.join("; "),
            Err(error) => format!("{error:#}"),
        }
    }

    #[test]
    fn a_secret_reaches_the_program_as_it_was_written() {
        assert_eq!(read("# Nothing yet.\n"), "");
        assert_eq!(read("encryptionsalt: v1:x\nconfig:\nsecrets:\n  pin: 0012\n"), "secret pin=0012");
        assert_eq!(
            read("# Größe\r\nsecrets:\r\n  a: &v 1.10 # é\r\n  b: *v\r\n  c: no\r\n  d: 12e4567\r\n  e: 0x1F\r\n"),
            "secret a=1.10; secret b=1.10; secret c=no; secret d=12e4567; secret e=0x1F"
        );
        assert_eq!(read("config: {db: [{secure: abc}]}"), r#"encrypted db=[{"secure":"abc"}]"#);
        assert_eq!(read("secrets: {tags: {id: [007, 7, true, no]}}"), r#"secret tags={"id":["007",7,true,"no"]}"#);
    }

    #[test]
    fn a_mistake_is_named_without_a_secret() {
        for (yaml, expected) in [
            ("config: {size: 1}\nsecrets: {shop:size: hunter2}", "`shop:size` is given twice"),
            ("secret:\n  key: hunter2", "unknown field `secret`"),
            ("secrets: hunter2", "line 1"),
            ("secrets:\n  key: #hunter2", "`key`: it has no value"),
            ("secrets:\n  key: !hunter2", "line 2 needs quotes"),
            ("secrets:\n  key: {secure: hunter2}", "`key`: it holds a `secure` value"),
            ("secrets:\n  key: *hunter2", "line 2"),
            ("secrets:\n  key: hunter2: x", "line 2"),
            ("encryptionsalt: v1:x\nconfig:\n  db: [{secure: hunter2}]", "`db`: it holds a `secure` value"),
        ] {
            assert!(read(yaml).contains(expected) && !read(yaml).contains("hunter2"), "{yaml}: {}", read(yaml));
        }
    }
}
