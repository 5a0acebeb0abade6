//! A policy pack's description of itself.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use wardian_proto::{
    AnalyzerInfo, Dependencies, EnforcementLevel, PolicyConfigSchema, PolicyInfo, PolicySeverity, PolicyType, Struct,
    UrnTable,
};
use wardian_report::Style;
use wardian_value::Value;

/// The longest name that Pulumi's own SDKs give a pack.
const MAX_NAME_BYTES: usize = 100;

#[derive(Deserialize)]
pub(crate) struct Pack {
    pub name: String,
    pub version: String,
    pub policies: Vec<Policy>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Policy {
    pub name: String,
    description: String,
    level: DeclaredLevel,
    severity: Option<DeclaredSeverity>,
    settings: SettingsSchema,
    validate: bool,
    remediate: bool,
    validate_stack: bool,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum DeclaredLevel {
    Advisory,
    Mandatory,
    Remediate,
    Disabled,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum DeclaredSeverity {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Deserialize)]
struct SettingsSchema {
    /// The engine panics at a schema that is not a map.
    properties: BTreeMap<String, Map<String, Json>>,
    #[serde(default)]
    required: Vec<String>,
}

/// Which of its checks the engine asks a pack to run.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Remediate,
    Validate,
    ValidateStack,
}

impl Stage {
    pub fn kind(self) -> &'static str {
        match self {
            Stage::Remediate => "remediate",
            Stage::Validate => "validate",
            Stage::ValidateStack => "validate-stack",
        }
    }
}

impl Pack {
    /// The error is a message for the pack's author.
    pub fn read(answer: &Value) -> Result<Self, String> {
        if answer.view().get("policies").is_none() {
            let help = "end its entry point with `Pack::new(..).policy(..).serve().await`";
            return Err(format!("this component is no policy pack: {help}"));
        }
        let json = answer.view().to_json().map_err(|kind| format!("a value in the pack's description is {kind}"))?;
        let pack = Self::deserialize(json).map_err(|error| format!("cannot read the pack's description: {error}"))?;
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if !(1..=MAX_NAME_BYTES).contains(&pack.name.len()) || !pack.name.chars().all(is_allowed) {
            let rule = format!("1 to {MAX_NAME_BYTES} letters, digits, `-`, `_` and `.`");
            return Err(format!("a policy pack cannot be named {:?}: use {rule}", pack.name));
        }
        let mut seen = HashSet::new();
        for Policy { name, settings, .. } in &pack.policies {
            let problem = match name.as_str() {
                "all" => "a pack's configuration means every policy by that",
                _ if name.is_empty() || !name.chars().all(is_allowed) => "use letters, digits, `-`, `_` and `.`",
                _ if !seen.insert(name) => "another policy of the pack is",
                _ if settings.properties.contains_key("enforcementLevel") => {
                    return Err(format!("the policy `{name}` has a setting `enforcementLevel`, which is the engine's"));
                }
                _ => continue,
            };
            return Err(format!("a policy cannot be named {name:?}: {problem}"));
        }
        Ok(pack)
    }

    pub fn info(&self) -> Result<AnalyzerInfo, String> {
        Ok(AnalyzerInfo {
            name: self.name.clone(),
            version: self.version.clone(),
            policies: self.policies.iter().map(Policy::info).collect::<Result<_, _>>()?,
            supports_config: true,
        })
    }
}

impl Policy {
    /// The level that applies unless the policy is configured with another.
    pub fn level(&self) -> EnforcementLevel {
        match self.level {
            DeclaredLevel::Advisory => EnforcementLevel::Advisory,
            DeclaredLevel::Mandatory => EnforcementLevel::Mandatory,
            DeclaredLevel::Remediate => EnforcementLevel::Remediate,
            DeclaredLevel::Disabled => EnforcementLevel::Disabled,
        }
    }

    pub fn runs(&self, stage: Stage, level: EnforcementLevel) -> bool {
        match stage {
            _ if level == EnforcementLevel::Disabled => false,
            Stage::Remediate => self.remediate && level == EnforcementLevel::Remediate,
            Stage::Validate => self.validate,
            Stage::ValidateStack => self.validate_stack,
        }
    }

    /// The description, quoted for the CLI.
    pub fn quoted_description(&self) -> String {
        Style::Pulumi.quote(&self.description)
    }

    fn info(&self) -> Result<PolicyInfo, String> {
        let schemas = self.settings.properties.iter().map(|(key, schema)| (key, Json::from(schema.clone()).into()));
        let properties = Struct::encode(Value::map(schemas).view(), &UrnTable::default(), Dependencies::Drop);
        let properties = properties.map_err(|error| format!("cannot send the settings of `{}`: {error}", self.name))?;
        let severity = self.severity.map_or(PolicySeverity::Unspecified, |severity| match severity {
            DeclaredSeverity::Low => PolicySeverity::Low,
            DeclaredSeverity::Medium => PolicySeverity::Medium,
            DeclaredSeverity::High => PolicySeverity::High,
            DeclaredSeverity::Critical => PolicySeverity::Critical,
        });
        Ok(PolicyInfo {
            name: self.name.clone(),
            description: self.quoted_description(),
            enforcement_level: self.level().into(),
            config_schema: Some(PolicyConfigSchema {
                properties: Some(properties),
                required: self.settings.required.clone(),
            }),
            policy_type: if self.validate_stack { PolicyType::Stack } else { PolicyType::Resource }.into(),
            severity: severity.into(),
        })
    }
}
