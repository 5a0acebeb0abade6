//! The proxy through which the service's own network reaches the outside, as a company may have.

use std::io;
use std::sync::Arc;

use hyper::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use wardian_grants::Destination;

const MAX_HEAD_BYTES: usize = 16 << 10;

/// The default is no proxy.
#[derive(Debug, Clone, Default)]
pub struct UpstreamProxy(Option<Arc<Matcher>>);

/// The proxy, for one destination.
pub(crate) struct Hop(Intercept);

impl UpstreamProxy {
    /// `except` is a list in the form of `NO_PROXY`. `None` unless the URL is `http://[USER:PASSWORD@]HOST[:PORT]`.
    pub fn new(url: &str, except: &str) -> Option<Self> {
        let anywhere = Uri::from_static("https://example.com");
        let proxy = Matcher::builder().all(url).build().intercept(&anywhere)?;
        if proxy.uri().scheme_str() != Some("http") {
            return None;
        }
        Some(Self(Some(Arc::new(Matcher::builder().all(url).no(except).build()))))
    }

    /// `None` if the destination is to be reached directly.
    pub(crate) fn hop_to(&self, destination: &Destination) -> Option<Hop> {
        self.0.as_ref()?.intercept(&format!("https://{}", destination.with_port()).parse().ok()?).map(Hop)
    }
}

impl Hop {
    pub async fn connect(&self) -> io::Result<TcpStream> {
        let uri = self.0.uri();
        TcpStream::connect((uri.host().unwrap_or_default().trim_matches(['[', ']']), uri.port_u16().unwrap_or(80)))
            .await
    }

    /// The line of a request's head that logs in to the proxy. It is empty if the proxy's URL has no user.
    pub fn authorization(&self) -> Vec<u8> {
        let line = |value: &[u8]| [b"proxy-authorization: ", value, b"\r\n"].concat();
        self.0.basic_auth().map(|value| line(value.as_bytes())).unwrap_or_default()
    }

    pub async fn tunnel_to(&self, destination: &Destination) -> io::Result<TcpStream> {
        let mut proxy = self.connect().await?;
        let target = destination.with_port();
        let start = format!("CONNECT {target} HTTP/1.1\r\nhost: {target}\r\n");
        proxy.write_all(&[start.as_bytes(), &self.authorization(), b"\r\n"].concat()).await?;
        // Whatever follows the head is the server's, so no more is read.
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") && head.len() < MAX_HEAD_BYTES {
            head.push(proxy.read_u8().await?);
        }
        let head = String::from_utf8_lossy(&head);
        match head.split_whitespace().nth(1) {
            Some(status) if status.starts_with('2') => Ok(proxy),
            _ => Err(io::Error::other(format!("the proxy answered `{}`", head.lines().next().unwrap_or_default()))),
        }
    }
}
