//! On which stacks a token has its rights.

use serde::{Deserialize, Serialize};
use wardian_service_store::Token;
use wildmatch::WildMatch;

const MAX_PATTERNS: usize = 100;
const MAX_PATTERN_BYTES: usize = 201;

/// Patterns of `PROJECT/STACK`, in which `*` stands for any text. With none, no stack matches.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct StackPatterns(Vec<String>);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Scope {
    /// A bit for each right.
    pub rights: i64,
    pub stacks: StackPatterns,
}

pub(crate) struct Scopes(pub Vec<Scope>);

impl StackPatterns {
    pub fn all() -> Self {
        Self(vec!["*".into()])
    }

    /// A pattern that could match nothing is refused, since it would protect nothing.
    pub fn add(&mut self, pattern: &str) -> Result<(), String> {
        let is_part =
            |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_.-*".contains(c));
        let is_pattern =
            pattern == "*" || pattern.split_once('/').is_some_and(|(project, name)| is_part(project) && is_part(name));
        if !is_pattern || pattern.len() > MAX_PATTERN_BYTES {
            let shown = wardian_report::clip(pattern, MAX_PATTERN_BYTES);
            return Err(format!("{shown:?} is no pattern of stacks: write `PROJECT/STACK`, with `*` for any text"));
        }
        if self.0.len() == MAX_PATTERNS {
            return Err(format!("a list has at most {MAX_PATTERNS} patterns of stacks"));
        }
        self.0.push(pattern.into());
        Ok(())
    }

    pub fn matches(&self, stack: &str) -> bool {
        self.0.iter().any(|pattern| WildMatch::new(pattern).matches(stack))
    }

    fn matches_all(&self) -> bool {
        self.0.iter().any(|pattern| matches!(pattern.as_str(), "*" | "*/*"))
    }
}

impl From<StackPatterns> for Vec<String> {
    fn from(patterns: StackPatterns) -> Self {
        patterns.0
    }
}

impl Scopes {
    /// A token whose scopes cannot be read has none.
    pub fn of(token: &Token) -> Self {
        if token.scopes.is_empty() {
            return Self(vec![Scope { rights: token.rights, stacks: StackPatterns::all() }]);
        }
        Self(serde_json::from_str(&token.scopes).unwrap_or_default())
    }

    /// A token that has these scopes and nothing else.
    pub fn to_token(&self) -> Token {
        let rights = self.rights_where(|_| true);
        let scopes = if rights == self.rights_on_all() { String::new() } else { serde_json::json!(self.0).to_string() };
        Token { rights, scopes, ..Token::default() }
    }

    pub fn rights_on(&self, stack: &str) -> i64 {
        self.rights_where(|stacks| stacks.matches(stack))
    }

    pub fn rights_on_all(&self) -> i64 {
        self.rights_where(StackPatterns::matches_all)
    }

    fn rights_where(&self, applies: impl Fn(&StackPatterns) -> bool) -> i64 {
        self.0.iter().filter(|scope| applies(&scope.stacks)).fold(0, |rights, scope| rights | scope.rights)
    }
}
