//! The service in this process, on the mock engine.

use std::fs;
use std::future::pending;
use std::path::PathBuf;
use std::sync::Arc;

use wardian_harness::Tools;
use wardian_service::{Config, Installation, Service};

use crate::{MockEngine, Operator, Site};

/// It serves until the test's runtime ends.
pub struct Mocked {
    pub engine: Arc<MockEngine>,
    pub operator: Operator,
    pub site: Site,
}

impl Mocked {
    pub async fn start(adjust: impl FnOnce(&mut Config)) -> Self {
        let site = Site::default();
        let engine = Arc::<MockEngine>::default();
        let url = Self::serve(site.data(), &engine, adjust).await;
        let token = fs::read_to_string(site.data().join("operator-token")).unwrap();
        Self { operator: Operator::connect(&url, &token).await, engine, site }
    }

    /// Returns the URL.
    pub async fn serve(data: PathBuf, engine: &Arc<MockEngine>, adjust: impl FnOnce(&mut Config)) -> String {
        let mut config = Config::new(data);
        config.listen.set_port(0);
        // The mock takes none of the memory that is set aside for an engine.
        config.memory = Some(u64::MAX);
        adjust(&mut config);
        let installation = Installation { executable: Tools::wardian(), languages: &wardian_languages::LANGUAGES };
        let service = Service::with_engine(config, installation, engine.clone()).await.unwrap();
        let url = service.url.clone().unwrap();
        tokio::spawn(service.run(pending));
        url
    }
}
