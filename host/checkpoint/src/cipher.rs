//! The encryption of a stack that keeps its secrets under a passphrase.

use std::num::NonZeroU32;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use ring::pbkdf2;
use ring::rand::{SystemRandom, generate};
use serde::{Deserialize, Serialize};

/// Pulumi's own number, which takes a good part of a second.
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

    /// The key for a stack's `encryptionsalt`, if the passphrase is that stack's.
    pub fn unlock(passphrase: &str, salt: &str) -> Option<Self> {
        let (bytes, sample) = salt.strip_prefix("v1:")?.split_once(':')?;
        let cipher = Self { salt: salt.to_owned(), key: derive(passphrase, &BASE64_STANDARD.decode(bytes).ok()?) };
        cipher.decrypt(sample).map(|_| cipher)
    }

    /// The `encryptionsalt`: `v1:SALT:` and then a known word, encrypted.
    pub fn salt(&self) -> &str {
        &self.salt
    }

    /// Gives `v1:NONCE:DATA`.
    pub fn encrypt(&self, text: &str) -> String {
        let (nonce, mut data) = (random(), text.as_bytes().to_vec());
        let sealed = self.key().seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut data);
        sealed.expect("a text in memory is shorter than AES-GCM's 64 GiB");
        format!("v1:{}:{}", BASE64_STANDARD.encode(nonce), BASE64_STANDARD.encode(data))
    }

    pub fn decrypt(&self, ciphertext: &str) -> Option<String> {
        let (nonce, data) = ciphertext.strip_prefix("v1:")?.split_once(':')?;
        let nonce = Nonce::try_assume_unique_for_key(&BASE64_STANDARD.decode(nonce).ok()?).ok()?;
        let mut data = BASE64_STANDARD.decode(data).ok()?;
        String::from_utf8(self.key().open_in_place(nonce, Aad::empty(), &mut data).ok()?.to_vec()).ok()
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
