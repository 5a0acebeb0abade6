//! Takes the cluster's place in a build without it.

use std::sync::Arc;

use anyhow::bail;

use crate::Config;
use crate::api::Api;
use crate::hub::Hub;
use crate::server::Work;
use crate::work::Worker;

const CURE: &str = "this `wardian` was built without PostgreSQL and Temporal; install it with `make install \
                    FEATURES=cluster`, or give cargo `--features cluster`";

pub(crate) enum Member {}

pub(crate) async fn join(_: Config) -> anyhow::Result<Member> {
    bail!(CURE)
}

pub fn migrate(_: &Config) -> anyhow::Result<String> {
    bail!(CURE)
}

impl Member {
    pub fn hub(&self) -> Arc<Hub> {
        match *self {}
    }

    pub fn as_api_server(&self) -> (Api, Work) {
        match *self {}
    }

    pub async fn as_worker(&self, _: Arc<Worker>) -> anyhow::Result<Work> {
        match *self {}
    }
}
