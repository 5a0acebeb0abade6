//! Finds and rewrites the secrets in a state's JSON text, without parsing the values around them.
//!
//! The text must have no white space between its tokens. A string cannot hold the start of a secret, since its quotes
//! would be escaped.

use std::convert::Infallible;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use wardian_proto::signature;

use crate::Cipher;
use crate::secrets::UnreadableSecret;

/// A secret's JSON up to its second key.
static SIGNATURE: LazyLock<String> = LazyLock::new(|| format!(r#"{{"{}":"{}","#, signature::KEY, signature::SECRET));

/// A secret's JSON up to its ciphertext.
static START: LazyLock<String> = LazyLock::new(|| format!(r#"{}"ciphertext":""#, *SIGNATURE));

/// Gives each ciphertext the form that an engine has for the secrets of an HTTP backend, which is base64.
pub fn to_engine_secrets(json: &str) -> String {
    let encode = |ciphertext: &str| Ok(format!(r#""ciphertext":"{}""#, BASE64_STANDARD.encode(ciphertext)));
    let Ok(text) = replace_ciphertexts::<Infallible>(&compact(json), encode);
    text
}

/// The reverse of [`to_engine_secrets`]. `None` if a ciphertext is not one that an engine was given.
pub fn from_engine_secrets(json: &str) -> Option<String> {
    let decode = |encoded: &str| {
        let ciphertext = String::from_utf8(BASE64_STANDARD.decode(encoded).map_err(drop)?).map_err(drop)?;
        Ok(format!(r#""ciphertext":{}"#, json!(ciphertext)))
    };
    replace_ciphertexts::<()>(&compact(json), decode).ok()
}

/// Encrypts each secret under another key. `None` if one is not under `from`.
pub fn reencrypt_secrets(json: &str, from: &Cipher, to: &Cipher) -> Option<String> {
    let reencrypt = |ciphertext: &str| {
        let plaintext = from.decrypt(ciphertext).ok_or(UnreadableSecret)?;
        Ok(format!(r#""ciphertext":"{}""#, to.encrypt(&plaintext)))
    };
    replace_ciphertexts::<UnreadableSecret>(json, reencrypt).ok()
}

/// Gives each secret the form that `pulumi stack export --show-secrets` writes.
pub(crate) fn decrypt_secrets(json: &str, cipher: &Cipher) -> Result<String, UnreadableSecret> {
    replace_ciphertexts(json, |ciphertext| {
        let plaintext = cipher.decrypt(ciphertext).ok_or(UnreadableSecret)?;
        Ok(format!(r#""plaintext":{}"#, json!(plaintext)))
    })
}

pub(crate) fn ciphertexts(json: &str) -> impl Iterator<Item = &str> {
    json.split(START.as_str()).skip(1).filter_map(|rest| rest.split('"').next())
}

pub(crate) fn compact(json: &str) -> String {
    jsonxf::minimize(json).expect("formatting text in memory does not fail")
}

/// `replace` is given each ciphertext, and returns the key and the value that take its place.
fn replace_ciphertexts<E>(json: &str, replace: impl Fn(&str) -> Result<String, E>) -> Result<String, E> {
    let mut pieces = json.split(START.as_str());
    let mut text = String::with_capacity(json.len());
    text.extend(pieces.next());
    for piece in pieces {
        let (ciphertext, rest) = piece.split_once('"').unwrap_or((piece, ""));
        text += &SIGNATURE;
        text += &replace(ciphertext)?;
        text += rest;
    }
    Ok(text)
}
