//! `RunPlugin`: providers and policy packs that are components.

use std::sync::Arc;

use futures::stream::{self, BoxStream};
use tonic::Status;
use wardian_proto::{RunPluginRequest, RunPluginResponse};

use crate::deploy::Deployer;

pub(crate) type Output = BoxStream<'static, Result<RunPluginResponse, Status>>;

pub(crate) fn start(_: RunPluginRequest, _: Arc<Deployer>) -> Output {
    Box::pin(stream::iter([Err(Status::unimplemented("RunPlugin"))]))
}
