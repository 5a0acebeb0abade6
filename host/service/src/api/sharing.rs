//! Lets one tenant read the outputs of another's stack.

use serde_json::json;
use wardian_service_operation::StackName;

use super::auth::{Caller, Principal};
use super::error::{Result, invalid, not_found, run_blocking};
use super::stacks::parse_stack_name;
use super::tenants;
use crate::proto::{self, Right};
use crate::state::StoredOutputs;
use crate::vault::Vault;

impl Caller {
    pub async fn share_outputs(self, request: proto::ShareOutputsRequest) -> Result<proto::Stack> {
        let proto::ShareOutputsRequest { stack, reader, revoke } = request;
        let name = self.stack_name(stack, Right::Manage)?;
        if !revoke {
            self.require_secrets(&name.to_string())?;
        }
        tenants::check_name(&reader)?;
        self.write(move |records, caller| {
            let stack = caller.stack(records, &name)?;
            let detail = json!({"stack": stack.name, "reader": reader});
            if revoke {
                if !records.remove_share(&stack, &reader)? {
                    return Err(not_found("tenant that reads these outputs, and has the name", &reader));
                }
                caller.actor().record(records, "outputs-unshared", detail)?;
            } else if reader == stack.tenant {
                return Err(invalid("a tenant needs no share of its own stack"));
            } else {
                tenants::find(records, &reader)?;
                caller.require_storage(records, 0)?;
                records.add_share(&stack, &reader)?;
                caller.actor().record(records, "outputs-shared", detail)?;
            }
            caller.show_stack(records, stack)
        })
        .await
    }

    pub(super) async fn shared_outputs(self, request: proto::GetOutputsRequest) -> Result<proto::GetOutputsResponse> {
        let proto::GetOutputsRequest { stack, show_secrets, owner } = request;
        let name = parse_stack_name(stack)?;
        let _turn = self.throttle.heavy_work.lock().await;
        let stored = self.find_shared(&owner, &name).await?;
        if show_secrets {
            self.allow_shared_secrets(&owner, &name).await?;
        }
        let cipher = Vault::open(&self.app().key, &self.tenant)?.keys.cipher;
        let outputs =
            run_blocking(move || Ok(stored.load()?.outputs(if show_secrets { Some(&cipher) } else { None })?));
        Ok(proto::GetOutputsResponse { outputs_json: outputs.await?.to_string() })
    }

    /// Another tenant has shared its stack with this tenant as a whole, and not with any one stack.
    pub(super) async fn find_shared(&self, owner: &str, name: &StackName) -> Result<StoredOutputs> {
        self.require_on_all(&[Right::Read])?;
        tenants::check_name(owner)?;
        let missing = not_found("stack", &format!("{owner}/{name}"));
        if owner == wardian_service_operation::ORGANIZATION {
            return Err(missing);
        }
        let owner = owner.to_owned();
        let name = name.clone();
        self.read(move |records, caller| {
            StoredOutputs::find(records, &caller.app().key, &caller.tenant.name, &owner, &name)?.ok_or(missing)
        })
        .await
    }

    /// Audits the showing of a shared stack's secrets, if the caller may see those of all of its own tenant's stacks.
    pub(super) async fn allow_shared_secrets(&self, owner: &str, name: &StackName) -> Result<()> {
        self.require_on_all(&[Right::Read])?;
        self.require_on_all(&[Right::Update, Right::Direct])?;
        let detail = json!({"stack": name.to_string(), "owner": owner, "of": "outputs"});
        self.write(|records, caller| caller.record_secrets_shown(records, detail)).await
    }
}
