//! The secrets of a stack that keeps them under a passphrase.

use std::collections::HashMap;
use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use ring::pbkdf2;

use crate::{InputError, input_file};

/// Pulumi's own number, which takes a good part of a second.
const ITERATIONS: NonZeroU32 = NonZeroU32::new(1_000_000).unwrap();

/// Opens secrets, if it has a passphrase. The default has none.
#[derive(Default)]
pub struct Passphrase {
    phrase: Option<String>,
    /// By a stack's `encryptionsalt`. There is no key if the passphrase is not that stack's.
    keys: HashMap<String, Option<LessSafeKey>>,
}

impl Passphrase {
    /// Finds the passphrase as the Pulumi CLI does, but never prompts.
    pub fn from_environment(variable: impl Fn(&str) -> Option<OsString>) -> Result<Self, InputError> {
        let file = variable("PULUMI_CONFIG_PASSPHRASE_FILE").filter(|path| !path.is_empty());
        let phrase = match (variable("PULUMI_CONFIG_PASSPHRASE"), file) {
            (Some(phrase), _) => Some(phrase.to_string_lossy().into_owned()),
            (None, Some(file)) => Some(input_file::text(Path::new(&file))?.trim().to_owned()),
            (None, None) => None,
        };
        Ok(Self { phrase, keys: HashMap::new() })
    }

    /// The text of a secret, or why there is none.
    pub(crate) fn open(&mut self, salt: Option<&str>, ciphertext: &str) -> Result<String, &'static str> {
        let salt = salt.ok_or("only Pulumi can ask the stack's secrets provider")?;
        let phrase = self.phrase.as_deref().ok_or("PULUMI_CONFIG_PASSPHRASE is not set")?;
        let key = self.keys.entry(salt.to_owned()).or_insert_with(|| derive(phrase, salt));
        decrypt(key.as_ref().ok_or("the passphrase is not this stack's")?, ciphertext)
            .ok_or("the ciphertext is damaged")
    }
}

/// `salt` is `v1:SALT:` and then a known word, encrypted.
fn derive(phrase: &str, salt: &str) -> Option<LessSafeKey> {
    let (salt, sample) = salt.strip_prefix("v1:")?.split_once(':')?;
    let mut key = [0; 32];
    let salt = BASE64_STANDARD.decode(salt).ok()?;
    pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA256, ITERATIONS, &salt, phrase.as_bytes(), &mut key);
    let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &key).ok()?);
    decrypt(&key, sample).map(|_| key)
}

/// `ciphertext` is `v1:NONCE:DATA`.
fn decrypt(key: &LessSafeKey, ciphertext: &str) -> Option<String> {
    let (nonce, data) = ciphertext.strip_prefix("v1:")?.split_once(':')?;
    let nonce = Nonce::try_assume_unique_for_key(&BASE64_STANDARD.decode(nonce).ok()?).ok()?;
    let mut data = BASE64_STANDARD.decode(data).ok()?;
    String::from_utf8(key.open_in_place(nonce, Aad::empty(), &mut data).ok()?.to_vec()).ok()
}
