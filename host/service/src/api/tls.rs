//! TLS for the API's port. gRPC needs HTTP/2, and a cloud that fetches the issuer's keys may know only HTTP/1.1.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use anyhow::Context;
use futures::{Stream, StreamExt, future};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tonic::transport::server::TcpIncoming;

const HANDSHAKE_WAIT: Duration = Duration::from_secs(10);

pub(super) fn acceptor(certificate: &Path, key: &Path) -> anyhow::Result<TlsAcceptor> {
    let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read `{}`", path.display()));
    let config = server_config(&read(certificate)?, &read(key)?).with_context(|| {
        format!("`{}` and `{}` are not a certificate and its key in PEM", certificate.display(), key.display())
    })?;
    Ok(Arc::new(config).into())
}

fn server_config(certificate: &[u8], key: &[u8]) -> anyhow::Result<ServerConfig> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but the alternative is a large C build")]
    let provider = rustls::crypto::ring::default_provider();
    let chain = CertificateDer::pem_slice_iter(certificate).collect::<Result<_, _>>()?;
    let builder = ServerConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions()?;
    let mut config = builder.with_no_client_auth().with_single_cert(chain, PrivateKeyDer::from_pem_slice(key)?)?;
    config.alpn_protocols = vec!["h2".into(), "http/1.1".into()];
    Ok(config)
}

/// The connections whose handshake succeeds. A slow handshake holds up no other.
pub(super) fn accept(
    incoming: TcpIncoming,
    acceptor: TlsAcceptor,
) -> impl Stream<Item = io::Result<TlsStream<TcpStream>>> {
    let handshake = move |accepted: io::Result<TcpStream>| {
        let acceptor = acceptor.clone();
        async move {
            match accepted {
                Ok(connection) => match tokio::time::timeout(HANDSHAKE_WAIT, acceptor.accept(connection)).await {
                    Ok(Ok(stream)) => Some(Ok(stream)),
                    Ok(Err(_)) | Err(_) => None,
                },
                Err(error) => Some(Err(error)),
            }
        }
    };
    incoming.map(handshake).buffer_unordered(usize::MAX).filter_map(future::ready)
}
