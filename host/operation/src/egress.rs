//! The way out of an engine's network: a proxy that tunnels to the hosts that its tenant may reach.

use std::io;
use std::net::{IpAddr, SocketAddr};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use wildmatch::WildMatch;

use crate::accept;

const MAX_TUNNELS: usize = 256;
const MAX_HEAD_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 64;

/// Serves until it is dropped, which closes every tunnel. `refused` hears of each entry that would have been needed.
pub(crate) async fn serve<Never, F: Future<Output = ()>>(
    listener: TcpListener,
    hosts: &[String],
    refused: impl Fn(String) -> F,
) -> Never {
    let refused = &refused;
    let handle = |client| async move {
        if let Ok(Some(entry)) = tunnel(client, hosts).await {
            refused(entry).await;
        }
    };
    accept::each(&listener, MAX_TUNNELS, handle).await
}

/// Returns the entry that was missing, if the request was refused for that.
async fn tunnel(mut client: TcpStream, hosts: &[String]) -> io::Result<Option<String>> {
    let Some((target, early)) = read_request(&mut client).await? else {
        return answer(&mut client, "405 Only HTTPS Leaves A Wardian Engine").await.map(|()| None);
    };
    let entry = target.strip_suffix(":443").unwrap_or(&target).to_ascii_lowercase();
    let is_named = hosts.contains(&entry);
    let forbidden = "403 Not Among This Tenant's `egress` Hosts";
    if !is_named && !hosts.iter().any(|pattern| WildMatch::new(pattern).matches(&entry)) {
        return answer(&mut client, forbidden).await.map(|()| Some(entry));
    }
    let Ok(addresses) = tokio::net::lookup_host(&target).await else {
        return answer(&mut client, "502 No Such Host").await.map(|()| None);
    };
    let addresses: Vec<_> = addresses.filter(|address| is_named || is_public(address)).collect();
    if addresses.is_empty() {
        return answer(&mut client, forbidden).await.map(|()| Some(entry));
    }
    let Ok(mut server) = TcpStream::connect(&addresses[..]).await else {
        return answer(&mut client, "502 Cannot Connect").await.map(|()| None);
    };
    answer(&mut client, "200 Connected").await?;
    server.write_all(&early).await?;
    tokio::io::copy_bidirectional(&mut client, &mut server).await.map(|_| None)
}

/// The `host:port` of a CONNECT, and whatever followed its head.
async fn read_request(client: &mut TcpStream) -> io::Result<Option<(String, Vec<u8>)>> {
    let mut head = Vec::new();
    while head.len() < MAX_HEAD_BYTES && client.read_buf(&mut head).await? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&head) {
            Ok(httparse::Status::Partial) => {}
            Ok(httparse::Status::Complete(end)) if request.method == Some("CONNECT") => {
                return Ok(request.path.map(|target| (target.to_owned(), head[end..].to_vec())));
            }
            _ => break,
        }
    }
    Ok(None)
}

async fn answer(client: &mut TcpStream, status: &str) -> io::Result<()> {
    client.write_all(format!("HTTP/1.1 {status}\r\n\r\n").as_bytes()).await
}

/// Whoever owns a name that a pattern matches can point it at this machine or its network.
fn is_public(address: &SocketAddr) -> bool {
    let is_local = match address.ip().to_canonical() {
        IpAddr::V4(ip) => {
            let is_carriers = ip.octets()[0] == 100 && ip.octets()[1] & 0xc0 == 64;
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || ip.octets()[0] == 0 || is_carriers
        }
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unspecified() || ip.is_unique_local() || ip.is_unicast_link_local(),
    };
    !is_local
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// What a client reads when it asks for a server of the test's own, and the entries that were missing.
    async fn ask(method: &str, entry: impl Fn(SocketAddr) -> String) -> (String, usize) {
        let bind = async || TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (proxy, server) = (bind().await, bind().await);
        let (through, target) = (proxy.local_addr().unwrap(), server.local_addr().unwrap());
        tokio::spawn(async move {
            let mut stream = server.accept().await.unwrap().0;
            let byte = stream.read_u8().await.unwrap();
            stream.write_all(&[byte, b'!']).await.unwrap();
        });
        let (hosts, missing) = ([entry(target)], RefCell::new(0));
        let client = async {
            let (mut stream, mut read) = (TcpStream::connect(through).await.unwrap(), String::new());
            stream.write_all(format!("{method} {target} HTTP/1.1\r\n\r\n?").as_bytes()).await.unwrap();
            stream.read_to_string(&mut read).await.unwrap();
            read
        };
        let read = tokio::select! {
            read = client => read,
            never = serve(proxy, &hosts, |_| async { *missing.borrow_mut() += 1 }) => never,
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
        assert!(ask("GET", |it| it.to_string()).await.0.starts_with("HTTP/1.1 405"));
    }
}
