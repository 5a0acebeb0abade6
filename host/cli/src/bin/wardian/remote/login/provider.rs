//! Gets an ID token from an identity provider. The service verifies it, so nothing here trusts it.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder};
use serde::Deserialize;
use serde_json::Value as Json;
use tokio::time::{Instant, sleep};
use url::{Url, form_urlencoded};
use wardian_client::SignInOptions;
use wardian_run_wasm::{client_builder, describe_http_error};

use crate::remote::connection::variable;
use crate::remote::output;

const TIMEOUT: Duration = Duration::from_secs(30);

/// RFC 8628's default for the time between two polls, which is also what `slow_down` adds to it.
const POLL_SECONDS: u64 = 5;

/// A job of GitHub Actions that has the permission `id-token: write`.
pub struct GithubJob {
    url: String,
    bearer: String,
}

#[derive(Deserialize)]
struct DeviceCode {
    device_code: String,
    user_code: String,
    verification_uri: String,
    verification_uri_complete: Option<String>,
    expires_in: u32,
    interval: Option<u32>,
}

impl GithubJob {
    pub fn from_environment() -> Option<Self> {
        let text = |name| variable(name)?.into_string().ok();
        Some(Self { url: text("ACTIONS_ID_TOKEN_REQUEST_URL")?, bearer: text("ACTIONS_ID_TOKEN_REQUEST_TOKEN")? })
    }

    pub async fn id_token(&self, audience: &str) -> Result<String> {
        let url = Url::parse_with_params(&self.url, [("audience", audience)])?;
        text_of(&send(client()?.get(url).bearer_auth(&self.bearer)).await?, "value")
    }
}

/// Signs in by RFC 8628, which needs no browser on this machine.
pub async fn device_flow(SignInOptions { issuer, client_id, scope, .. }: &SignInOptions) -> Result<String> {
    let client = client()?;
    let discovery =
        send(client.get(format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/')))).await?;
    let start_url = text_of(&discovery, "device_authorization_endpoint").context("it has no device flow")?;
    let token_url = text_of(&discovery, "token_endpoint")?;
    let post = |url: &str, fields: &[(&str, &str)]| {
        let body = form_urlencoded::Serializer::new(String::new())
            .append_pair("client_id", client_id)
            .extend_pairs(fields)
            .finish();
        send(client.post(url).header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(body))
    };

    let started = post(&start_url, &[("scope", scope)]).await?;
    // If the provider has refused, this fails with its reason.
    text_of(&started, "device_code")?;
    let code: DeviceCode = serde_json::from_value(started)?;
    let page = code.verification_uri_complete.as_ref().unwrap_or(&code.verification_uri);
    output::note(&format!("To sign in, open {page} and confirm the code {}.", code.user_code));

    let deadline = Instant::now() + Duration::from_secs(code.expires_in.into());
    let mut seconds = code.interval.map_or(POLL_SECONDS, u64::from).max(1);
    let poll = [("grant_type", "urn:ietf:params:oauth:grant-type:device_code"), ("device_code", &code.device_code)];
    while Instant::now() < deadline {
        sleep(Duration::from_secs(seconds)).await;
        let answer = post(&token_url, &poll).await?;
        match answer["error"].as_str() {
            Some("authorization_pending") => {}
            Some("slow_down") => seconds += POLL_SECONDS,
            _ => return text_of(&answer, "id_token"),
        }
    }
    bail!("the code was not confirmed in time")
}

fn client() -> Result<Client> {
    Ok(client_builder().timeout(TIMEOUT).build()?)
}

/// An error of OAuth's is JSON too, whatever its status.
async fn send(request: RequestBuilder) -> Result<Json> {
    let response = request.send().await.map_err(|error| anyhow!(describe_http_error(&error)))?;
    let status = response.status();
    serde_json::from_slice(&response.bytes().await?).map_err(|_| anyhow!("it answered with {status}, and no JSON"))
}

fn text_of(answer: &Json, key: &str) -> Result<String> {
    match (answer[key].as_str(), answer["error_description"].as_str().or(answer["error"].as_str())) {
        (Some(text), _) => Ok(text.into()),
        (None, Some(error)) => bail!("it refused: {error}"),
        (None, None) => bail!("its answer has no `{key}`"),
    }
}
