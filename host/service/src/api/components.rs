//! Uploading, listing and deleting components.

use ring::digest::{SHA256, digest};
use serde_json::json;
use tonic::{Code, Streaming};
use wardian_grants::{Limit, OptionSource};
use wardian_service_store::{Component, Holder, Records, now};

use super::door::{Bearer, Caller};
use super::error::{Result, invalid, not_found, refuse};
use super::paging::Page;
use super::streams::{gather, next_part};
use crate::{proto, shown, work};

pub(super) fn check_digest(text: &str) -> Result<()> {
    let is_digit = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    let is_digest =
        text.strip_prefix("sha256:").is_some_and(|digits| digits.len() == 64 && digits.bytes().all(is_digit));
    is_digest.then_some(()).ok_or_else(|| invalid("a component's digest is `sha256:` and 64 digits in lower case"))
}

impl Caller {
    pub async fn upload_component(
        self,
        mut parts: Streaming<proto::UploadComponentRequest>,
    ) -> Result<proto::Component> {
        self.require_service()?;
        let _stream = self.throttle.open_stream(&self.settings.quotas).await?;
        let _turn = self.throttle.heavy.lock().await;
        let proto::UploadComponentRequest { digest: claimed, data } = next_part(&mut parts).await?.unwrap_or_default();
        check_digest(&claimed)?;
        let limits = self.settings.limits();
        let most = (limits.component_size, limits.exceeded(Limit::ComponentSize).with_help(OptionSource::Tenant));
        let bytes = gather(data, &mut parts, |part| part.data, most).await?;
        let actual = format!("sha256:{}", wardian_service_operation::hex(digest(&SHA256, &bytes).as_ref()));
        if actual != claimed {
            return Err(invalid(format!("the bytes that arrived have the digest `{actual}`, not `{claimed}`")));
        }

        let (tenant, size) = (self.tenant.name.clone(), bytes.len() as i64);
        let component = Component { tenant, digest: actual, size, uploaded: now(), used: now() };
        let known = component.clone();
        if let Some(known) = self.read(move |records, caller| caller.known_or_room(records, &known)).await? {
            return Ok(shown::component(known));
        }
        work::compile(self.hub(), bytes.clone(), &claimed, limits).await?;
        let stored = self.write(move |records, caller| {
            if let Some(known) = caller.known_or_room(records, &component)? {
                return Ok(known);
            }
            records.add_component(&component, &bytes)?;
            caller.actor().did(records, "component-uploaded", json!({"digest": component.digest, "size": size}))?;
            Ok(component)
        });
        stored.await.map(shown::component)
    }

    /// The component if it is there already, and otherwise a refusal unless it fits.
    fn known_or_room(&self, records: &mut Records, component: &Component) -> Result<Option<Component>> {
        match records.component(&component.tenant, &component.digest)? {
            None => self.require_storage(records, component.size).map(|()| None),
            known => Ok(known),
        }
    }

    pub(super) fn component(&self, records: &mut Records, digest: &str) -> Result<Component> {
        check_digest(digest)?;
        records.component(&self.tenant.name, digest)?.ok_or_else(|| not_found("component", digest))
    }

    pub async fn get_component(self, request: proto::GetComponentRequest) -> Result<proto::Component> {
        self.read(move |records, caller| caller.component(records, &request.digest)).await.map(shown::component)
    }

    pub async fn list_components(self, request: proto::ListComponentsRequest) -> Result<proto::ListComponentsResponse> {
        let page = Page::new(request.page)?;
        self.read(move |records, caller| {
            let found = records.components(&caller.tenant.name, &page.after, page.most())?;
            let (components, next_page) = page.cut(found, |component| component.digest.clone());
            Ok(proto::ListComponentsResponse { components: components.map(shown::component).collect(), next_page })
        })
        .await
    }

    pub async fn delete_component(
        self,
        request: proto::DeleteComponentRequest,
    ) -> Result<proto::DeleteComponentResponse> {
        self.write(move |records, caller| {
            let Component { tenant, digest, .. } = caller.component(records, &request.digest)?;
            if let Some(holder) = records.remove_component(&tenant, &digest)? {
                let holder = match holder {
                    Holder::Operation(id) => format!("the operation `{id}`"),
                    Holder::Stack(name) => format!("the stack `{name}`"),
                };
                return refuse(Code::FailedPrecondition, format!("{holder} still needs this component"));
            }
            caller.actor().did(records, "component-deleted", json!({"digest": digest}))?;
            Ok(proto::DeleteComponentResponse {})
        })
        .await
    }
}
