//! A stream of bytes to the server.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::BytesMut;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, RootCertStore};
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use crate::Address;
use crate::verify_ca::AnyName;

/// After this much silence a server is probed, and after three times as much it counts as gone.
const KEEPALIVE_TIME: Duration = Duration::from_secs(10);

pub(crate) trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

/// A TLS configuration that trusts the certificates in a file, or else the system's. Unless `checks_name` is set, the
/// server's certificate may be for any host.
pub(crate) fn tls_config(file: Option<&Path>, checks_name: bool) -> Result<Arc<ClientConfig>, String> {
    let mut roots = RootCertStore::empty();
    if let Some(file) = file {
        let read = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let certificates = read.map_err(|error| format!("cannot read `{}`: {error}", file.display()))?;
        if roots.add_parsable_certificates(certificates).0 == 0 {
            return Err(format!("`{}` has no certificate in PEM", file.display()));
        }
    } else {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but the alternative is a large C build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider);
    let builder = builder.with_safe_default_protocol_versions().map_err(|error| error.to_string())?;
    let builder = if checks_name {
        builder.with_root_certificates(roots)
    } else {
        builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyName { roots, algorithms }))
    };
    Ok(Arc::new(builder.with_no_client_auth()))
}

impl Address {
    /// Connects, and sets up TLS if the address has it. The server then waits for a start-up message.
    pub(crate) async fn connect(&self) -> io::Result<Box<dyn Stream>> {
        let mut stream = TcpStream::connect((&*self.host, self.port)).await?;
        stream.set_nodelay(true)?;
        let socket = SockRef::from(&stream);
        socket.set_tcp_keepalive(
            &TcpKeepalive::new().with_time(KEEPALIVE_TIME).with_interval(KEEPALIVE_TIME).with_retries(2),
        )?;
        socket.set_tcp_user_timeout(Some(KEEPALIVE_TIME * 3))?;
        let Some(tls) = &self.tls else { return Ok(Box::new(stream)) };

        let mut request = BytesMut::new();
        postgres_protocol::message::frontend::ssl_request(&mut request);
        stream.write_all(&request).await?;
        if stream.read_u8().await? != b'S' {
            return Err(io::Error::other("the server has no TLS; turn it on, or end the URL with `?sslmode=disable`"));
        }
        let name = ServerName::try_from(self.host.clone()).map_err(io::Error::other)?;
        match TlsConnector::from(Arc::clone(tls)).connect(name, stream).await {
            Ok(stream) => Ok(Box::new(stream)),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                Err(io::Error::other(format!("{error}; to trust its authority, end the URL with `?sslrootcert=FILE`")))
            }
            Err(error) => Err(error),
        }
    }
}
