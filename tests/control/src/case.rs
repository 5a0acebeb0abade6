//! What a test program needs besides its own files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use wardian_harness::Tools;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Nodejs,
    Python,
}

impl Language {
    /// Its name as a Pulumi runtime.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nodejs => "nodejs",
            Self::Python => "python",
        }
    }
}

/// One of the package sets in a suite's folder `packages`, which is named for its version of Pulumi's SDK.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Packages {
    #[default]
    Current,
    Previous,
    /// Node's has no `typescript`, so its SDK uses the 3.8 that it carries.
    Oldest,
}

impl Packages {
    pub const ALL: [Self; 3] = [Self::Current, Self::Previous, Self::Oldest];

    /// The folder that holds the set's `node_modules`, or its `venv`.
    pub fn folder(self, language: Language) -> PathBuf {
        let sets = if language == Language::Nodejs { "node-packages" } else { "python-packages" };
        let folder = Tools::cache().join(sets).join(format!("{self:?}").to_lowercase());
        folder.canonicalize().unwrap_or_else(|_| panic!("{} is missing: run `make setup`", folder.display()))
    }
}

/// A folder has this as `case.json`. A script has it in a comment that starts with `case:`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Case {
    pub language: Language,
    pub packages: Packages,
    /// The packages that are copied from the set into the project's own `node_modules`.
    pub install: Vec<String>,
    /// `main` in `Pulumi.yaml`.
    pub main: Option<String>,
    /// `runtime.options` in `Pulumi.yaml`, such as `grants`.
    pub options: Map<String, Json>,
    /// A key without a namespace is the project's. A value that is not a string is structured configuration.
    pub config: Map<String, Json>,
    pub secrets: Map<String, Json>,
    /// The variables that are set, besides `PATH` and `HOME`. The sandbox still needs a grant to read one.
    pub environment: BTreeMap<String, String>,
    /// The outputs of other stacks, by `organization/project/stack`. `{"secret": VALUE}` is a secret.
    pub stacks: BTreeMap<String, Map<String, Json>>,
    /// The keys of `config` that change for a second deployment, which the differential test then compares too.
    pub then: Map<String, Json>,
    /// Whether Node.js runs the type checker. It only transpiles otherwise.
    pub type_check: bool,
}

impl Case {
    /// Reads the comment at the start of a script. Its JSON may go on over the following lines of the comment.
    pub(crate) fn from_comment(script: &str) -> Self {
        let comment = script.lines().map_while(|line| line.strip_prefix("//").or(line.strip_prefix('#')));
        let comment = comment.collect::<Vec<_>>().join("\n");
        let Some((_, json)) = comment.split_once(" case:") else { return Self::default() };
        let mut values = serde_json::Deserializer::from_str(json).into_iter();
        let case = values.next().expect("JSON follows `case:`");
        case.unwrap_or_else(|error| panic!("the script's `case:` is invalid: {error}"))
    }

    pub fn python() -> Self {
        Self { language: Language::Python, ..Self::default() }
    }

    /// The folder of the case's package set.
    pub fn package_set(&self) -> PathBuf {
        self.packages.folder(self.language)
    }

    /// Adds an entry to one of the lists under `grants`.
    pub fn grant(&mut self, grant: &str, entry: &str) -> &mut Self {
        let grants = self.options.entry("grants").or_insert_with(|| Map::new().into());
        match &mut grants[grant] {
            Json::Array(entries) => entries.push(entry.into()),
            unset => *unset = vec![entry].into(),
        }
        self
    }
}
