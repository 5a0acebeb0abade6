//! Changes the form of every secret in a piece of state that has been parsed.

use serde_json::{Map, Value as Json};
use wardian_proto::signature;

use crate::Cipher;

/// A secret that is damaged, or is under another key.
#[derive(Debug, PartialEq, Eq)]
pub struct UnreadableSecret;

/// Encrypts each secret, into the form that a stored state has.
pub fn encrypt_all(json: &mut Json, cipher: &Cipher) -> Result<(), UnreadableSecret> {
    replace_each(json, |secret| Ok(wrapped("ciphertext", cipher.encrypt(&content(secret, cipher)?))))
}

/// Replaces each secret with its value, or with `"[secret]"` if there is no cipher.
pub fn unwrap_all(json: &mut Json, cipher: Option<&Cipher>) -> Result<(), UnreadableSecret> {
    replace_each(json, |secret| {
        let Some(cipher) = cipher else { return Ok("[secret]".into()) };
        let mut value = serde_json::from_str(&content(secret, cipher)?).map_err(|_| UnreadableSecret)?;
        // The engine does not encrypt a secret inside another a second time.
        replace_each(&mut value, |inner| serde_json::from_str(&content(inner, cipher)?).map_err(|_| UnreadableSecret))?;
        Ok(value)
    })
}

/// The key under which a secret has its value, while two states are compared.
pub const COMPARED: &str = "compared";

pub(crate) fn make_comparable(json: &mut Json, cipher: &Cipher) -> Result<(), UnreadableSecret> {
    replace_each(json, |secret| {
        let mut value = Json::Object(secret.clone());
        unwrap_all(&mut value, Some(cipher))?;
        Ok(wrapped(COMPARED, value.to_string()))
    })
}

/// The value that a ciphertext holds, as JSON text.
pub fn value_of(ciphertext: &str, cipher: &Cipher) -> Result<String, UnreadableSecret> {
    let mut value = wrapped("ciphertext", ciphertext.to_owned());
    unwrap_all(&mut value, Some(cipher))?;
    Ok(value.to_string())
}

fn replace_each(
    json: &mut Json,
    mut replace: impl FnMut(&Map<String, Json>) -> Result<Json, UnreadableSecret>,
) -> Result<(), UnreadableSecret> {
    let is_secret = |map: &&Map<String, Json>| map.get(signature::KEY).is_some_and(|it| it == signature::SECRET);
    let mut pending = vec![json];
    while let Some(json) = pending.pop() {
        if let Some(secret) = json.as_object().filter(is_secret) {
            *json = replace(secret)?;
            continue;
        }
        match json {
            Json::Object(map) => pending.extend(map.values_mut()),
            Json::Array(items) => pending.extend(items),
            _ => {}
        }
    }
    Ok(())
}

/// A secret's value, as JSON text.
fn content(secret: &Map<String, Json>, cipher: &Cipher) -> Result<String, UnreadableSecret> {
    let text = |key| secret.get(key).and_then(Json::as_str);
    match text("plaintext") {
        Some(plaintext) => Ok(plaintext.to_owned()),
        None => text("ciphertext").and_then(|ciphertext| cipher.decrypt(ciphertext)).ok_or(UnreadableSecret),
    }
}

fn wrapped(form: &str, content: String) -> Json {
    Json::from_iter([(signature::KEY, signature::SECRET.to_owned()), (form, content)])
}
