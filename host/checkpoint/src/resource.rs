//! One resource of a state, and a step that has begun on one.

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use serde_json::value::{RawValue, to_raw_value};
use wardian_value::Urn;

use crate::{Cipher, StateError, secrets};

/// Each value stays as the engine wrote it, so no key is lost and no depth is too great. A value of the wrong type
/// reads as absent.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Resource(IndexMap<String, Box<RawValue>>);

/// A step that the engine has begun, and has not seen end.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PendingStep {
    pub resource: Resource,
    /// Such as `creating`.
    #[serde(rename = "type")]
    activity: String,
}

impl Resource {
    pub fn urn(&self) -> String {
        self.get("urn")
    }

    pub fn type_token(&self) -> String {
        self.get("type")
    }

    pub fn id(&self) -> String {
        self.get("id")
    }

    /// Its parent's URN, or empty.
    pub fn parent(&self) -> String {
        self.get("parent")
    }

    pub fn is_protected(&self) -> bool {
        self.get("protect")
    }

    /// Its `inputs` or its `outputs`. With no cipher, each secret reads `"[secret]"`.
    pub fn values(&self, key: &str, cipher: Option<&Cipher>) -> Result<Json, StateError> {
        let mut values = self.stored_values(key)?;
        secrets::unwrap_all(&mut values, cipher)?;
        Ok(values)
    }

    /// Its `inputs` or its `outputs`, in which each secret stays marked and has its value under
    /// [`COMPARED`](secrets::COMPARED). Two ciphertexts of one value differ, so only this form says whether a secret
    /// has changed.
    pub fn comparable_values(&self, key: &str, cipher: &Cipher) -> Result<Json, StateError> {
        let mut values = self.stored_values(key)?;
        secrets::make_comparable(&mut values, cipher)?;
        Ok(values)
    }

    fn stored_values(&self, key: &str) -> Result<Json, StateError> {
        Ok(serde_json::from_str(self.raw(key).map_or("{}", RawValue::get))?)
    }

    /// Whether deleting it asks a provider to delete something. That is not so for a component resource, for a
    /// provider, or for a resource that is only read.
    pub fn is_managed(&self) -> bool {
        self.get("custom") && !self.get::<bool>("external") && !self.type_token().starts_with(Urn::PROVIDER_PREFIX)
    }

    /// Whether it exists, and has not been replaced.
    pub fn is_live(&self) -> bool {
        !self.get::<bool>("delete") && !self.get::<bool>("pendingReplacement")
    }

    pub(crate) fn is_root(&self) -> bool {
        self.type_token() == Urn::STACK_TYPE && self.parent().is_empty()
    }

    /// The approximate length of its JSON, in bytes.
    pub fn size(&self) -> u64 {
        self.0.iter().map(|(key, value)| (key.len() + value.get().len() + r#""":,"#.len()) as u64).sum()
    }

    pub(crate) fn get<T: DeserializeOwned + Default>(&self, key: &str) -> T {
        self.raw(key).and_then(|value| serde_json::from_str(value.get()).ok()).unwrap_or_default()
    }

    pub(crate) fn raw(&self, key: &str) -> Option<&RawValue> {
        self.0.get(key).map(AsRef::as_ref)
    }

    pub(crate) fn set(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        self.0.insert(key.into(), to_raw_value(value).expect("a resource holds only what JSON can"));
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.0.shift_remove(key);
    }

    /// Changes a value if the resource has it. An empty result is left out, as the engine leaves it out.
    pub(crate) fn update<T>(&mut self, key: &str, change: impl FnOnce(&mut T))
    where
        T: Serialize + DeserializeOwned + Default + PartialEq,
    {
        if !self.0.contains_key(key) {
            return;
        }
        let mut value = self.get(key);
        change(&mut value);
        if value == T::default() { self.remove(key) } else { self.set(key, &value) }
    }

    /// A copy with only these keys.
    pub(crate) fn with_only(&self, keys: &[&str]) -> Self {
        let kept = self.0.iter().filter(|(key, _)| keys.contains(&key.as_str()));
        Self(kept.map(|(key, value)| (key.clone(), value.clone())).collect())
    }
}

impl PendingStep {
    /// The step as the engine's events spell it, such as `create`.
    pub fn op(&self) -> &str {
        match self.activity.as_str() {
            "creating" => "create",
            "updating" => "update",
            "deleting" => "delete",
            "reading" => "read",
            "importing" => "import",
            other => other,
        }
    }
}
