//! The stack's configuration, read into any type through serde.

use serde::de::DeserializeOwned;

use crate::boundary::{host, wit};
use crate::data::{CoercingDeserializer, Data};
use crate::executor::Site;
use crate::output::{Absence, Marks, Settled};
use crate::{Error, Output, Result};

/// The stack's configuration.
///
/// A key is in the project's namespace unless it names another namespace, as `aws:region` does. A value can be read as
/// a string, a number or a boolean. A structured value can be read as any type that implements `Deserialize`.
///
/// ```no_run
/// # use wardian::prelude::*;
/// # fn example(stack: Stack) -> Result<()> {
/// let config = stack.config();
/// let region: String = config.require("aws:region")?;
/// let replicas: u32 = config.get("replicas")?.unwrap_or(1);
/// let zones: Vec<String> = config.require("zones")?;
/// let password: Output<String> = config.require_secret("password")?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Config {
    project: String,
}

impl Config {
    pub(crate) fn new(project: &str) -> Self {
        Self { project: project.into() }
    }

    /// Reads an optional value, and returns `None` if the key is not set. Returns an error if the value is a secret,
    /// which would lose its secrecy here: use [`get_secret`](Self::get_secret) instead.
    #[track_caller]
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        match self.lookup(key) {
            (key, Some(setting)) if setting.secret => Err(Error::at(
                Site::caller(),
                format_args!(
                    "configuration `{key}` is secret: read it with `get_secret` or `require_secret`, which keep it so"
                ),
            )),
            (key, Some(setting)) => parse(&key, setting, false).map(Some),
            (_, None) => Ok(None),
        }
    }

    /// Reads a required value. Returns an error if the key is not set, or if the value is a secret, which would lose
    /// its secrecy here: use [`require_secret`](Self::require_secret) instead.
    #[track_caller]
    pub fn require<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        self.required(self.get(key)?, key, "")
    }

    /// Reads an optional value as a secret output, and returns `None` if the key is not set. The value need not be
    /// stored as a secret.
    #[track_caller]
    pub fn get_secret<T: DeserializeOwned + 'static>(&self, key: &str) -> Result<Option<Output<T>>> {
        let (key, Some(setting)) = self.lookup(key) else { return Ok(None) };
        // `wardian check` has no key with which to decrypt a secret, so the value is unknown there.
        if matches!(setting.parsed.as_deref(), Some([wit::Node::Unknown])) {
            return Ok(Some(Output::constant(Settled { value: Err(Absence::Unknown(None)), marks: Marks::secret() })));
        }
        host().conceal(vec![wit::Node::Text(setting.text.clone())]);
        if let Some(parsed) = &setting.parsed {
            host().conceal(parsed.clone());
        }
        let value = parse(&key, setting, true)?;
        Ok(Some(Output::constant(Settled { value: Ok(value), marks: Marks::secret() })))
    }

    /// Reads a required value as a secret output. Returns an error if the key is not set. The value need not be stored
    /// as a secret.
    #[track_caller]
    pub fn require_secret<T: DeserializeOwned + 'static>(&self, key: &str) -> Result<Output<T>> {
        self.required(self.get_secret(key)?, key, " --secret")
    }

    fn full_key(&self, key: &str) -> String {
        if key.contains(':') { key.into() } else { format!("{}:{key}", self.project) }
    }

    fn lookup(&self, key: &str) -> (String, Option<wit::Setting>) {
        let key = self.full_key(key);
        let setting = host().config(&key);
        (key, setting)
    }

    #[track_caller]
    fn required<T>(&self, value: Option<T>, key: &str, flag: &str) -> Result<T> {
        let Some(value) = value else {
            let key = self.full_key(key);
            let help = format!("set it with `pulumi config set{flag} {key} VALUE`");
            return Err(Error::at(Site::caller(), format_args!("configuration `{key}` is missing: {help}")));
        };
        Ok(value)
    }
}

#[track_caller]
fn parse<T: DeserializeOwned>(key: &str, setting: wit::Setting, is_secret: bool) -> Result<T> {
    let parsed = setting.parsed.map(Data::from_nodes);
    match T::deserialize(CoercingDeserializer::new(&setting.text, parsed.as_ref())) {
        Ok(value) => Ok(value),
        Err(mismatch) => {
            let mismatch = mismatch.redacted_if(is_secret);
            let flag = if mismatch.is_nested() { " --path" } else { "" };
            let path = mismatch.path_from(key);
            Err(Error::at(
                Site::caller(),
                format_args!(
                    "configuration `{path}` is mistyped: {}; correct it with `pulumi config set{flag}`",
                    mismatch.message
                ),
            ))
        }
    }
}
