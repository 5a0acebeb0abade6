//! Sends an HTTP request. A redirect is followed only to a host that is granted.

use std::error::Error;
use std::iter::successors;
use std::sync::Arc;
use std::time::Duration;

use reqwest::{Client, Method, RequestBuilder, redirect};
use url::Url;
use wardian_grants::{Ask, Denial, Deputy, Grant, host_of};
use wardian_run::errand::{Done, Undone};

const MOST_REDIRECTS: usize = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// A server that says nothing for this long has failed. Without it a run would wait out its whole wall time.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(5 * 60);

pub(crate) fn client(deputy: Arc<dyn Deputy>) -> Result<Client, String> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but the alternative is a large C build")]
    let provider = rustls::crypto::ring::default_provider();
    // It is in place already unless this is the process's first client.
    _ = provider.install_default();
    let redirects = redirect::Policy::custom(move |attempt| {
        let Some(host) = host_of(attempt.url()) else { return attempt.error("it leads to a URL that is not HTTP") };
        match deputy.check(&Ask::Named(Grant::Http, host)) {
            Err(denial) => attempt.error(Denial { what: format!("{}, where a redirect led", denial.what), ..denial }),
            Ok(()) if attempt.previous().len() > MOST_REDIRECTS => {
                attempt.error(format!("there are over {MOST_REDIRECTS}"))
            }
            Ok(()) => attempt.follow(),
        }
    });
    let builder = Client::builder().user_agent(concat!("wardian/", env!("CARGO_PKG_VERSION"))).referer(false);
    let builder = builder.redirect(redirects).connect_timeout(CONNECT_TIMEOUT).read_timeout(SILENCE_TIMEOUT);
    builder.build().map_err(|error| describe(&error))
}

pub(crate) fn request(client: &Client, method: &str, url: Url) -> Result<RequestBuilder, Undone> {
    // `CONNECT` would ask a granted host for a way through to any other.
    let parsed = Method::from_bytes(method.to_ascii_uppercase().as_bytes()).ok().filter(|it| it != Method::CONNECT);
    Ok(client
        .request(parsed.ok_or_else(|| Undone::Failed(format!("`{method}` is not a method that can be sent")))?, url))
}

pub(crate) async fn send(
    request: RequestBuilder,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    largest: usize,
) -> Result<Done, Undone> {
    let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
    let mut response = request.body(body).send().await.map_err(undone)?;
    let header = |(name, value): (&reqwest::header::HeaderName, &reqwest::header::HeaderValue)| {
        (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    };
    let (status, headers, mut body) =
        (response.status().as_u16(), response.headers().iter().map(header).collect(), vec![]);
    while let Some(chunk) = response.chunk().await.map_err(undone)? {
        if body.len() + chunk.len() > largest {
            return Err(Undone::TooLarge);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Done::Response { status, headers, body })
}

fn undone(error: reqwest::Error) -> Undone {
    let denial = causes(&error).find_map(|cause| cause.downcast_ref::<Denial>()).cloned();
    match denial {
        Some(denial) => Undone::Denied(denial),
        // A URL's parser encodes a secret in it anew, and it would then not be masked.
        None => Undone::Failed(describe(&error.without_url())),
    }
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    successors(Some(error as &(dyn Error + 'static)), |error| (*error).source())
}

fn describe(error: &reqwest::Error) -> String {
    causes(error).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
