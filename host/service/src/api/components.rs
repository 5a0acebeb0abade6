//! Uploading, listing and deleting components.

use serde_json::json;
use tonic::{Code, Streaming};
use wardian_grants::{Limit, OptionSource};
use wardian_project_archive::Digest;
use wardian_service_store::{Component, Holder, Records, now};

use super::auth::{Caller, Principal};
use super::error::{Result, invalid, not_found, refuse};
use super::paging::Page;
use super::streams::{next_part, read_file};
use crate::compile::compile;
use crate::project::remove_unused_contents;
use crate::{proto, to_proto};

pub(super) fn check_digest(text: &str) -> Result<()> {
    if text.strip_prefix("sha256:").is_none_or(|digits| Digest::try_from(digits.to_owned()).is_err()) {
        return Err(invalid("a component's digest is `sha256:` and 64 digits in lower case"));
    }
    Ok(())
}

impl Caller {
    pub async fn upload_component(
        self,
        mut parts: Streaming<proto::UploadComponentRequest>,
    ) -> Result<proto::Component> {
        self.require_service()?;
        let _stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let proto::UploadComponentRequest { digest: claimed, data } = next_part(&mut parts).await?.unwrap_or_default();
        check_digest(&claimed)?;
        let limits = self.settings.limits();
        let too_large = limits.exceeded(Limit::ComponentSize).with_help(OptionSource::Tenant);
        let (bytes, _payload) =
            read_file(data, &mut parts, |part| part.data, &self.throttle, limits.component_size, too_large).await?;
        let _turn = self.throttle.heavy_work.lock().await;
        let actual = format!("sha256:{}", Digest::of(&bytes));
        if actual != claimed {
            return Err(invalid(format!("the bytes that arrived have the digest `{actual}`, not `{claimed}`")));
        }

        let tenant = self.tenant.name.clone();
        let size = bytes.len() as i64;
        let component = Component { tenant, digest: actual, size, uploaded: now(), used: now(), is_project: false };
        let uploaded = component.clone();
        if let Some(known) =
            self.write(move |records, caller| caller.find_or_require_storage(records, &uploaded)).await?
        {
            return Ok(to_proto::component(known));
        }
        compile(self.app(), bytes.clone(), &claimed, &self.settings).await?;
        let stored = self.write(move |records, caller| {
            if let Some(known) = caller.find_or_require_storage(records, &component)? {
                return Ok(known);
            }
            records.add_component(&component, &bytes)?;
            caller.actor().record(records, "component-uploaded", json!({"digest": component.digest, "size": size}))?;
            Ok(component)
        });
        stored.await.map(to_proto::component)
    }

    /// Returns the stored component if it is there already. Otherwise fails unless the new one fits the storage quota.
    pub(super) fn find_or_require_storage(
        &self,
        records: &mut Records,
        component: &Component,
    ) -> Result<Option<Component>> {
        let known = records.component(&component.tenant, &component.digest)?;
        if known.is_none() {
            self.require_storage(records, component.size)?;
        }
        Ok(known)
    }

    pub(super) fn component(&self, records: &mut Records, digest: &str) -> Result<Component> {
        check_digest(digest)?;
        records.component(&self.tenant.name, digest)?.ok_or_else(|| not_found("component", digest))
    }

    pub async fn get_component(self, request: proto::GetComponentRequest) -> Result<proto::Component> {
        self.read(move |records, caller| caller.component(records, &request.digest)).await.map(to_proto::component)
    }

    pub async fn list_components(self, request: proto::ListComponentsRequest) -> Result<proto::ListComponentsResponse> {
        self.require_on_all(&[proto::Right::Read])?;
        let page = Page::new(request.page)?;
        self.read(move |records, caller| {
            let found = records.components(&caller.tenant.name, &page.after, page.limit())?;
            let (components, next_page) = page.split(found, |component| component.digest.clone());
            Ok(proto::ListComponentsResponse { components: components.map(to_proto::component).collect(), next_page })
        })
        .await
    }

    pub async fn delete_component(
        self,
        request: proto::DeleteComponentRequest,
    ) -> Result<proto::DeleteComponentResponse> {
        self.require_on_all(&[proto::Right::Update])?;
        self.write(move |records, caller| {
            let Component { tenant, digest, is_project, .. } = caller.component(records, &request.digest)?;
            if let Some(holder) = records.remove_component(&tenant, &digest)? {
                let holder = match holder {
                    Holder::Operation(id) => format!("the operation `{id}`"),
                    Holder::Stack(name) => format!("the stack `{name}`"),
                };
                return refuse(Code::FailedPrecondition, format!("{holder} still needs this component"));
            }
            if is_project {
                // If this removes contents that an unfinished upload has sent, its client is asked for them again.
                remove_unused_contents(records, &tenant, i64::MAX)?;
            }
            caller.actor().record(records, "component-deleted", json!({"digest": digest}))?;
            Ok(proto::DeleteComponentResponse {})
        })
        .await
    }
}
