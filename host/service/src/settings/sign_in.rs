//! A tenant's rules on who may sign in, and with which rights.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Map, Value as Json, json};
use wardian_project::OptionError;
use wardian_project::settings_file::Entry;
use wildmatch::WildMatchPattern;

use super::{scalar, stack_patterns};
use crate::config::values::issuer;
use crate::scope::{Scope, StackPatterns};
use crate::to_proto::{self, RIGHTS, right_bit, right_name};

const KEYS: &[&str] = &["claims", "issuer", "lifetime", "rights", "stacks"];

const DEFAULT_LIFETIME: Duration = Duration::from_secs(3_600);
const MAX_LIFETIME: Duration = Duration::from_secs(24 * 3_600);

const RULE: &str = "a rule with an `issuer`, `rights`, and `claims` of which one says more than `*`";

/// Only `*` is a wildcard in it.
type Pattern = WildMatchPattern<'*', '\0'>;

#[derive(Debug, Clone)]
pub(crate) struct SignInRule {
    pub issuer: String,
    /// Each of these claims must match one of its patterns.
    claims: BTreeMap<String, Vec<String>>,
    pub scope: Scope,
    pub lifetime: Duration,
}

impl SignInRule {
    pub(super) fn read(entry: &Entry) -> Result<Self, OptionError> {
        let scope = Scope { rights: 0, stacks: StackPatterns::all() };
        let mut rule = Self { issuer: String::new(), claims: BTreeMap::new(), scope, lifetime: DEFAULT_LIFETIME };
        for key in entry.entries(RULE)? {
            match key.name {
                "claims" => rule.claims = claims(&key)?,
                "issuer" => rule.issuer = issuer(&key)?,
                "lifetime" => {
                    let lifetime = key.duration().filter(|it| (Duration::from_secs(1)..=MAX_LIFETIME).contains(it));
                    rule.lifetime = lifetime.ok_or_else(|| key.mistyped("a time of at most `24h`"))?;
                }
                "rights" => rule.scope.rights = rights(&key)?,
                "stacks" => rule.scope.stacks = stack_patterns(&key)?,
                _ => return Err(key.unknown_among(KEYS, &[("", KEYS)])),
            }
        }
        // Anyone at all can get a token from a public provider.
        let is_specific = |patterns: &Vec<String>| patterns.iter().all(|it| it.contains(char::is_alphanumeric));
        if rule.issuer.is_empty() || rule.scope.rights == 0 || !rule.claims.values().any(is_specific) {
            return Err(entry.mistyped(RULE));
        }
        Ok(rule)
    }

    /// The rule as the audit log records it.
    pub fn describe(&self) -> Json {
        let rights = Vec::from_iter(to_proto::rights(self.scope.rights).map(right_name));
        json!({"issuer": self.issuer, "claims": self.claims, "rights": rights, "stacks": self.scope.stacks})
    }

    /// A claim that is a list matches if one of its items does.
    pub fn admits(&self, issuer: &str, claims: &Map<String, Json>) -> bool {
        let matches = |(name, patterns): (&String, &Vec<String>)| {
            let texts = match claims.get(name) {
                Some(Json::Array(items)) => Vec::from_iter(items.iter().filter_map(text_of)),
                claim => Vec::from_iter(claim.and_then(text_of)),
            };
            patterns.iter().any(|pattern| texts.iter().any(|text| Pattern::new(pattern).matches(text)))
        };
        self.issuer == issuer
            && self.claims.iter().all(matches)
            && !(has_unverified_email(claims) && self.claims.contains_key("email"))
    }
}

/// Some providers let people type any address.
pub(crate) fn has_unverified_email(claims: &Map<String, Json>) -> bool {
    claims.get("email_verified").and_then(text_of).is_some_and(|text| text != "true")
}

fn text_of(claim: &Json) -> Option<String> {
    match claim {
        Json::String(text) => Some(text.clone()),
        Json::Bool(_) | Json::Number(_) => Some(claim.to_string()),
        _ => None,
    }
}

fn claims(entry: &Entry) -> Result<BTreeMap<String, Vec<String>>, OptionError> {
    let mut claims = BTreeMap::new();
    for claim in entry.entries("a map, such as `{ groups: platform }`")? {
        let patterns = claim.items().iter().map(scalar).collect::<Result<Vec<_>, _>>()?;
        if patterns.is_empty() {
            return Err(claim.mistyped("a pattern, or a list of patterns"));
        }
        claims.insert(claim.name.to_owned(), patterns);
    }
    Ok(claims)
}

fn rights(entry: &Entry) -> Result<i64, OptionError> {
    const EXPECTED: &str = "`read`, `preview`, `update`, `destroy`, `approve`, `manage` or `direct`";
    let mut bits = 0;
    for item in entry.items() {
        let name = item.text(EXPECTED)?;
        let right = RIGHTS.into_iter().find(|right| right_name(*right) == name);
        bits |= right_bit(right.ok_or_else(|| item.mistyped(EXPECTED))?);
    }
    Ok(bits)
}
