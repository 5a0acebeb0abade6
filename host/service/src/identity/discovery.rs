//! Reads what an identity provider publishes.

use anyhow::{Context, anyhow, ensure};
use reqwest::{Client, RequestBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use url::Url;
use wardian_run_wasm::describe_http_error;

use super::DISCOVERY_PATH;
use crate::outbound;

const MAX_DOCUMENT_BYTES: usize = 1 << 20;

pub(super) struct Discovery(Json);

impl Discovery {
    pub async fn of(issuer: &str, client: &Client) -> anyhow::Result<Self> {
        let document: Json = fetch(client.get(format!("{}{DISCOVERY_PATH}", issuer.trim_end_matches('/')))).await?;
        ensure!(document["issuer"] == issuer, "it calls itself {}; write it in just that way", document["issuer"]);
        Ok(Self(document))
    }

    pub fn endpoint(&self, key: &str) -> anyhow::Result<Url> {
        self.0[key].as_str().and_then(outbound::secure_url).with_context(|| format!("its `{key}` is not https://"))
    }
}

pub(super) async fn fetch<T: DeserializeOwned>(request: RequestBuilder) -> anyhow::Result<T> {
    let sent = request.send().await.and_then(reqwest::Response::error_for_status);
    let mut response = sent.map_err(|error| anyhow!(describe_http_error(&error)))?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        ensure!(body.len() <= MAX_DOCUMENT_BYTES, "{} is too large", response.url());
    }
    serde_json::from_slice(&body).with_context(|| format!("cannot read {}", response.url()))
}
