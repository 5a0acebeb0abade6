//! Takes the cluster's place in a build without it.

use std::sync::Arc;

use anyhow::bail;

use crate::Config;
use crate::api::Api;
use crate::app_state::{AppState, Installation};
use crate::server::BackgroundWork;
use crate::work::Worker;

const HELP: &str = "this `wardian` was built without PostgreSQL and Temporal; install it with `make install \
                    FEATURES=cluster`, or give cargo `--features cluster`";

pub(crate) enum ClusterNode {}

pub(crate) async fn join(_: Config, _: Installation) -> anyhow::Result<ClusterNode> {
    bail!(HELP)
}

pub fn migrate(_: &Config) -> anyhow::Result<String> {
    bail!(HELP)
}

impl ClusterNode {
    pub fn app(&self) -> Arc<AppState> {
        match *self {}
    }

    pub fn as_api_server(&self) -> (Api, BackgroundWork) {
        match *self {}
    }

    pub fn as_worker(&self, _: Arc<Worker>) -> BackgroundWork {
        match *self {}
    }
}
