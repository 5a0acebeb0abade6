//! The service's key, which encrypts the secrets in the database.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, ensure};
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hmac;
use ring::rand::{SystemRandom, generate};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::data::write_private;
use crate::error::{Result, ServiceError};

/// The key's file holds this prefix, which names its format, and then 64 hexadecimal digits.
const PREFIX: &str = "wardian-key-1:";

/// Sealed data is this byte, which names its format, then a nonce, and then the data under AES-256-GCM.
const VERSION: u8 = 1;

#[derive(Clone)]
pub(crate) struct ServiceKey(hmac::Key);

impl ServiceKey {
    /// Reads the key. If there is no key and `may_create` is set, creates one.
    pub fn open(path: &Path, may_create: bool) -> anyhow::Result<Self> {
        let shown = path.display();
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && may_create => {
                let text = format!("{PREFIX}{}\n", wardian_service_operation::random_hex(32));
                write_private(path, &text).with_context(|| format!("cannot write the key `{shown}`"))?;
                text
            }
            read => {
                read.with_context(|| format!("cannot read the key `{shown}`, which the database's secrets need; put a copy there, or give `--key-file`"))?
            }
        };
        let digits = text.trim_start_matches('\u{feff}').trim().strip_prefix(PREFIX).unwrap_or_default();
        let is_key = digits.len() == 64 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        ensure!(is_key, "`{shown}` is not a key: it must hold `{PREFIX}` and 64 hexadecimal digits");
        Ok(Self(hmac::Key::new(hmac::HMAC_SHA256, digits.to_ascii_lowercase().as_bytes())))
    }

    /// A hash that tells nothing about the value to anyone without the key.
    pub fn fingerprint(&self, value: &impl Serialize) -> Vec<u8> {
        self.derive("fingerprint", &to_json(value)).as_ref().to_vec()
    }

    /// `context` names the record, so that sealed data that is moved to another record does not open.
    pub fn seal(&self, context: &str, value: &impl Serialize) -> Vec<u8> {
        let nonce = generate(&SystemRandom::new()).expect("the system provides random numbers").expose();
        let mut data = to_json(value);
        let sealed =
            self.key(context).seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut data);
        sealed.expect("data in memory is shorter than AES-GCM's 64 GiB");
        [&[VERSION], &nonce[..], &data].concat()
    }

    pub fn unseal<T: DeserializeOwned>(&self, context: &str, sealed: &[u8]) -> Result<T> {
        let damaged = || ServiceError::internal(format!("the sealed record `{context}` is damaged"));
        self.try_unseal(context, sealed).ok_or_else(damaged)
    }

    /// For data that has come from outside, and so may be anything.
    pub fn try_unseal<T: DeserializeOwned>(&self, context: &str, sealed: &[u8]) -> Option<T> {
        let (nonce, data) = sealed.strip_prefix(&[VERSION])?.split_first_chunk::<NONCE_LEN>()?;
        let nonce = Nonce::assume_unique_for_key(*nonce);
        let mut data = data.to_vec();
        serde_json::from_slice(self.key(context).open_in_place(nonce, Aad::empty(), &mut data).ok()?).ok()
    }

    fn key(&self, context: &str) -> LessSafeKey {
        let key = UnboundKey::new(&AES_256_GCM, self.derive("seal", context.as_bytes()).as_ref());
        LessSafeKey::new(key.expect("SHA-256 gives the 32 bytes that AES-256 takes"))
    }

    fn derive(&self, purpose: &str, input: &[u8]) -> hmac::Tag {
        let mut mac = hmac::Context::with_key(&self.0);
        mac.update(purpose.as_bytes());
        mac.update(&[0]);
        mac.update(input);
        mac.sign()
    }
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("records hold only texts, numbers, lists and maps by text")
}
