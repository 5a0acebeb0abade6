//! Creating, changing, listing and removing tenants, which only the operator may do.

use serde_json::json;
use tonic::Code;
use wardian_service_store::{Records, Tenant, now};

use super::auth::{Admin, Principal};
use super::error::{Result, invalid, not_found, refuse, run_blocking};
use super::paging::Page;
use super::stacks::require_removable;
use crate::audit::Actor;
use crate::error::ServiceError;
use crate::settings::{self, Settings, SignInRule, check_variable};
use crate::vault::Vault;
use crate::{proto, to_proto};

const MAX_NAME_BYTES: usize = 63;
const MAX_SETTINGS_BYTES: usize = 256 << 10;

/// Linux takes at most 128 KiB in one environment variable, and 2 MiB in all of them.
const MAX_CREDENTIAL_BYTES: usize = 100 << 10;
const MAX_VAULT_BYTES: usize = 1 << 20;

pub(super) fn find(records: &mut Records, name: &str) -> Result<Tenant> {
    check_name(name)?;
    records.tenant(name)?.ok_or_else(|| not_found("tenant", name))
}

/// A tenant's name becomes a folder's name, and a label of metrics.
pub(super) fn check_name(name: &str) -> Result<()> {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if (1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_allowed) && !name.starts_with('-') {
        return Ok(());
    }
    Err(invalid(format!(
        "a tenant's name is 1 to {MAX_NAME_BYTES} small letters, digits and `-`, and does not start with `-`"
    )))
}

impl Admin {
    pub async fn put_tenant(self, request: proto::PutTenantRequest) -> Result<proto::Tenant> {
        let proto::PutTenantRequest { name, settings_yaml } = request;
        check_name(&name)?;
        if settings_yaml.len() > MAX_SETTINGS_BYTES || settings_yaml.contains('\0') {
            return Err(invalid(format!("a tenant's settings are at most {} KiB of text", MAX_SETTINGS_BYTES >> 10)));
        }
        let app = self.app().clone();
        let owned_name = name.clone();
        // A removed tenant of this name must have all of its audit entries below the new one's floor.
        app.store.flush_audit().await?;
        let read = self.read(move |records, _| Ok((records.tenant(&owned_name)?, records.last_audit_sequence()?)));
        let (known, audit_floor) = read.await?;
        let (tenant, detail) = run_blocking(move || {
            let settings = Settings::parse_new(&settings_yaml).map_err(invalid)?;
            let permissions = settings.permissions().map_err(invalid)?;
            app.path_policy.check_permissions(&permissions).map_err(invalid)?;
            if settings.identity.is_some() && app.issuer.is_none() {
                return Err(ServiceError::NoIssuer.into());
            }
            if let Some(rule) = settings.sign_in.iter().find(|rule| !app.trusted_issuers.contains(&rule.issuer)) {
                let issuer = &rule.issuer;
                return Err(invalid(format!(
                    "`{issuer}` is neither the service's `login-issuer` nor a `trusted-issuer`"
                )));
            }
            for path in &settings.policy_packs {
                app.compiler.load(path).map_err(|error| invalid(error.to_string()))?;
            }
            let sealed_vault = match known {
                Some(known) => known.sealed_vault,
                None => Vault::create().seal(&app.key, &name),
            };
            let mut detail = settings::describe(&permissions);
            detail["protected"] = json!(settings.protected);
            detail["sign-in"] = settings.sign_in.iter().map(SignInRule::describe).collect();
            let concurrency = settings.quotas.concurrency.into();
            let tenant = Tenant {
                name,
                settings: settings_yaml,
                concurrency,
                turn: 0,
                sealed_vault,
                created: now(),
                audit_floor,
            };
            Ok((tenant, detail))
        })
        .await?;
        self.write(&tenant.name.clone(), move |records, admin| {
            records.put_tenant(&tenant)?;
            admin.actor_for(&tenant.name).record(records, "tenant-put", detail)?;
            admin.show(records, &tenant.name)
        })
        .await
    }

    pub async fn get_tenant(self, request: proto::GetTenantRequest) -> Result<proto::Tenant> {
        self.read(move |records, admin| admin.show(records, &request.name)).await
    }

    pub async fn list_tenants(self, request: proto::ListTenantsRequest) -> Result<proto::ListTenantsResponse> {
        let page = Page::new(request.page)?;
        self.read(move |records, admin| {
            let found = records.tenants(&page.after, page.limit())?;
            let (tenants, next_page) = page.split(found, |tenant| tenant.name.clone());
            let tenants = tenants.map(|tenant| admin.show(records, &tenant.name)).collect::<Result<_>>()?;
            Ok(proto::ListTenantsResponse { tenants, next_page })
        })
        .await
    }

    pub async fn remove_tenant(self, request: proto::RemoveTenantRequest) -> Result<proto::RemoveTenantResponse> {
        let name = request.name;
        self.write(&name.clone(), move |records, admin| {
            find(records, &name)?;
            if let Some(id) = records.any_unfinished(&name, "")? {
                return refuse(Code::FailedPrecondition, format!("its operation `{id}` has not finished"));
            }
            for stack in records.stacks(&name, "", i64::MAX)? {
                require_removable(records, &stack)?;
            }
            records.remove_tenant(&name)?;
            admin.actor_for(&name).record(records, "tenant-removed", json!({}))?;
            Ok(proto::RemoveTenantResponse {})
        })
        .await
    }

    pub async fn set_credentials(self, request: proto::SetCredentialsRequest) -> Result<proto::Tenant> {
        let proto::SetCredentialsRequest { tenant: name, set, set_files, remove } = request;
        for variable in set.keys().chain(set_files.keys()).chain(&remove) {
            check_variable(variable).map_err(invalid)?;
        }
        for (variable, value) in &set {
            if value.len() > MAX_CREDENTIAL_BYTES || value.contains('\0') {
                return Err(invalid(format!(
                    "`{variable}` must be at most {} KiB of text",
                    MAX_CREDENTIAL_BYTES >> 10
                )));
            }
        }
        self.write(&name.clone(), move |records, admin| {
            let key = &admin.app().key;
            let mut vault = Vault::open(key, &find(records, &name)?)?;
            for variable in &remove {
                vault.remove_credential(variable).ok_or_else(|| not_found("credential", variable))?;
            }
            let changed = Vec::from_iter(set.keys().chain(set_files.keys()));
            for variable in &changed {
                vault.remove_credential(variable);
            }
            let detail = json!({"set": changed, "removed": remove});
            vault.credentials.extend(set);
            vault.credential_files.extend(set_files);
            let sealed = vault.seal(key, &name);
            if sealed.len() > MAX_VAULT_BYTES {
                return Err(invalid(format!(
                    "a tenant's credentials are at most {} MiB together",
                    MAX_VAULT_BYTES >> 20
                )));
            }
            records.set_vault(&name, &sealed)?;
            admin.actor_for(&name).record(records, "credentials-set", detail)?;
            admin.show(records, &name)
        })
        .await
    }

    /// The operator, acting on a tenant.
    pub(super) fn actor_for(&self, tenant: &str) -> Actor {
        Actor { tenant: tenant.to_owned(), ..self.actor() }
    }

    fn show(&self, records: &mut Records, name: &str) -> Result<proto::Tenant> {
        let tenant = find(records, name)?;
        let vault = Vault::open(&self.app().key, &tenant)?;
        let mut credentials = Vec::from_iter(vault.credentials.into_keys().chain(vault.credential_files.into_keys()));
        credentials.sort();
        let quotas = Settings::parse(&tenant.settings).ok().map(|Settings { quotas, .. }| proto::Quotas {
            concurrency: quotas.concurrency.into(),
            queue: quotas.queue.into(),
            storage: quotas.storage,
        });
        Ok(proto::Tenant {
            credentials,
            quotas,
            running: records.running_count(name)? as u64,
            queued: records.queue_length(name)? as u64,
            storage: records.storage(name)? as u64,
            created: to_proto::time(tenant.created),
            settings_yaml: tenant.settings,
            name: tenant.name,
        })
    }
}
