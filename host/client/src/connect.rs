//! A client's settings, and its first contact with the service.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Uri};
use tonic::{Request, Status};
use tonic_prost::ProstCodec;

use crate::client::AuthInterceptor;
use crate::error::root_cause;
use crate::patience::Patience;
use crate::{Client, ConnectProblem, Error, ErrorKind, Result, SignIn};

/// Long enough for a service to be restarted.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// A watch may be silent for hours, so only a ping finds a peer that has vanished.
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// The settings of a [`Client`].
///
/// ```no_run
/// # async fn example(token: &str) -> Result<(), Box<dyn std::error::Error>> {
/// let client = wardian_client::Client::builder("https://wardian.example.com:7780", token)
///     .ca_certificate(std::fs::read("ca.pem")?)
///     .patience(std::time::Duration::from_secs(300))
///     .connect()
///     .await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
#[must_use]
pub struct ClientBuilder {
    url: String,
    token: String,
    ca_certificate: Option<Vec<u8>>,
    allow_plaintext: bool,
    patience: Patience,
}

impl ClientBuilder {
    pub(crate) fn new(url: &str, token: &str) -> Self {
        Self {
            url: url.trim().to_owned(),
            token: token.trim().to_owned(),
            ca_certificate: None,
            allow_plaintext: false,
            patience: Patience::new(DEFAULT_PATIENCE),
        }
    }

    /// Trusts the certificates in this PEM text, in place of the system's roots.
    pub fn ca_certificate(self, pem: impl Into<Vec<u8>>) -> Self {
        Self { ca_certificate: Some(pem.into()), ..self }
    }

    /// Allows `http://` to a host that is not loopback. Whoever is on the path can then read the token.
    pub fn allow_plaintext(self, allow: bool) -> Self {
        Self { allow_plaintext: allow, ..self }
    }

    /// Sets how long a call keeps trying while the service is down, drains, or limits the rate. With zero, no call is
    /// repeated.
    pub fn patience(mut self, limit: Duration) -> Self {
        self.patience.limit = limit;
        self
    }

    /// Calls `observer` with each error after which the client is about to wait and try again.
    pub fn on_retry(mut self, observer: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        self.patience.observer = Some(Arc::new(observer));
        self
    }

    /// Connects to the service, and does not retry. The token is not checked before the first call.
    pub async fn connect(self) -> Result<Client> {
        let auth = AuthInterceptor::new(&self.token)?;
        self.connect_with(auth).await
    }

    /// Connects in order to get a token. The builder's own token is not used, and may be empty.
    pub async fn connect_to_sign_in(self) -> Result<SignIn> {
        self.connect_with(AuthInterceptor::default()).await.map(SignIn)
    }

    async fn connect_with(self, auth: AuthInterceptor) -> Result<Client> {
        let channel = self.endpoint()?.connect_lazy();
        let cause = match tokio::time::timeout(CONNECT_TIMEOUT, probe(channel.clone())).await {
            Ok(Ok(())) => return Ok(Client::new(channel, auth, self.patience, &self.url)),
            Ok(Err(cause)) => cause,
            Err(_) => "it does not answer".to_owned(),
        };
        let error = Error::new(ErrorKind::Connection, format!("cannot reach the service at {}: {cause}", self.url));
        // Tonic passes on the TLS library's error only as text.
        Err(if cause.contains("certificate") { error.with_connect_problem(ConnectProblem::Certificate) } else { error })
    }

    fn endpoint(&self) -> Result<Endpoint> {
        // The URL is not quoted, since a wrong one may hold a password.
        let malformed = || Error::invalid("the service's URL must be https://HOST[:PORT] or http://HOST[:PORT]");
        let uri: Uri = self.url.parse().map_err(|_| malformed())?;
        let (authority, host) = uri.authority().zip(uri.host()).ok_or_else(malformed)?;
        let is_host_and_port =
            authority.as_str() == host || (uri.port().is_some() && !authority.as_str().contains('@'));
        if !is_host_and_port || uri.path() != "/" || uri.query().is_some() {
            return Err(malformed());
        }
        let endpoint =
            Endpoint::from(uri.clone()).connect_timeout(CONNECT_TIMEOUT).http2_keep_alive_interval(PING_INTERVAL);
        match uri.scheme_str() {
            Some("https") => endpoint
                .tls_config(self.tls_config()?)
                .map_err(|error| Error::invalid(format!("cannot set up TLS: {}", root_cause(&error)))),
            Some("http") if self.ca_certificate.is_some() => {
                Err(Error::invalid(format!("a CA certificate is given, but {} is not https://", self.url)))
            }
            Some("http") if self.allow_plaintext || is_loopback(host) => Ok(endpoint),
            Some("http") => {
                let message =
                    format!("the token would travel to {host} in the clear; use https://, or allow plaintext");
                Err(Error::invalid(message).with_connect_problem(ConnectProblem::Plaintext { host: host.to_owned() }))
            }
            _ => Err(malformed()),
        }
    }

    fn tls_config(&self) -> Result<ClientTlsConfig> {
        let config = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
        match &self.ca_certificate {
            None => Ok(config.with_native_roots()),
            Some(pem) if String::from_utf8_lossy(pem).contains("-----BEGIN CERTIFICATE-----") => {
                Ok(config.ca_certificate(Certificate::from_pem(pem)))
            }
            // Tonic would take it as an empty list, and then blame the service's certificate.
            Some(_) => Err(Error::invalid("the CA certificate is not in PEM form: it has no `BEGIN CERTIFICATE` line")),
        }
    }
}

/// Makes one call without the token, so that a wrong port or scheme fails now, and is not retried as an outage later.
async fn probe(channel: Channel) -> Result<(), String> {
    let mut grpc = Grpc::new(channel);
    grpc.ready().await.map_err(|error| root_cause(&error))?;
    let path = PathAndQuery::from_static("/grpc.health.v1.Health/Check");
    let response: Result<_, Status> = grpc.unary(Request::new(()), path, ProstCodec::<(), ()>::default()).await;
    // Any status that the service itself sent will do. Only a failure of the transport has a source.
    match response.as_ref().err().and_then(std::error::Error::source) {
        Some(cause) => Err(root_cause(cause)),
        None => Ok(()),
    }
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.to_canonical().is_loopback())
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ClientBuilder").field("url", &self.url).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Making an endpoint opens no connection.
    fn refusal(builder: ClientBuilder) -> String {
        builder.endpoint().err().map(|error| error.to_string()).unwrap_or_default()
    }

    #[test]
    fn plaintext_goes_only_to_loopback_unless_it_is_allowed() {
        for url in ["http://127.0.0.1:7780", "http://127.8.0.1/", "http://[::1]:7780", "HTTP://LocalHost:1"] {
            assert_eq!(refusal(Client::builder(url, "t")), "", "{url}");
        }
        for url in ["http://192.0.2.1:7780", "http://127.0.0.1.example.com", "http://localhost.example.com"] {
            assert!(refusal(Client::builder(url, "t")).contains("in the clear"), "{url}");
            assert_eq!(refusal(Client::builder(url, "t").allow_plaintext(true)), "", "{url}");
        }
    }

    #[test]
    fn a_url_is_a_scheme_a_host_and_a_port() {
        let urls = ["", "localhost:7780", "ftp://localhost", "http://localhost/v1", "http://localhost:77800"];
        for url in urls.into_iter().chain(["http://me:hunter2@localhost:1"]) {
            let expected = "the service's URL must be https://HOST[:PORT] or http://HOST[:PORT]";
            assert_eq!(refusal(Client::builder(url, "t")), expected, "{url}");
        }
        assert!(refusal(Client::builder("http://localhost", "t").ca_certificate("x")).contains("is not https://"));
        assert!(refusal(Client::builder("https://localhost", "t").ca_certificate("x")).contains("not in PEM form"));
    }
}
