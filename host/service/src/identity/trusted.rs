//! Verifies the ID tokens of the identity providers that the operator trusts. No other address is ever asked for keys.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jsonwebtoken::dangerous::insecure_decode;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, JwkSet, PublicKeyUse};
use jsonwebtoken::{Algorithm, DecodingKey, Header, Validation};
use serde_json::{Map, Value as Json};
use tokio::sync::Mutex;
use wardian_report::clip;

use super::discovery::{Discovery, fetch};
use crate::{Config, outbound};

const MAX_TOKEN_BYTES: usize = 64 << 10;
const MAX_SUBJECT_BYTES: usize = 1000;

/// How long a key works after its provider has withdrawn it.
const KEYS_LIFETIME: Duration = Duration::from_secs(300);

/// A token with an unknown key makes the service ask its provider again, though not more often than this.
const FETCH_PAUSE: Duration = Duration::from_secs(2);

/// The seconds by which a provider's clock may differ from the service's.
const LEEWAY: u64 = 5;

/// With a symmetric algorithm, anyone could sign with a public key.
const ALGORITHMS: [Algorithm; 9] = [
    Algorithm::RS256,
    Algorithm::RS384,
    Algorithm::RS512,
    Algorithm::PS256,
    Algorithm::PS384,
    Algorithm::PS512,
    Algorithm::ES256,
    Algorithm::ES384,
    Algorithm::EdDSA,
];

pub(crate) struct TrustedIssuers(HashMap<String, Trusted>);

struct Trusted {
    audiences: Vec<String>,
    keys: Mutex<CachedKeys>,
}

#[derive(Default)]
struct CachedKeys {
    keys: Vec<Jwk>,
    fetched: Option<Instant>,
    tried: Option<Instant>,
}

/// Whom a valid token names.
pub(crate) struct Identified {
    pub issuer: String,
    /// `ISSUER#SUBJECT`.
    pub subject: String,
    pub claims: Map<String, Json>,
}

pub(crate) enum VerifyError {
    /// Why, as it reads after "the ID token".
    Invalid(String),
    /// Its provider's keys cannot be fetched.
    Unreachable,
}

impl TrustedIssuers {
    pub fn new(config: &Config) -> Self {
        let trusted = |issuer: &String| {
            let client = if config.login_issuer.as_ref() == Some(issuer) { config.login_client.clone() } else { None };
            let audiences = client.into_iter().chain(config.public_url.clone()).collect();
            (issuer.clone(), Trusted { audiences, keys: Mutex::default() })
        };
        Self(config.login_issuer.iter().chain(&config.trusted_issuer).map(trusted).collect())
    }

    pub fn contains(&self, issuer: &str) -> bool {
        self.0.contains_key(issuer)
    }

    pub async fn verify(&self, token: &str, config: &Config) -> Result<Identified, VerifyError> {
        let invalid = |reason: &str| VerifyError::Invalid(reason.into());
        if token.len() > MAX_TOKEN_BYTES {
            return Err(invalid("is too long"));
        }
        let unverified = insecure_decode::<Json>(token).map_err(|_| invalid("is not a signed JWT"))?;
        let issuer = unverified.claims["iss"].as_str().unwrap_or_default();
        let Some(trusted) = self.0.get(issuer) else {
            return Err(invalid(&format!(
                "is from the issuer {:?}, which the service does not trust",
                clip(issuer, 200)
            )));
        };
        let algorithm = unverified.header.alg;
        if !ALGORITHMS.contains(&algorithm) {
            return Err(invalid(&format!("has the algorithm {algorithm:?}, and not one with a public key")));
        }

        let mut validation = Validation::new(algorithm);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.set_issuer(&[issuer]);
        validation.set_audience(&trusted.audiences);
        validation.validate_nbf = true;
        validation.leeway = LEEWAY;
        let key = trusted.key_for(&unverified.header, issuer, config).await?;
        let verified = DecodingKey::from_jwk(&key).and_then(|key| jsonwebtoken::decode(token, &key, &validation));
        let claims: Map<String, Json> = verified.map_err(|error| trusted.explain(error.kind()))?.claims;
        match claims.get("sub").and_then(Json::as_str) {
            Some(sub) if (1..=MAX_SUBJECT_BYTES).contains(&sub.len()) && !sub.contains(char::is_control) => {
                Ok(Identified { issuer: issuer.into(), subject: format!("{issuer}#{sub}"), claims })
            }
            _ => Err(invalid("has no subject that is one line of text")),
        }
    }
}

impl Trusted {
    async fn key_for(&self, header: &Header, issuer: &str, config: &Config) -> Result<Jwk, VerifyError> {
        let mut cached = self.keys.lock().await;
        if let Some(key) = cached.find(header) {
            return Ok(key);
        }
        if cached.tried.is_none_or(|tried| tried.elapsed() >= FETCH_PAUSE) {
            match fetch_keys(issuer, config).await {
                Ok(keys) => *cached = CachedKeys { keys, fetched: Some(Instant::now()), tried: None },
                Err(error) => {
                    tracing::error!(error = format!("{error:#}"), issuer, "an issuer's keys cannot be fetched")
                }
            }
            cached.tried = Some(Instant::now());
        }
        if !cached.is_fresh() {
            return Err(VerifyError::Unreachable);
        }
        let unknown = "is signed with a key or an algorithm that its issuer does not publish";
        cached.find(header).ok_or_else(|| VerifyError::Invalid(unknown.into()))
    }

    fn explain(&self, error: &ErrorKind) -> VerifyError {
        VerifyError::Invalid(match error {
            ErrorKind::ExpiredSignature => "has expired".into(),
            ErrorKind::ImmatureSignature => "is not valid yet; check the clocks".into(),
            ErrorKind::InvalidAudience => format!("must have the audience `{}`", self.audiences.join("` or `")),
            ErrorKind::MissingRequiredClaim(claim) => format!("lacks the claim `{claim}`"),
            _ => "has a signature or a claim that is not valid".into(),
        })
    }
}

impl CachedKeys {
    fn is_fresh(&self) -> bool {
        self.fetched.is_some_and(|fetched| fetched.elapsed() < KEYS_LIFETIME)
    }

    /// A token need not name its key if its issuer has only one.
    fn find(&self, header: &Header) -> Option<Jwk> {
        let suits = |key: &&Jwk| {
            let is_named = key.common.key_id == header.kid || (header.kid.is_none() && self.keys.len() == 1);
            let signs = key.common.public_key_use.as_ref().is_none_or(|it| *it == PublicKeyUse::Signature);
            is_named && signs && key.common.key_algorithm.is_none_or(|algorithm| algorithm == header.alg.into())
        };
        if self.is_fresh() { self.keys.iter().find(suits).cloned() } else { None }
    }
}

async fn fetch_keys(issuer: &str, config: &Config) -> anyhow::Result<Vec<Jwk>> {
    let client = outbound::client(config)?.build()?;
    let address = Discovery::of(issuer, &client).await?.endpoint("jwks_uri")?;
    Ok(fetch::<JwkSet>(client.get(address)).await?.keys)
}
