//! Reaches for the environment, the network and commands.

use std::net::{SocketAddr, TcpStream, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use wardian::prelude::*;
use wardian::{Command, http};

pub async fn run(stack: &Stack, words: &[&str]) -> Result<String> {
    Ok(match *words {
        ["env", name] => stack.env(name)?.unwrap_or("unset".into()),
        ["environment"] => Vec::from_iter(std::env::vars().map(|(name, value)| format!("{name}={value}"))).join(","),
        ["tcp", address] => {
            format!("{:?}", TcpStream::connect_timeout(&address.parse::<SocketAddr>()?, Duration::from_secs(5))?)
        }
        ["udp"] => format!("{:?}", UdpSocket::bind("127.0.0.1:0")?),
        ["lookup"] => format!("{:?}", ("localhost", 80).to_socket_addrs()?),
        ["get", url] => http::get(url).text().await.known()?.into_value(),
        ["recovered-get", url] => http::get(url).text().recover(|_| Ok(String::new())).await.known()?.into_value(),
        ["run", program, ref arguments @ ..] => Command::new(program).args(arguments).run().await.known()?.into_value(),
        _ => bail!("there is no case {words:?}"),
    })
}
