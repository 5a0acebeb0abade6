//! The only way out of an engine's network: an HTTP proxy that tunnels to the hosts that its tenant may reach.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use url::{Position, Url};
use wardian_grants::Destination;
use wardian_run_wasm::guard::{self, Unreachable};

use crate::upstream_proxy::Hop;
use crate::{UpstreamProxy, accept};

const MAX_TUNNELS: usize = 256;
const MAX_HEAD_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 64;

/// These headers are for the proxy, and are not passed on.
const HOP_BY_HOP: [&str; 4] = ["connection", "keep-alive", "proxy-authorization", "proxy-connection"];

/// What a client wants of the proxy.
struct ProxyRequest {
    destination: Destination,
    is_tunnel: bool,
    /// The proxy that the service itself has to go through, if there is one.
    hop: Option<Hop>,
    /// The bytes that are sent to the server before the two connections are joined.
    first_bytes: Vec<u8>,
}

/// Serves until the future is dropped, which closes every tunnel. For each refused request, `refused` is called with
/// the `egress` entry that would have allowed it.
pub(crate) async fn serve<Never, F: Future<Output = ()>>(
    listener: TcpListener,
    hosts: &[String],
    upstream: &UpstreamProxy,
    refused: impl Fn(String) -> F,
) -> Never {
    let refused = &refused;
    let handle = |client| async move {
        if let Ok(Some(entry)) = tunnel(client, hosts, upstream).await {
            refused(entry).await;
        }
    };
    accept::serve_connections(&listener, MAX_TUNNELS, handle).await
}

/// Serves one client. If no entry of `hosts` allows its request, returns the entry that would.
async fn tunnel(mut client: TcpStream, hosts: &[String], upstream: &UpstreamProxy) -> io::Result<Option<String>> {
    let Some(ProxyRequest { destination, is_tunnel, hop, first_bytes }) = read_request(&mut client, upstream).await?
    else {
        respond(&mut client, "400 Not A Request For A Proxy").await?;
        return Ok(None);
    };
    let forbidden = "403 Not Among This Tenant's `egress` Hosts";
    let Some(allowed) = destination.addresses(hosts) else {
        respond(&mut client, forbidden).await?;
        return Ok(Some(destination.entry()));
    };
    let addresses = match guard::resolve(&destination, allowed).await {
        Ok(addresses) => addresses,
        Err(Unreachable::Private) => {
            respond(&mut client, forbidden).await?;
            return Ok(Some(destination.entry()));
        }
        // A network that has only a proxy may have no names of the outside either.
        Err(Unreachable::Lookup(_)) if hop.is_some() => Vec::new(),
        Err(Unreachable::Lookup(_)) => {
            respond(&mut client, "502 No Such Host").await?;
            return Ok(None);
        }
    };
    let connected = match &hop {
        Some(hop) if is_tunnel => hop.tunnel_to(&destination).await,
        Some(hop) => hop.connect().await,
        None => TcpStream::connect(&addresses[..]).await,
    };
    let mut server = match connected {
        Ok(server) => server,
        Err(error) => {
            if hop.is_some() {
                tracing::warn!(%error, host = destination.host, "the service's `proxy` gave no connection");
            }
            respond(&mut client, "502 Cannot Connect").await?;
            return Ok(None);
        }
    };
    if is_tunnel {
        respond(&mut client, "200 Connected").await?;
    }
    server.write_all(&first_bytes).await?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await?;
    Ok(None)
}

async fn read_request(client: &mut TcpStream, upstream: &UpstreamProxy) -> io::Result<Option<ProxyRequest>> {
    let mut head = Vec::new();
    while head.len() < MAX_HEAD_BYTES && client.read_buf(&mut head).await? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&head) {
            Ok(httparse::Status::Partial) => {}
            Ok(httparse::Status::Complete(end)) => return Ok(interpret(&request, &head[end..], upstream)),
            Err(_) => break,
        }
    }
    Ok(None)
}

/// Accepts a CONNECT, or a request of plain HTTP with an absolute URL. `rest` is the bytes that followed the head.
fn interpret(request: &httparse::Request, rest: &[u8], upstream: &UpstreamProxy) -> Option<ProxyRequest> {
    let method = request.method?;
    let target = request.path?;
    let is_tunnel = method == "CONNECT";
    let url = Url::parse(&if is_tunnel { format!("https://{target}") } else { target.to_owned() }).ok()?;
    if !is_tunnel && url.scheme() != "http" {
        return None;
    }
    let destination = Destination::of(&url)?;
    // Here an entry with no port stands for 443 alone.
    let destination = Destination { is_default_port: destination.port == 443, ..destination };
    let hop = upstream.hop_to(&destination);
    let mut first_bytes = Vec::new();
    if !is_tunnel {
        let origin = if hop.is_some() { format!("http://{}", destination.with_port()) } else { String::new() };
        let path = &url[Position::BeforePath..Position::AfterQuery];
        // The client's next request may be for another host, and must then come on another connection.
        first_bytes.extend(format!("{method} {origin}{path} HTTP/1.1\r\nconnection: close\r\n").bytes());
        first_bytes.extend(hop.iter().flat_map(Hop::authorization));
        let is_passed_on = |name: &str| !HOP_BY_HOP.iter().any(|it| it.eq_ignore_ascii_case(name));
        for header in request.headers.iter().filter(|header| is_passed_on(header.name)) {
            first_bytes.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
        }
        first_bytes.extend(b"\r\n");
    }
    first_bytes.extend(rest);
    Some(ProxyRequest { destination, is_tunnel, hop, first_bytes })
}

async fn respond(client: &mut TcpStream, status: &str) -> io::Result<()> {
    client.write_all(format!("HTTP/1.1 {status}\r\n\r\n").as_bytes()).await
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::net::SocketAddr;

    use super::*;

    /// Asks the proxy for a server of the test's own. Returns what the client reads, and how many requests were
    /// refused.
    async fn ask(method: &str, entry: impl Fn(SocketAddr) -> String) -> (String, usize) {
        ask_through(&UpstreamProxy::default(), method, entry).await
    }

    async fn ask_through(
        upstream: &UpstreamProxy,
        method: &str,
        entry: impl Fn(SocketAddr) -> String,
    ) -> (String, usize) {
        let bind = async || TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = bind().await;
        let server = bind().await;
        let through = proxy.local_addr().unwrap();
        let target = server.local_addr().unwrap();
        tokio::spawn(async move {
            let mut stream = server.accept().await.unwrap().0;
            let byte = stream.read_u8().await.unwrap();
            stream.write_all(&[byte, b'!']).await.unwrap();
        });
        let hosts = [entry(target)];
        let missing = RefCell::new(0);
        let client = async {
            let mut stream = TcpStream::connect(through).await.unwrap();
            let mut read = String::new();
            stream.write_all(format!("{method} {target} HTTP/1.1\r\n\r\n?").as_bytes()).await.unwrap();
            stream.read_to_string(&mut read).await.unwrap();
            read
        };
        let read = tokio::select! {
            read = client => read,
            never = serve(proxy, &hosts, upstream, |_| async { *missing.borrow_mut() += 1 }) => never,
        };
        (read, missing.take())
    }

    #[tokio::test]
    async fn tunnels_only_to_what_is_listed_and_to_this_machine_only_by_name() {
        assert_eq!(ask("CONNECT", |it| it.to_string()).await, ("HTTP/1.1 200 Connected\r\n\r\n?!".into(), 0));
        for entry in ["example.com", "*"] {
            let (read, missing) = ask("CONNECT", |_| entry.into()).await;
            assert!(read.starts_with("HTTP/1.1 403") && missing == 1, "{entry}: {read}");
        }
        assert!(ask("GET", |it| it.to_string()).await.0.starts_with("HTTP/1.1 400"));
    }

    #[tokio::test]
    async fn goes_through_the_services_own_proxy_only_to_what_is_listed() {
        let company = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://wardian:open%20sesame@{}", company.local_addr().unwrap());
        // This proxy repeats the request's head in the place of a server's answer.
        tokio::spawn(async move {
            let mut stream = company.accept().await.unwrap().0;
            let mut head = Vec::new();
            while !head.ends_with(b"\r\n\r\n") {
                head.push(stream.read_u8().await.unwrap());
            }
            stream.write_all(&[b"HTTP/1.1 200 OK\r\n\r\n", &head[..]].concat()).await.unwrap();
            stream.read_u8().await.unwrap();
        });
        let upstream = UpstreamProxy::new(&url, "").unwrap();
        assert_eq!(ask_through(&upstream, "CONNECT", |_| "*".into()).await.1, 1);
        let (read, _) = ask_through(&upstream, "CONNECT", |it| it.to_string()).await;
        assert!(read.contains("CONNECT 127.0.0.1:") && read.contains("Basic d2FyZGlhbjpvcGVuIHNlc2FtZQ=="), "{read}");

        let direct = UpstreamProxy::new(&url, "127.0.0.1").unwrap();
        assert!(ask_through(&direct, "CONNECT", |it| it.to_string()).await.0.ends_with("?!"));
    }

    fn interpreted(head: &str) -> ProxyRequest {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        let end = request.parse(head.as_bytes()).unwrap().unwrap();
        interpret(&request, &head.as_bytes()[end..], &UpstreamProxy::default()).unwrap()
    }

    #[test]
    fn an_entry_opens_its_own_port_and_no_other() {
        let requests = ["CONNECT b.test:80", "GET http://b.test/", "CONNECT B.test:443", "CONNECT b.test:8080"];
        for (entry, expected) in [
            ("b.test:80", [true, true, false, false]),
            ("b.test:443", [false, false, true, false]),
            ("b.test", [false, false, true, false]),
            ("*.test:80", [true, true, false, false]),
        ] {
            let destination = |line| interpreted(&format!("{line} HTTP/1.1\r\n\r\n")).destination;
            assert_eq!(
                requests.map(|line| destination(line).addresses(&[entry.into()]).is_some()),
                expected,
                "{entry}"
            );
        }
    }

    #[test]
    fn a_request_of_plain_http_is_passed_on_without_what_was_for_the_proxy() {
        let head = "PUT http://b.test/a?b HTTP/1.1\r\nHost: b.test\r\nProxy-Connection: keep-alive\r\n\r\nbody";
        let passed_on = "PUT /a?b HTTP/1.1\r\nconnection: close\r\nHost: b.test\r\n\r\nbody";
        assert_eq!(String::from_utf8(interpreted(head).first_bytes).unwrap(), passed_on);
    }
}
