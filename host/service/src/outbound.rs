//! The requests that the service itself sends: to identity providers, and to webhooks.

use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{ClientBuilder, NoProxy, Proxy};
use url::{Host, Url};

use crate::Config;

const TIMEOUT: Duration = Duration::from_secs(10);

/// A client that goes through the option `proxy`, if there is one, and follows no redirect.
pub(crate) fn client(config: &Config) -> reqwest::Result<ClientBuilder> {
    let builder = wardian_run_wasm::client_builder().redirect(Policy::none()).timeout(TIMEOUT);
    match &config.proxy {
        Some(url) => Ok(builder.proxy(Proxy::all(url)?.no_proxy(NoProxy::from_string(&config.no_proxy)))),
        None => Ok(builder.no_proxy()),
    }
}

/// `None` unless nobody on the network could read or change what goes to this URL.
pub(crate) fn secure_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    let is_loopback = match url.host()? {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    if url.scheme() == "https" || (url.scheme() == "http" && is_loopback) { Some(url) } else { None }
}
