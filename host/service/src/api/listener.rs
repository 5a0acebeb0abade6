//! The API's port, with its TLS, its health and its reflection.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, bail};
use tokio::net::TcpListener;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tonic_health::ServingStatus;

use super::Api;
use crate::proto::operator_server::{self, OperatorServer};
use crate::proto::stacks_server::{self, StacksServer};
use crate::{Config, proto};

/// How long the last answers get to be sent when the server closes.
const CLOSE_WAIT: Duration = Duration::from_secs(2);

/// Pings find a client that has vanished, so that its streams stop counting against its tenant.
const KEEP_ALIVE: Duration = Duration::from_secs(30);

const HANDSHAKE_WAIT: Duration = Duration::from_secs(10);
const MAX_CALLS_ON_A_CONNECTION: u32 = 2048;

pub(crate) struct Listener {
    /// The API's URL. If the configured port is 0, this has the port that the system chose.
    pub url: String,
    server: Server,
    socket: TcpListener,
}

impl Listener {
    pub async fn bind(config: &Config) -> anyhow::Result<Self> {
        let mut server = Server::builder()
            .http2_keepalive_interval(Some(KEEP_ALIVE))
            .max_concurrent_streams(MAX_CALLS_ON_A_CONNECTION);
        match (&config.tls_certificate, &config.tls_key) {
            (Some(certificate), Some(key)) => {
                let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read `{}`", path.display()));
                let tls = ServerTlsConfig::new().identity(Identity::from_pem(read(certificate)?, read(key)?));
                let unusable = || {
                    format!(
                        "`{}` and `{}` are not a certificate and its key in PEM",
                        certificate.display(),
                        key.display()
                    )
                };
                server = server.tls_config(tls.timeout(HANDSHAKE_WAIT)).with_context(unusable)?;
            }
            (None, None) if config.listen.ip().is_loopback() || config.plaintext => {}
            (None, None) => bail!(
                "tokens and secrets would cross the network to {} in the clear; give `tls-certificate` and `tls-key`, or \
                 `plaintext` if a proxy in front does TLS",
                config.listen
            ),
            _ => bail!("TLS needs both `tls-certificate` and `tls-key`"),
        }
        let socket = bind(config.listen).await?;
        let scheme = if config.tls_key.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", socket.local_addr()?);
        Ok(Self { url, server, socket })
    }

    /// Serves until `closed` is ready. The health service reports NOT_SERVING once the service starts to drain.
    pub async fn serve(mut self, api: Api, closed: impl Future<Output = ()>) -> anyhow::Result<()> {
        let (health, health_service) = tonic_health::server::health_reporter();
        let report = async |status| {
            for service in ["", stacks_server::SERVICE_NAME, operator_server::SERVICE_NAME] {
                health.set_service_status(service, status).await;
            }
        };
        report(ServingStatus::Serving).await;
        let reflection = || {
            let builder = tonic_reflection::server::Builder::configure();
            let builder = builder.register_encoded_file_descriptor_set(proto::DESCRIPTORS);
            builder.register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let router = self
            .server
            .add_service(StacksServer::new(api.clone()))
            .add_service(OperatorServer::new(api.clone()))
            .add_service(health_service)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?);
        let incoming = TcpIncoming::from(self.socket).with_nodelay(Some(true));
        let mut serving = pin!(router.serve_with_incoming_shutdown(incoming, api.closing.cancelled()));
        let life = async {
            api.app.draining.cancelled().await;
            report(ServingStatus::NotServing).await;
            closed.await;
        };
        tokio::select! {
            ended = &mut serving => bail!("the API's server failed: {ended:?}"),
            () = life => api.closing.cancel(),
        }
        let _ = tokio::time::timeout(CLOSE_WAIT, serving).await;
        Ok(())
    }
}

pub(crate) async fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}
