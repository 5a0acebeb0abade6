//! Prometheus metrics. Their labels are names that the operator or the service chose, and none of a tenant's choosing.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use wardian_service_store::Operation;

use crate::hub::Hub;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, String)>;

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    finished: Family<Labels, Counter>,
    denials: Family<Labels, Counter>,
    waited: Histogram,
    ran: Histogram,
}

impl Metrics {
    pub fn new() -> Self {
        // From a quarter of a second to over two hours.
        let seconds = || Histogram::new(exponential_buckets(0.25, 2.0, 16));
        let (requests, finished, denials) = (Family::default(), Family::default(), Family::default());
        let (waited, ran, mut registry) = (seconds(), seconds(), Registry::with_prefix("wardian"));
        registry.register("requests", "Calls of the API, by route and status", requests.clone());
        registry.register(
            "operations_finished",
            "Operations that ended, by tenant, kind and verdict",
            finished.clone(),
        );
        registry.register("denials", "Things that operations were refused, by tenant and grant", denials.clone());
        registry.register("operation_wait_seconds", "How long operations were queued", waited.clone());
        registry.register("operation_run_seconds", "How long operations ran", ran.clone());
        Self { registry, requests, finished, denials, waited, ran }
    }

    pub fn answered(&self, route: &str, code: tonic::Code) {
        self.requests.get_or_create(&vec![("route", route.into()), ("code", format!("{code:?}"))]).inc();
    }

    pub fn denied(&self, tenant: &str, grant: &str) {
        self.denials.get_or_create(&vec![("tenant", tenant.into()), ("grant", grant.into())]).inc();
    }

    pub fn finished(&self, operation: &Operation, verdict: &str) {
        let Operation { tenant, kind, submitted, started, finished, .. } = operation;
        let labels = vec![("tenant", tenant.clone()), ("kind", kind.word().into()), ("verdict", verdict.into())];
        self.finished.get_or_create(&labels).inc();
        if *started != 0 {
            self.waited.observe((started - submitted) as f64 / 1000.0);
            self.ran.observe((finished - started) as f64 / 1000.0);
        }
    }
}

pub(crate) async fn serve(listener: TcpListener, hub: Arc<Hub>) -> std::io::Result<()> {
    let page = async move || match scrape(&hub).await {
        Ok(text) => Ok(([(CONTENT_TYPE, OPEN_METRICS)], text)),
        Err(_) => Err(StatusCode::SERVICE_UNAVAILABLE),
    };
    axum::serve(listener, axum::Router::new().route("/metrics", get(page))).await
}

/// Gauges are read afresh, so they are right after a restart too.
async fn scrape(hub: &Hub) -> anyhow::Result<String> {
    let (unfinished, free) = (Family::<Labels, Gauge>::default(), Gauge::<i64>::default());
    for load in hub.store.read(|records| records.loads()).await? {
        unfinished.get_or_create(&vec![("tenant", load.tenant), ("phase", load.phase.word().into())]).set(load.count);
    }
    free.set(hub.data.free_space().try_into().unwrap_or(i64::MAX));
    let (mut gauges, mut text) = (Registry::with_prefix("wardian"), String::new());
    gauges.register("operations", "Unfinished operations, by tenant and phase", unfinished);
    gauges.register("disk_free_bytes", "The room left for the data directory", free);
    prometheus_client::encoding::text::encode_registry(&mut text, &gauges)?;
    encode(&mut text, &hub.metrics.registry)?;
    Ok(text)
}
