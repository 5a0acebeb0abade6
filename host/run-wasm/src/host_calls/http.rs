//! Sends an HTTP request. A redirect is followed only to a host that is granted.

use std::cell::RefCell;
use std::error::Error;
use std::iter::successors;
use std::sync::Arc;
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, ClientBuilder, Method, RequestBuilder, redirect};
use tokio::time::timeout;
use url::Url;
use wardian_grants::{Addresses, Authorizer, Denial, Destination, Grant, Permission};
use wardian_run::host_call::{HostCallError, HostCallOutput};

use super::guard::{self, Unreachable};

const MAX_REDIRECTS: usize = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// A server that says nothing for this long has failed. Without the timeout a run would wait out its whole wall time.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(5 * 60);

tokio::task_local! {
    /// Where a guarded request is going now. A resolver is told only a name, but a grant is for a name and a port.
    static HOP: RefCell<Option<(Destination, Addresses)>>;
}

/// Checks the destination of each request, and of each redirect.
#[derive(Clone)]
pub(crate) struct RequestGuard {
    pub authorizer: Arc<dyn Authorizer>,
    /// The entries of `grants.http` that decide at which addresses a host may be reached. `None` allows any address.
    pub guarded_hosts: Option<Vec<String>>,
}

impl RequestGuard {
    /// Sends a request whose first host the run has checked against the grants.
    pub async fn send_guarded(
        &self,
        url: &Url,
        send: impl Future<Output = Result<HostCallOutput, HostCallError>>,
    ) -> Result<HostCallOutput, HostCallError> {
        let guarded = async {
            if let Some(destination) = Destination::of(url) {
                self.begin_hop(destination).map_err(HostCallError::Denied)?;
            }
            send.await
        };
        HOP.scope(RefCell::default(), guarded).await
    }

    fn redirect(&self, destination: Destination) -> Result<(), Denial> {
        self.authorizer.check(&Permission::Http(destination.clone()))?;
        self.begin_hop(destination)
    }

    fn begin_hop(&self, destination: Destination) -> Result<(), Denial> {
        let Some(hosts) = &self.guarded_hosts else { return Ok(()) };
        let allowed = destination.addresses(hosts).unwrap_or(Addresses::Public);
        // An address that is written out goes to no resolver.
        if let Ok(address) = destination.host.trim_matches(['[', ']']).parse()
            && !allowed.include(address)
        {
            return Err(private_address_denial(&destination));
        }
        _ = HOP.try_with(|hop| hop.replace(Some((destination, allowed))));
        Ok(())
    }
}

fn private_address_denial(destination: &Destination) -> Denial {
    let denial = Denial::new(Grant::Http, destination.entry());
    Denial { what: format!("{}: {}", denial.what, Unreachable::Private), ..denial }
}

struct GuardedResolver;

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let hop = HOP.try_with(|hop| hop.borrow().clone()).ok().flatten();
        Box::pin(async move {
            let (destination, allowed) = hop
                .filter(|(destination, _)| destination.host == name.as_str())
                .ok_or("no request is for this host")?;
            match guard::resolve(&destination, allowed).await {
                Ok(addresses) => Ok(Box::new(addresses.into_iter()) as Addrs),
                Err(Unreachable::Private) => Err(private_address_denial(&destination).into()),
                Err(error) => Err(error.into()),
            }
        })
    }
}

/// The start of every HTTP client that Wardian makes.
pub fn client_builder() -> ClientBuilder {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but the alternative is a large C build")]
    let provider = rustls::crypto::ring::default_provider();
    // It is in place already unless this is the process's first client.
    _ = provider.install_default();
    Client::builder().user_agent(concat!("wardian/", env!("CARGO_PKG_VERSION"))).referer(false)
}

pub(crate) fn client(request_guard: RequestGuard, follows_redirects: bool) -> Result<Client, String> {
    let is_guarded = request_guard.guarded_hosts.is_some();
    let redirects = redirect::Policy::custom(move |attempt| {
        let Some(destination) = Destination::of(attempt.url()) else {
            return attempt.error("it leads to a URL that is not HTTP");
        };
        match request_guard.redirect(destination) {
            Err(denial) => attempt.error(Denial { what: format!("{}, where a redirect led", denial.what), ..denial }),
            Ok(()) if attempt.previous().len() > MAX_REDIRECTS => {
                attempt.error(format!("there are over {MAX_REDIRECTS}"))
            }
            Ok(()) => attempt.follow(),
        }
    });
    let redirects = if follows_redirects { redirects } else { redirect::Policy::none() };
    let builder = client_builder();
    let builder = builder.redirect(redirects).connect_timeout(CONNECT_TIMEOUT).read_timeout(SILENCE_TIMEOUT);
    // A proxy would dial addresses that the guard has not seen.
    let builder = if is_guarded { builder.dns_resolver(GuardedResolver).no_proxy() } else { builder };
    builder.build().map_err(|error| describe(&error))
}

pub(crate) fn request(client: &Client, method: &str, url: Url) -> Result<RequestBuilder, HostCallError> {
    // `CONNECT` would ask a granted host for a way through to any other.
    match Method::from_bytes(method.to_ascii_uppercase().as_bytes()) {
        Ok(parsed) if parsed != Method::CONNECT => Ok(client.request(parsed, url)),
        _ => Err(HostCallError::Failed(format!("`{method}` is not a method that can be sent"))),
    }
}

pub(crate) async fn send(
    mut request: RequestBuilder,
    headers: Vec<(String, Vec<u8>)>,
    body: Vec<u8>,
    max_bytes: usize,
    silence: Option<Duration>,
) -> Result<HostCallOutput, HostCallError> {
    let silence = silence.unwrap_or(Duration::MAX);
    let timed_out = || Ok(HostCallOutput::NotStarted("ETIMEDOUT".into()));
    for (name, value) in headers {
        request = request.header(name, value);
    }
    let Ok(response) = timeout(silence, request.body(body).send()).await else { return timed_out() };
    let mut response = response.map_err(host_call_error)?;
    let status = response.status().as_u16();
    let headers =
        response.headers().iter().map(|(name, value)| (name.to_string(), value.as_bytes().to_vec())).collect();
    let url = Some(response.url().to_string());
    let mut body = Vec::new();
    loop {
        let Ok(chunk) = timeout(silence, response.chunk()).await else { return timed_out() };
        let Some(chunk) = chunk.map_err(host_call_error)? else { break };
        if body.len() + chunk.len() > max_bytes {
            return Err(HostCallError::TooLarge);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(HostCallOutput::Response { status, headers, body, url })
}

fn host_call_error(error: reqwest::Error) -> HostCallError {
    let denial = causes(&error).find_map(|cause| cause.downcast_ref::<Denial>()).cloned();
    match denial {
        Some(denial) => HostCallError::Denied(denial),
        // Parsing a URL re-encodes any secret in it, which would then not be masked.
        None => HostCallError::Failed(describe(&error.without_url())),
    }
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    successors(Some(error as &(dyn Error + 'static)), |error| (*error).source())
}

/// An error with all of its causes.
pub fn describe(error: &reqwest::Error) -> String {
    causes(error).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
