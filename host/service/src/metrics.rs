//! Prometheus metrics. Their labels are names that the operator or the service chose, never names that a tenant chose.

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
use wardian_service_store::{Operation, PhaseCount};

use crate::app_state::AppState;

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
        let requests = Family::default();
        let finished = Family::default();
        let denials = Family::default();
        let waited = seconds();
        let ran = seconds();
        let mut registry = Registry::with_prefix("wardian");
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
        let labels = vec![("tenant", tenant.clone()), ("kind", kind.as_str().into()), ("verdict", verdict.into())];
        self.finished.get_or_create(&labels).inc();
        if *started != 0 {
            self.waited.observe((started - submitted) as f64 / 1000.0);
            self.ran.observe((finished - started) as f64 / 1000.0);
        }
    }
}

pub(crate) async fn serve(listener: TcpListener, app: Arc<AppState>) -> std::io::Result<()> {
    let page = async move || match scrape(&app).await {
        Ok(text) => Ok(([(CONTENT_TYPE, OPEN_METRICS)], text)),
        Err(_) => Err(StatusCode::SERVICE_UNAVAILABLE),
    };
    axum::serve(listener, axum::Router::new().route("/metrics", get(page))).await
}

/// Gauges are read afresh, so they are right after a restart too.
async fn scrape(app: &AppState) -> anyhow::Result<String> {
    let unfinished = Family::<Labels, Gauge>::default();
    let free = Gauge::<i64>::default();
    for PhaseCount { tenant, phase, count } in app.store.read(|records| records.count_unfinished()).await? {
        unfinished.get_or_create(&vec![("tenant", tenant), ("phase", phase.as_str().into())]).set(count);
    }
    free.set(app.data.free_space().try_into().unwrap_or(i64::MAX));
    let mut gauges = Registry::with_prefix("wardian");
    let mut text = String::new();
    gauges.register("operations", "Unfinished operations, by tenant and phase", unfinished);
    gauges.register("disk_free_bytes", "The room left for the data directory", free);
    prometheus_client::encoding::text::encode_registry(&mut text, &gauges)?;
    encode(&mut text, &app.metrics.registry)?;
    Ok(text)
}
