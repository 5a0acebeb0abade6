//! Which tokens a tenant's providers get, in place of a cloud's keys.

use std::collections::BTreeMap;
use std::time::Duration;

use wardian_project::OptionError;
use wardian_project::settings_file::Entry;
use wardian_service_operation::{Identity, StackName};
use wardian_service_store::Operation;

use super::scalar;
use crate::app_state::AppState;
use crate::error::{Result, ServiceError};

const KEYS: &[&str] = &["environment", "files", "lifetime"];
const PLACEHOLDERS: [&str; 5] = ["{tenant}", "{project}", "{stack}", "{kind}", "{access}"];

const DEFAULT_LIFETIME: Duration = Duration::from_secs(15 * 60);
const MIN_LIFETIME: Duration = Duration::from_secs(5);
const MAX_LIFETIME: Duration = Duration::from_secs(3_600);

#[derive(Debug, Clone)]
pub(crate) struct IdentitySettings {
    /// Each token's audience, by the name of the variable that gets its file's path.
    files: BTreeMap<String, String>,
    /// Variables whose values may have placeholders.
    environment: BTreeMap<String, String>,
    lifetime: Duration,
}

impl IdentitySettings {
    pub(super) fn read(entry: &Entry) -> Result<Self, OptionError> {
        const EXPECTED: &str =
            "a map with `files`, such as `{ files: { AWS_WEB_IDENTITY_TOKEN_FILE: sts.amazonaws.com } }`";
        let mut identity = Self { files: BTreeMap::new(), environment: BTreeMap::new(), lifetime: DEFAULT_LIFETIME };
        for key in entry.entries(EXPECTED)? {
            match key.name {
                "environment" => {
                    for variable in key.entries("a map of variables")? {
                        identity.environment.insert(variable.name.into(), template(&variable)?);
                    }
                }
                "files" => {
                    for file in key.entries("a map from variables to audiences")? {
                        identity.files.insert(file.name.into(), file.text("the token's audience")?);
                    }
                }
                "lifetime" => {
                    let lifetime = key.duration().filter(|time| (MIN_LIFETIME..=MAX_LIFETIME).contains(time));
                    identity.lifetime = lifetime.ok_or_else(|| key.mistyped("a time from `5s` to `1h`"))?;
                }
                _ => return Err(key.unknown_among(KEYS, &[("", KEYS)])),
            }
        }
        if identity.files.is_empty() { Err(entry.mistyped(EXPECTED)) } else { Ok(identity) }
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = &String> {
        self.files.keys().chain(self.environment.keys())
    }

    pub fn for_operation(&self, app: &AppState, operation: &Operation, stack: &StackName) -> Result<Identity> {
        let issuer = app.issuer.as_ref().ok_or(ServiceError::NoIssuer)?;
        let access = if operation.kind.is_read_only() { "read" } else { "write" };
        let values = [&operation.tenant, stack.project(), stack.name(), operation.kind.as_str(), access];
        let fill = |text: &String| {
            PLACEHOLDERS.iter().zip(values).fold(text.clone(), |text, (name, value)| text.replace(name, value))
        };
        Ok(Identity {
            files: self.files.clone(),
            environment: self.environment.iter().map(|(name, text)| (name.clone(), fill(text))).collect(),
            lifetime: self.lifetime,
            issuer: Box::new(issuer.for_operation(operation, stack, self.lifetime)),
        })
    }
}

fn template(entry: &Entry) -> Result<String, OptionError> {
    let text = scalar(entry)?;
    if PLACEHOLDERS.iter().fold(text.clone(), |rest, name| rest.replace(name, "")).contains(['{', '}']) {
        return Err(
            entry.mistyped("text whose only braces are `{tenant}`, `{project}`, `{stack}`, `{kind}` or `{access}`")
        );
    }
    Ok(text)
}
