//! A stack's resources, and what differs between two of its versions.

use futures::{StreamExt, stream};
use prost::Message;
use wardian_checkpoint::{Cipher, Resource, State, StateError};
use wardian_service_operation::steps_between;

use super::auth::{Caller, Principal};
use super::error::{Result, invalid, not_found, run_blocking};
use super::stacks::StateRequest;
use super::streams::ResponseStream;
use super::throttle::{OpenStream, Payload};
use crate::proto::{self, Right};
use crate::state::StoredState;
use crate::to_proto;
use crate::vault::Vault;

impl Caller {
    pub async fn list_resources(self, request: proto::ListResourcesRequest) -> Result<ResponseStream<proto::Resource>> {
        let proto::ListResourcesRequest { stack, urn, show_secrets } = request;
        let stack = self.stack_name(stack, Right::Read)?;
        if show_secrets && urn.is_empty() {
            return Err(invalid("secrets are shown for one resource, so give its URN"));
        }
        let slot = self.throttle.open_stream(&self.settings.quotas).await?;
        let only = urn.clone();
        let select = move |state: State, cipher: &Cipher| {
            let resources = state.resources().iter();
            if only.is_empty() {
                return Ok(resources.map(without_values).collect());
            }
            let cipher = if show_secrets { Some(cipher) } else { None };
            resources.filter(|resource| resource.urn() == only).map(|resource| with_values(resource, cipher)).collect()
        };
        let wanted = StateRequest { stack, version: 0, show_secrets, what: "resource" };
        let resources: Vec<_> = self.read_state(wanted, select).await?;
        if resources.is_empty() && !urn.is_empty() {
            return Err(not_found("resource", &urn));
        }
        self.send_all(resources, slot)
    }

    pub async fn diff_versions(self, request: proto::DiffVersionsRequest) -> Result<ResponseStream<proto::Step>> {
        let proto::DiffVersionsRequest { stack, from, to } = request;
        let name = self.stack_name(stack, Right::Read)?;
        let slot = self.throttle.open_stream(&self.settings.quotas).await?;
        let _turn = self.throttle.heavy_work.lock().await;
        let read = self.read(move |records, caller| {
            let stack = caller.stack(records, &name)?;
            let mut stored = |version: u64| match version.try_into().unwrap_or(i64::MAX) {
                0 => Ok(None),
                version => StoredState::of_version(records, &stack, version).map(Some),
            };
            Ok([stored(from)?, stored(to)?])
        });
        let stored = read.await?;
        let caller = self.clone();
        let compare = move || {
            let [old, new] = stored.map(|stored| stored.map_or_else(|| Ok(State::default()), StoredState::load));
            let cipher = Vault::open(&caller.app().key, &caller.tenant)?.keys.cipher;
            Ok(steps_between(&old?, &new?, &cipher)?.into_iter().map(to_proto::step).collect())
        };
        self.send_all(run_blocking(compare).await?, slot)
    }

    /// The stream's slot and the messages' bytes stay counted until the response has been sent.
    fn send_all<T: Message + 'static>(&self, messages: Vec<T>, slot: OpenStream) -> Result<ResponseStream<T>> {
        let mut payload = Payload::default();
        self.throttle.hold(&mut payload, messages.iter().map(T::encoded_len).sum())?;
        Ok(stream::iter(messages).map(Ok).inspect(move |_| _ = (&slot, &payload)).boxed())
    }
}

fn without_values(resource: &Resource) -> proto::Resource {
    proto::Resource {
        urn: resource.urn(),
        r#type: resource.type_token(),
        id: resource.id(),
        parent: resource.parent(),
        protected: resource.is_protected(),
        replaced: !resource.is_live(),
        ..Default::default()
    }
}

fn with_values(resource: &Resource, cipher: Option<&Cipher>) -> Result<proto::Resource, StateError> {
    Ok(proto::Resource {
        inputs_json: resource.values("inputs", cipher)?.to_string(),
        outputs_json: resource.values("outputs", cipher)?.to_string(),
        ..without_values(resource)
    })
}
