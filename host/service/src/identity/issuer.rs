//! The service as an issuer, of tokens that say which operation a provider works for.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, JwkSet, PublicKeyUse, ThumbprintHash};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use rsa::Generate;
use rsa::pkcs1::EncodeRsaPrivateKey;
use serde_json::{Value as Json, json};
use wardian_service_operation::{StackName, TokenIssuer, random_hex};
use wardian_service_store::{Lock, Operation, Records, Store};

use crate::seal::ServiceKey;

pub(crate) const KEYS_PATH: &str = "/.well-known/jwks.json";

/// The name of the fact that holds the signing key, sealed, in the DER form of PKCS #1.
const SIGNING_KEY: &str = "issuer-key-1";

/// The one algorithm that all of the large clouds accept.
const ALGORITHM: Algorithm = Algorithm::RS256;

/// A cloud's clock may be this many seconds behind the service's.
const CLOCK_SKEW: u64 = 30;

pub(crate) struct Issuer {
    url: String,
    key: EncodingKey,
    public_key: Jwk,
}

pub(crate) struct OperationIssuer {
    issuer: Arc<Issuer>,
    /// The claims that all of the operation's tokens have.
    claims: Json,
    lifetime: Duration,
}

impl Issuer {
    /// The key is in the records, so a cluster shares it and a backup has it. It is made when it is first needed.
    pub async fn open(url: &str, store: &Store, service_key: &ServiceKey) -> anyhow::Result<Self> {
        let sealed = match store.read(|records| records.fact(SIGNING_KEY)).await? {
            Some(sealed) => sealed,
            None => {
                let new = service_key.seal(SIGNING_KEY, &tokio::task::spawn_blocking(generate_key).await??);
                store.write(Lock::All, move |records| keep_first(records, new)).await?
            }
        };
        let key = EncodingKey::from_rsa_der(&service_key.unseal::<Vec<u8>>(SIGNING_KEY, &sealed)?);
        let mut public_key = Jwk::from_encoding_key(&key, ALGORITHM)?;
        public_key.common.public_key_use = Some(PublicKeyUse::Signature);
        public_key.common.key_id = Some(public_key.thumbprint(ThumbprintHash::SHA256)?);
        Ok(Self { url: url.into(), key, public_key })
    }

    pub fn discovery(&self) -> Json {
        json!({
            "issuer": self.url,
            "jwks_uri": format!("{}{KEYS_PATH}", self.url),
            "response_types_supported": ["id_token"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": [ALGORITHM],
            "claims_supported": ["sub", "aud", "exp", "iat", "iss", "jti", "nbf", "tenant", "project", "stack", "kind", "operation"],
        })
    }

    pub fn keys(&self) -> Json {
        json!(JwkSet { keys: vec![self.public_key.clone()] })
    }

    /// No part of the subject can hold a colon, so no name can pose as another part.
    pub fn for_operation(
        self: &Arc<Self>,
        operation: &Operation,
        stack: &StackName,
        lifetime: Duration,
    ) -> OperationIssuer {
        let kind = operation.kind.as_str();
        let claims = json!({
            "iss": self.url,
            "sub": format!("tenant:{}:stack:{stack}:operation:{kind}", operation.tenant),
            "tenant": operation.tenant,
            "project": stack.project(),
            "stack": stack.name(),
            "kind": kind,
            "operation": operation.id,
        });
        OperationIssuer { issuer: Arc::clone(self), claims, lifetime }
    }
}

impl TokenIssuer for OperationIssuer {
    fn issue(&self, audience: &str) -> io::Result<String> {
        let now = get_current_timestamp();
        let mut claims = self.claims.clone();
        claims["aud"] = audience.into();
        claims["iat"] = now.into();
        claims["nbf"] = (now - CLOCK_SKEW).into();
        claims["exp"] = (now + self.lifetime.as_secs()).into();
        claims["jti"] = random_hex(16).into();
        let header = Header { kid: self.issuer.public_key.common.key_id.clone(), ..Header::new(ALGORITHM) };
        jsonwebtoken::encode(&header, &claims, &self.issuer.key).map_err(io::Error::other)
    }
}

fn generate_key() -> anyhow::Result<Vec<u8>> {
    Ok(rsa::PrivateKey::try_generate()?.to_pkcs1_der()?.as_bytes().to_vec())
}

/// Another process of the cluster may have stored a key meanwhile.
fn keep_first(records: &mut Records, new: Vec<u8>) -> Result<Vec<u8>, wardian_service_store::Error> {
    match records.fact(SIGNING_KEY)? {
        Some(first) => Ok(first),
        None => records.add_fact(SIGNING_KEY, &new).map(|()| new),
    }
}
