//! A webhook's address and key, and one signed request to it.

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::hmac;
use serde::{Deserialize, Serialize};
use url::Url;
use wardian_grants::{Addresses, Destination};
use wardian_run_wasm::describe_http_error;
use wardian_run_wasm::guard::{self, Unreachable};
use wardian_service_operation::{NetworkAccess, random_hex};
use wardian_service_store::{Delivery, Webhook, now};

use crate::error::Result;
use crate::seal::ServiceKey;
use crate::settings::Settings;
use crate::{Config, outbound};

#[derive(Serialize, Deserialize)]
pub(crate) struct Target {
    url: String,
    key: String,
}

impl Target {
    /// Makes a target with a new key. Fails unless the tenant's settings let it reach the URL's host.
    pub fn new(url: &Url, settings: &Settings) -> Result<Self, String> {
        destination(url, settings)?;
        Ok(Self { url: url.to_string(), key: random_hex(24) })
    }

    pub fn open(key: &ServiceKey, webhook: &Webhook) -> Result<Self> {
        key.unseal(&format!("webhook/{}", webhook.id), &webhook.sealed_target)
    }

    pub fn seal(&self, key: &ServiceKey, id: &str) -> Vec<u8> {
        key.seal(&format!("webhook/{id}"), self)
    }

    /// The key, as the libraries for Standard Webhooks take it.
    pub fn secret(&self) -> String {
        format!("whsec_{}", BASE64_STANDARD.encode(&self.key))
    }

    /// The error has nothing of the URL but its host, and nothing of the answer but its status.
    pub async fn post(&self, message: &Delivery, settings: &Settings, config: &Config) -> Result<(), String> {
        let url = Url::parse(&self.url).map_err(|error| error.to_string())?;
        let (destination, allowed) = destination(&url, settings)?;
        let describe = |error: reqwest::Error| describe_http_error(&error.without_url());
        let mut client = outbound::client(config).map_err(describe)?;
        match guard::resolve(&destination, allowed).await {
            Ok(addresses) => client = client.resolve_to_addrs(&destination.host, &addresses),
            // Behind a proxy, DNS may not know outside names. With no addresses, only the proxy can be dialled.
            Err(Unreachable::Lookup(_)) if config.proxy.is_some() => {
                client = client.resolve_to_addrs(&destination.host, &[])
            }
            Err(error) => return Err(format!("`{}` cannot be reached: {error}", destination.entry())),
        }

        let timestamp = now() / 1000;
        let signed = format!("{}.{timestamp}.{}", message.id, message.body);
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, self.key.as_bytes()), signed.as_bytes());
        let request = client.build().map_err(describe)?.post(url);
        let request = request
            .header("content-type", "application/json")
            .header("webhook-id", &message.id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature)));
        let status = request.body(message.body.clone()).send().await.map_err(describe)?.status();
        if status.is_success() { Ok(()) } else { Err(format!("it answered with the status {}", status.as_u16())) }
    }
}

/// Holds a URL to the tenant's `egress`, as the engines' proxy does.
fn destination(url: &Url, settings: &Settings) -> Result<(Destination, Addresses), String> {
    let destination = Destination::of(url).ok_or("a webhook's URL starts with `https://` or `http://`")?;
    let destination = Destination { is_default_port: destination.port == 443, ..destination };
    let allowed = match settings.egress() {
        NetworkAccess::Hosts(hosts) => destination.addresses(hosts),
        NetworkAccess::Unrestricted => Some(Addresses::Any),
    };
    let entry = destination.entry();
    let denial = || format!("this tenant may not connect to `{entry}`; the operator can add that to its `egress`");
    Ok((destination, allowed.ok_or_else(denial)?))
}
