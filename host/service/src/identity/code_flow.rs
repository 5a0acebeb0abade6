//! The authorization code flow with PKCE, by which a browser gets an ID token for the console.

use anyhow::ensure;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::dangerous::insecure_decode;
use reqwest::header::CONTENT_TYPE;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tokio::sync::OnceCell;
use url::{Url, form_urlencoded};
use wardian_service_operation::random_hex;

use super::discovery::{Discovery, fetch};
use crate::{Config, outbound};

pub(crate) struct CodeFlow {
    issuer: String,
    client_id: String,
    redirect_uri: String,
    discovery: OnceCell<Discovery>,
}

/// The secrets of one sign-in, which its browser keeps meanwhile.
#[derive(Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub state: String,
    nonce: String,
    verifier: String,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
}

impl CodeFlow {
    /// `None` if the service has no provider for people.
    pub fn new(config: &Config, redirect_uri: String) -> Option<Self> {
        let issuer = config.login_issuer.clone()?;
        Some(Self { issuer, client_id: config.login_client.clone()?, redirect_uri, discovery: OnceCell::new() })
    }

    /// Returns the provider's page to go to.
    pub async fn start(&self, config: &Config) -> anyhow::Result<(Url, Attempt)> {
        let attempt = Attempt { state: random_hex(16), nonce: random_hex(16), verifier: random_hex(32) };
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, attempt.verifier.as_bytes()));
        let mut page = self.endpoint("authorization_endpoint", config).await?;
        page.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", &self.redirect_uri),
            ("scope", &config.login_scope),
            ("state", &attempt.state),
            ("nonce", &attempt.nonce),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
        ]);
        Ok((page, attempt))
    }

    /// Returns the ID token for a code. Its signature is checked when it is exchanged.
    pub async fn finish(&self, attempt: &Attempt, code: &str, config: &Config) -> anyhow::Result<String> {
        let fields = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("client_id", &self.client_id),
            ("redirect_uri", &self.redirect_uri),
            ("code_verifier", &attempt.verifier),
        ];
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let request = outbound::client(config)?.build()?.post(self.endpoint("token_endpoint", config).await?);
        let Tokens { id_token } =
            fetch(request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(body)).await?;
        ensure!(
            insecure_decode::<Json>(&id_token)?.claims["nonce"] == attempt.nonce,
            "its token is of another sign-in"
        );
        Ok(id_token)
    }

    async fn endpoint(&self, key: &str, config: &Config) -> anyhow::Result<Url> {
        let discover = async { Discovery::of(&self.issuer, &outbound::client(config)?.build()?).await };
        self.discovery.get_or_try_init(|| discover).await?.endpoint(key)
    }
}
