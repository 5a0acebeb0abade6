//! Encrypts and decrypts for the engine, so that it never has the tenant's key. Plaintexts and ciphertexts travel as
//! base64.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use wardian_checkpoint::Cipher;

use super::protocol::{Answer, Refusal, parse};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    plaintext: Option<String>,
    ciphertext: Option<String>,
    plaintexts: Option<Vec<Option<String>>>,
    ciphertexts: Option<Vec<String>>,
}

/// `route` is the last segment of the request's path.
pub fn answer(route: &str, body: &str, cipher: &Cipher) -> Answer {
    let request: Request = parse(body)?;
    let encrypt = |plaintext: Option<String>| {
        let ciphertext = cipher.encrypt(&decode(&plaintext.unwrap_or_default())?);
        Ok(BASE64_STANDARD.encode(ciphertext))
    };
    let decrypt = |ciphertext: &str| {
        let plaintext = cipher.decrypt(&decode(ciphertext)?);
        let plaintext = plaintext.ok_or_else(|| Refusal::invalid("a secret is damaged, or is under another key"))?;
        Ok(BASE64_STANDARD.encode(plaintext))
    };
    let answer = match route {
        "encrypt" => json!({"ciphertext": encrypt(request.plaintext)?}),
        "decrypt" => json!({"plaintext": decrypt(&request.ciphertext.unwrap_or_default())?}),
        "batch-encrypt" => {
            let ciphertexts = request.plaintexts.into_iter().flatten().map(encrypt);
            json!({"ciphertexts": ciphertexts.collect::<Answer<Vec<_>>>()?})
        }
        _ => {
            let pair = |ciphertext: String| decrypt(&ciphertext).map(|plaintext| (ciphertext, plaintext));
            let plaintexts = request.ciphertexts.into_iter().flatten().map(pair);
            json!({"plaintexts": plaintexts.collect::<Answer<BTreeMap<_, _>>>()?})
        }
    };
    Ok(answer.to_string())
}

fn decode(encoded: &str) -> Answer {
    let text = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.ok_or_else(|| Refusal::invalid("a secret is not text in base64"))
}
