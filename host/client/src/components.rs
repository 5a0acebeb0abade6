//! A tenant's components.

use std::mem;
use std::sync::Arc;

use futures::StreamExt;
use ring::digest::{SHA256, digest};

use crate::client::parts;
use crate::patience::RetryPolicy;
use crate::wire::{DeleteComponentRequest, GetComponentRequest, ListComponentsRequest, UploadComponentRequest};
use crate::{Client, Component, ErrorKind, Items, Result};

/// Components.
impl Client {
    /// Stores a built component, and gives its digest. The bytes are sent only if the tenant does not have them yet.
    pub async fn upload_component(&self, bytes: impl Into<Vec<u8>>) -> Result<Component> {
        let bytes = Arc::new(bytes.into());
        let digest = format!("sha256:{}", hexadecimal(digest(&SHA256, &bytes).as_ref()));
        match self.get_component(&digest).await {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            found => return found,
        }
        self.call(RetryPolicy::Safe, (digest, bytes), |client, (mut digest, bytes)| async move {
            let requests =
                parts(bytes).map(move |data| UploadComponentRequest { digest: mem::take(&mut digest), data });
            client.stacks().upload_component(requests.boxed()).await
        })
        .await
    }

    /// Finds a component by its digest, which is `sha256:` and 64 digits.
    pub async fn get_component(&self, digest: &str) -> Result<Component> {
        let request = GetComponentRequest { digest: digest.to_owned() };
        let send = |client: Self, request| async move { client.stacks().get_component(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }

    /// Lists the tenant's components.
    pub fn list_components(&self) -> Items<Component> {
        self.pages(|client, page| async move {
            let request = ListComponentsRequest { page: Some(page) };
            let send = |client: Self, request| async move { client.stacks().list_components(request).await };
            let page = client.call(RetryPolicy::Safe, request, send).await?;
            Ok((page.components, page.next_page))
        })
    }

    /// Deletes a component that no stack and no unfinished operation needs.
    ///
    /// It is repeated only when rate limited, since a second try would get `NotFound` if the first had succeeded.
    pub async fn delete_component(&self, digest: &str) -> Result<()> {
        let request = DeleteComponentRequest { digest: digest.to_owned() };
        let send = |client: Self, request| async move { client.stacks().delete_component(request).await };
        self.call(RetryPolicy::OnlyIfRefused, request, send).await.map(drop)
    }
}

pub(crate) fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
