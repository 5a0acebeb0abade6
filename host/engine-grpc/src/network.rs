//! The network namespace in which an engine's ports are.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::{fmt, io};

use futures::future::BoxFuture;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tonic::codegen::http::uri::Authority;
use tonic::transport::server::TcpIncoming;

/// How many connections may wait to be accepted. This is tokio's default.
const BACKLOG: u32 = 1024;

/// Makes sockets that belong to some network namespace, wherever they are used afterwards.
pub trait Sockets: Send + Sync + 'static {
    fn socket(&self) -> BoxFuture<'_, io::Result<TcpSocket>>;
}

/// The default is the network of this process.
#[derive(Clone, Default)]
pub struct Network(Option<Arc<dyn Sockets>>);

impl Network {
    /// The network of a confined engine. Only its 127.0.0.1 can be reached, whatever address the engine gives.
    pub fn of(sockets: Arc<dyn Sockets>) -> Self {
        Self(Some(sockets))
    }

    /// Listens on a free port of 127.0.0.1.
    pub async fn bind(&self) -> io::Result<TcpListener> {
        let socket = match &self.0 {
            Some(sockets) => sockets.socket().await?,
            None => TcpSocket::new_v4()?,
        };
        socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
        socket.listen(BACKLOG)
    }

    /// Like [`Network::bind`], with connections for `serve_with_incoming`.
    pub async fn listen(&self) -> io::Result<(SocketAddr, TcpIncoming)> {
        let listener = self.bind().await?;
        Ok((listener.local_addr()?, TcpIncoming::from(listener).with_nodelay(Some(true))))
    }

    pub(crate) async fn connect(&self, address: &Authority) -> io::Result<TcpStream> {
        let local = (Ipv4Addr::LOCALHOST, address.port_u16().unwrap_or_default());
        let stream = match &self.0 {
            Some(sockets) => sockets.socket().await?.connect(local.into()).await?,
            None => TcpStream::connect(address.as_str()).await?,
        };
        stream.set_nodelay(true)?;
        Ok(stream)
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "an engine's network" } else { "this network" })
    }
}
