//! The encryption of a stack that keeps its secrets under a passphrase.

use std::num::NonZeroU32;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use ring::rand::{SystemRandom, generate};
use ring::{hmac, pbkdf2};
use serde::{Deserialize, Serialize};

/// Pulumi's own number of PBKDF2 rounds, which take a good part of a second.
const ITERATIONS: NonZeroU32 = NonZeroU32::new(1_000_000).unwrap();

/// The word whose ciphertext tells the engine that it has the right passphrase.
const SAMPLE: &str = "pulumi";

/// A key that was derived from a passphrase. It can be stored, which saves deriving it again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cipher {
    salt: String,
    key: [u8; 32],
}

impl Cipher {
    /// A key with a new salt.
    pub fn create(passphrase: &str) -> Self {
        let salt: [u8; 8] = random();
        let cipher = Self { salt: String::new(), key: derive(passphrase, &salt) };
        Self { salt: format!("v1:{}:{}", BASE64_STANDARD.encode(salt), cipher.encrypt(SAMPLE)), ..cipher }
    }

    /// The key for a stack's `encryptionsalt`. `None` if the passphrase is not that stack's.
    pub fn unlock(passphrase: &str, salt: &str) -> Option<Self> {
        let (bytes, sample) = salt.strip_prefix("v1:")?.split_once(':')?;
        let cipher = Self { salt: salt.to_owned(), key: derive(passphrase, &BASE64_STANDARD.decode(bytes).ok()?) };
        cipher.decrypt(sample)?;
        Some(cipher)
    }

    /// Another key, which is the same for the same `context` and tells nothing of this one. It has no salt.
    pub fn for_context(&self, context: &str) -> Self {
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &self.key), context.as_bytes());
        Self { salt: String::new(), key: tag.as_ref().try_into().expect("SHA-256 gives 32 bytes") }
    }

    /// The `encryptionsalt`: `v1:SALT:` and then a known word, encrypted.
    pub fn salt(&self) -> &str {
        &self.salt
    }

    /// Returns `v1:NONCE:DATA`.
    pub fn encrypt(&self, text: &str) -> String {
        let nonce = random();
        let mut data = text.as_bytes().to_vec();
        let sealed = self.key().seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut data);
        sealed.expect("a text in memory is shorter than AES-GCM's 64 GiB");
        format!("v1:{}:{}", BASE64_STANDARD.encode(nonce), BASE64_STANDARD.encode(data))
    }

    pub fn decrypt(&self, ciphertext: &str) -> Option<String> {
        let (nonce, data) = ciphertext.strip_prefix("v1:")?.split_once(':')?;
        let nonce = Nonce::try_assume_unique_for_key(&BASE64_STANDARD.decode(nonce).ok()?).ok()?;
        let mut data = BASE64_STANDARD.decode(data).ok()?;
        let plaintext = self.key().open_in_place(nonce, Aad::empty(), &mut data).ok()?;
        String::from_utf8(plaintext.to_vec()).ok()
    }

    fn key(&self) -> LessSafeKey {
        LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &self.key).expect("AES-256 takes a key of 32 bytes"))
    }
}

fn derive(passphrase: &str, salt: &[u8]) -> [u8; 32] {
    let mut key = [0; 32];
    pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA256, ITERATIONS, salt, passphrase.as_bytes(), &mut key);
    key
}

fn random<const N: usize>() -> [u8; N] {
    generate(&SystemRandom::new()).expect("the system provides random numbers").expose()
}
