//! A program as data. `tests/tools/pulumi/generated` reads the same JSON.

use serde::{Deserialize, Serialize};

/// Declarations refer to earlier ones by this.
pub type Id = u32;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    #[default]
    Custom,
    Read,
    Provider,
    Component,
    Remote,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Declaration {
    pub id: Id,
    pub kind: Kind,
    pub token: String,
    pub name: String,
    /// The resource whose output `value` is this one's input. With none the input is a literal.
    pub value_of: Option<Id>,
    pub is_secret: bool,
    pub has_secret_output: bool,

    pub parent: Option<Id>,
    pub provider: Option<Id>,
    pub providers: Vec<Id>,
    pub depends_on: Vec<Id>,
    pub protect: Option<bool>,
    pub retain_on_delete: Option<bool>,
    pub deleted_with: Option<Id>,
    pub aliases: Vec<Former>,
    /// The transform only logs what it is given. One that changes a resource loses some of its options in Go.
    pub has_transform: bool,

    /// Rust runs this as the component's body. Go gives the component as the parent of each that has no other.
    pub body: Vec<Declaration>,
}

/// An alias.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Former {
    pub name: Option<String>,
    pub token: Option<String>,
    pub parent: Option<Id>,
    pub had_no_parent: bool,
}
