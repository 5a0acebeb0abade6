//! The configuration in a request, and the one that a stack remembers.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};
use wardian_checkpoint::Cipher;
use wardian_project::config::{ciphertext_of, text_of};
use wardian_service_operation::StackName;
use wardian_service_store::Stack;

use super::auth::{Caller, Principal};
use super::error::{Result, invalid, not_found};
use crate::app_state::show_size;
use crate::configuration::{Configuration, HIDDEN};
use crate::proto::{self, Right};
use crate::request::RecordedRequest;
use crate::vault::Vault;

const MAX_KEYS: usize = 2000;
const MAX_KEY_BYTES: usize = 256;

/// The most that a stack remembers. It is also gRPC's usual limit on a whole request.
const MAX_BYTES: u64 = 4 << 20;

/// The values in a request, by their keys as the caller spells them.
pub(super) struct GivenValues {
    pub config: BTreeMap<String, String>,
    pub secrets: BTreeMap<String, String>,
    pub encrypted: BTreeMap<String, String>,
}

impl Caller {
    /// Returns the values, and the keys of those that came encrypted.
    pub(super) fn read_values(
        &self,
        stack: &StackName,
        given: GivenValues,
    ) -> Result<(Configuration, BTreeSet<String>)> {
        require_few(given.config.len() + given.secrets.len() + given.encrypted.len())?;
        let mut keys = BTreeSet::new();
        let mut with_full_keys = |values: BTreeMap<String, String>| -> Result<BTreeMap<String, String>> {
            let mut by_full_key = BTreeMap::new();
            for (key, value) in values {
                let key = full_key(stack.project(), &key)?;
                if !keys.insert(key.clone()) {
                    return Err(invalid(format!("the configuration has `{key}` twice")));
                }
                by_full_key.insert(key, value);
            }
            Ok(by_full_key)
        };
        let mut values =
            Configuration { config: with_full_keys(given.config)?, secrets: with_full_keys(given.secrets)? };
        let encrypted = with_full_keys(given.encrypted)?;
        if !encrypted.is_empty() {
            let cipher = Vault::open(&self.app().key, &self.tenant)?.cipher_for(&self.tenant.name, stack);
            for (key, json) in &encrypted {
                let text = decrypt(json, &cipher).ok_or_else(|| {
                    invalid(format!(
                        "`{key}` holds a `secure` value that this service has not encrypted for `{stack}`; give its \
                         plain text with `--secret-env`"
                    ))
                })?;
                values.secrets.insert(key.clone(), text);
            }
        }
        Ok((values, encrypted.into_keys().collect()))
    }

    pub async fn set_config(self, request: proto::SetConfigRequest) -> Result<proto::SetConfigResponse> {
        let proto::SetConfigRequest { stack, config, secrets, encrypted, remove } = request;
        let name = self.stack_name(stack, Right::Update)?;
        let (mut values, _) = self.read_values(&name, GivenValues { config, secrets, encrypted })?;
        let removed = remove.iter().map(|key| full_key(name.project(), key)).collect::<Result<BTreeSet<_>>>()?;
        self.require_service()?;
        self.write(move |records, caller| {
            let tenant = caller.tenant.name.clone();
            let name = name.to_string();
            let mut earlier = Configuration::of_stack(records, &caller.app().key, &tenant, &name)?;
            for key in &removed {
                earlier.remove(key).ok_or_else(|| not_found("value for the key", key))?;
            }
            let detail = json!({"stack": name, "set": Vec::from_iter(values.keys()), "removed": removed});
            let adds = values.keys().next().is_some();
            values.fill_from(earlier);
            require_few(values.keys().count())?;
            let sealed = values.seal_for_stack(&caller.app().key, &tenant, &name);
            if sealed.len() as u64 > MAX_BYTES {
                return Err(invalid(format!("a stack's configuration has at most {}", show_size(MAX_BYTES))));
            }

            let stack = records.stack_or_new(&tenant, &name)?;
            records.put_stack(&Stack { is_listed: true, ..stack })?;
            records.put_configuration(&tenant, &name, &sealed)?;
            if adds || removed.is_empty() {
                caller.require_storage(records, 0)?;
            }
            caller.actor().record(records, "config-set", detail)?;
            Ok(proto::SetConfigResponse {})
        })
        .await
    }

    pub async fn get_config(self, request: proto::GetConfigRequest) -> Result<proto::GetConfigResponse> {
        let proto::GetConfigRequest { stack, show_secrets, version, key } = request;
        let name = self.stack_name(stack, Right::Read)?;
        if show_secrets {
            self.require_secrets(&name.to_string())?;
        }
        let only = if key.is_empty() { None } else { Some(full_key(name.project(), &key)?) };
        let detail = json!({"stack": name.to_string(), "of": "configuration", "key": only});
        let read = self.read(move |records, caller| {
            let stack = caller.stack(records, &name)?;
            if version == 0 {
                return Ok(Configuration::of_stack(records, &caller.app().key, &stack.tenant, &stack.name)?);
            }
            let operation = caller.operation_of_version(records, &name, version.try_into().unwrap_or(i64::MAX))?;
            let recorded = RecordedRequest::read(records, &caller.app().key, &operation.id)?;
            Ok(recorded.ok_or_else(|| not_found("record of the operation", &operation.id))?.configuration)
        });
        let Configuration { config, secrets } = read.await?;

        let plain = config.into_iter().map(|(key, value)| proto::ConfigValue { key, value, secret: false });
        let secret = |(key, value)| proto::ConfigValue {
            key,
            value: if show_secrets { value } else { HIDDEN.into() },
            secret: true,
        };
        let mut values = Vec::from_iter(plain.chain(secrets.into_iter().map(secret)));
        values.sort_by(|one, other| one.key.cmp(&other.key));
        if let Some(key) = only {
            values.retain(|value| value.key == key);
            if values.is_empty() {
                return Err(not_found("value for the key", &key));
            }
        }
        if show_secrets && values.iter().any(|value| value.secret) {
            self.write(|records, caller| caller.record_secrets_shown(records, detail)).await?;
        }
        Ok(proto::GetConfigResponse { values })
    }
}

fn require_few(keys: usize) -> Result<()> {
    if keys > MAX_KEYS { Err(invalid(format!("a configuration has at most {MAX_KEYS} keys"))) } else { Ok(()) }
}

fn full_key(project: &str, key: &str) -> Result<String> {
    let (namespace, name) = key.split_once(':').unwrap_or((project, key));
    // The engine reads `a:config:b` as `a:b`, and refuses any other second colon.
    if key.len() > MAX_KEY_BYTES
        || key.contains(char::is_control)
        || [namespace, name].contains(&"")
        || name.contains(':')
    {
        let shown: String = key.chars().take(MAX_KEY_BYTES).collect();
        return Err(invalid(format!(
            "{shown:?} is no key: write `NAME` or `NAMESPACE:NAME`, in at most {MAX_KEY_BYTES} bytes"
        )));
    }
    Ok(format!("{namespace}:{name}"))
}

/// The text that a program gets for a value of a stack's file.
fn decrypt(json: &str, cipher: &Cipher) -> Option<String> {
    let mut value = serde_json::from_str(json).ok()?;
    let mut pending = vec![&mut value];
    while let Some(part) = pending.pop() {
        if let Some(encoded) = ciphertext_of(part) {
            let ciphertext = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
            *part = cipher.decrypt(&ciphertext)?.into();
            continue;
        }
        match part {
            Json::Object(map) => pending.extend(map.values_mut()),
            Json::Array(items) => pending.extend(items),
            _ => {}
        }
    }
    Some(text_of(value))
}
