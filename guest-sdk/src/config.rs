//! The stack's configuration, read into any type through serde.

use serde::de::DeserializeOwned;

use crate::boundary::{host, wit};
use crate::data::{Data, Text};
use crate::executor::Site;
use crate::output::{Absence, Marks, Settled};
use crate::{Error, Output, Result};

/// The stack's configuration.
///
/// A key belongs to the project unless it names its namespace, as `aws:region` does. A value can be read as a string, a
/// number, a boolean, or, if it is structured, as any type that implements `Deserialize`.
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

    /// Reads a value that may be absent. A secret is refused, since it would lose its secrecy here.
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

    /// Reads a value that must be there. A secret is refused, since it would lose its secrecy here.
    #[track_caller]
    pub fn require<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        self.required(self.get(key)?, key, "")
    }

    /// Reads a value that may be absent, as a secret. It need not be stored as one.
    #[track_caller]
    pub fn get_secret<T: DeserializeOwned + 'static>(&self, key: &str) -> Result<Option<Output<T>>> {
        let (key, Some(setting)) = self.lookup(key) else { return Ok(None) };
        // A check of the program has no key to decrypt it with.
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

    /// Reads a value that must be there, as a secret. It need not be stored as one.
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
            let cure = format!("set it with `pulumi config set{flag} {key} VALUE`");
            return Err(Error::at(Site::caller(), format_args!("configuration `{key}` is missing: {cure}")));
        };
        Ok(value)
    }
}

#[track_caller]
fn parse<T: DeserializeOwned>(key: &str, setting: wit::Setting, is_secret: bool) -> Result<T> {
    let parsed = setting.parsed.map(Data::from_nodes);
    match T::deserialize(Text::new(&setting.text, parsed.as_ref())) {
        Ok(value) => Ok(value),
        Err(mismatch) => {
            let mismatch = mismatch.withheld_if(is_secret);
            let flag = if mismatch.is_nested() { " --path" } else { "" };
            let place = mismatch.place_in(key);
            Err(Error::at(
                Site::caller(),
                format_args!(
                    "configuration `{place}` is mistyped: {}; correct it with `pulumi config set{flag}`",
                    mismatch.message
                ),
            ))
        }
    }
}
