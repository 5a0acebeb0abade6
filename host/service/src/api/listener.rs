//! The API's port, with its health, its reflection, and the routes that are plain HTTP.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{any, get};
use futures::FutureExt;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;

use super::{Api, pulumi, tls};
use crate::identity::{DISCOVERY_PATH, Issuer, KEYS_PATH};
use crate::proto::operator_server::{self, OperatorServer};
use crate::proto::sign_in_server::SignInServer;
use crate::proto::stacks_server::{self, StacksServer};
use crate::{Config, console, proto};

/// How long the last answers get to be sent when the server closes.
const CLOSE_WAIT: Duration = Duration::from_secs(2);

/// Pings find a client that has vanished, so that its streams stop counting against its tenant.
const KEEP_ALIVE: Duration = Duration::from_secs(30);

const MAX_CALLS_ON_A_CONNECTION: u32 = 2048;

pub(crate) struct Listener {
    /// The API's URL. If the configured port is 0, this has the port that the system chose.
    pub url: String,
    tls: Option<TlsAcceptor>,
    socket: TcpListener,
}

impl Listener {
    pub async fn bind(config: &Config) -> anyhow::Result<Self> {
        let tls = match (&config.tls_certificate, &config.tls_key) {
            (Some(certificate), Some(key)) => Some(tls::acceptor(certificate, key)?),
            (None, None) if config.listen.ip().is_loopback() || config.plaintext => None,
            (None, None) => bail!(
                "tokens and secrets would cross the network to {} in the clear; give `tls-certificate` and `tls-key`, or \
                 `plaintext` if a proxy in front does TLS",
                config.listen
            ),
            _ => bail!("TLS needs both `tls-certificate` and `tls-key`"),
        };
        let socket = bind(config.listen).await?;
        let scheme = if config.tls_key.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", socket.local_addr()?);
        Ok(Self { url, tls, socket })
    }

    /// Serves until `closed` is ready. The health service reports NOT_SERVING once the service starts to drain.
    pub async fn serve(self, api: Api, closed: impl Future<Output = ()>) -> anyhow::Result<()> {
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
        let console = console::routes(api.clone(), Arc::clone(&api.app), &self.url);
        let routes = Routes::from(http_routes(&api).merge(console))
            .add_service(StacksServer::new(api.clone()))
            .add_service(OperatorServer::new(api.clone()))
            .add_service(SignInServer::new(api.clone()))
            .add_service(health_service)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?);
        let router = Server::builder()
            .accept_http1(true)
            .http2_keepalive_interval(Some(KEEP_ALIVE))
            .max_concurrent_streams(MAX_CALLS_ON_A_CONNECTION)
            .add_routes(routes);
        let incoming = TcpIncoming::from(self.socket).with_nodelay(Some(true));
        let closing = api.closing.cancelled();
        let mut serving = match self.tls {
            Some(acceptor) => router.serve_with_incoming_shutdown(tls::accept(incoming, acceptor), closing).boxed(),
            None => router.serve_with_incoming_shutdown(incoming, closing).boxed(),
        };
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

/// A cloud reads the issuer's two documents, which are public, to verify an operation's token.
fn http_routes(api: &Api) -> axum::Router {
    let publish = |document: fn(&Issuer) -> serde_json::Value| {
        let text = api.app.issuer.as_ref().map(|issuer| document(issuer).to_string());
        get(async move || text.map(|text| ([(CONTENT_TYPE, "application/json")], text)).ok_or(StatusCode::NOT_FOUND))
    };
    axum::Router::new()
        .route(DISCOVERY_PATH, publish(Issuer::discovery))
        .route(KEYS_PATH, publish(Issuer::keys))
        .route("/api/{*path}", any(pulumi::serve))
        .with_state(api.clone())
}

pub(crate) async fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}
