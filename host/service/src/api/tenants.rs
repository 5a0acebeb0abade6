//! Tenants, as the operator keeps them.

use serde_json::json;
use wardian_service_operation::Keys;
use wardian_service_store::{Records, Tenant, now};

use super::door::{Admin, Bearer};
use super::error::{Result, invalid, not_found, run_blocking};
use super::paging::Page;
use crate::audit::Actor;
use crate::settings::{self, Settings, check_variable};
use crate::vault::Vault;
use crate::{proto, shown};

const MAX_NAME_BYTES: usize = 63;
const MAX_SETTINGS_BYTES: usize = 256 << 10;

/// Linux takes no longer variable than 128 KiB, and 2 MiB of them.
const MAX_CREDENTIAL_BYTES: usize = 100 << 10;
const MAX_VAULT_BYTES: usize = 1 << 20;

pub(super) fn find(records: &mut Records, name: &str) -> Result<Tenant> {
    check_name(name)?;
    records.tenant(name)?.ok_or_else(|| not_found("tenant", name))
}

/// It becomes a folder's name, and a label of metrics.
fn check_name(name: &str) -> Result<()> {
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
        let (hub, own) = (self.hub().clone(), name.clone());
        let known = self.read(move |records, _| Ok(records.tenant(&own)?)).await?;
        let (tenant, detail) = run_blocking(move || {
            let settings = Settings::parse_new(&settings_yaml).map_err(invalid)?;
            let terms = settings.terms().map_err(invalid)?;
            hub.privacy.check_terms(&terms).map_err(invalid)?;
            settings
                .policy_packs
                .iter()
                .try_for_each(|it| hub.compiler.load(it).map(drop).map_err(|it| invalid(it.to_string())))?;
            let create = || Vault { keys: Keys::create(), credentials: Default::default() }.seal(&hub.key, &name);
            let sealed_vault = known.map_or_else(create, |known| known.sealed_vault);
            let concurrency = settings.quotas.concurrency.into();
            let tenant = Tenant { name, settings: settings_yaml, concurrency, turn: 0, sealed_vault, created: now() };
            Ok((tenant, settings::describe(&terms)))
        })
        .await?;
        self.write(move |records, admin| {
            records.put_tenant(&tenant)?;
            admin.about(&tenant.name).did(records, "tenant-put", detail)?;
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
            let (tenants, next_page) = page.cut(records.tenants(&page.after, page.most())?, |it| it.name.clone());
            let tenants = tenants.map(|tenant| admin.show(records, &tenant.name)).collect::<Result<_>>()?;
            Ok(proto::ListTenantsResponse { tenants, next_page })
        })
        .await
    }

    pub async fn set_credentials(self, request: proto::SetCredentialsRequest) -> Result<proto::Tenant> {
        let proto::SetCredentialsRequest { tenant: name, set, remove } = request;
        set.keys().chain(&remove).try_for_each(|variable| check_variable(variable)).map_err(invalid)?;
        if let Some((variable, _)) = set.iter().find(|(_, it)| it.len() > MAX_CREDENTIAL_BYTES || it.contains('\0')) {
            return Err(invalid(format!("`{variable}` must be at most {} KiB of text", MAX_CREDENTIAL_BYTES >> 10)));
        }
        self.write(move |records, admin| {
            let key = &admin.hub().key;
            let mut vault = Vault::open(key, &find(records, &name)?)?;
            for variable in &remove {
                vault.credentials.remove(variable).ok_or_else(|| not_found("credential", variable))?;
            }
            let detail = json!({"set": Vec::from_iter(set.keys()), "removed": remove});
            vault.credentials.extend(set);
            let sealed = vault.seal(key, &name);
            if sealed.len() > MAX_VAULT_BYTES {
                return Err(invalid(format!(
                    "a tenant's credentials are at most {} MiB together",
                    MAX_VAULT_BYTES >> 20
                )));
            }
            records.set_vault(&name, &sealed)?;
            admin.about(&name).did(records, "credentials-set", detail)?;
            admin.show(records, &name)
        })
        .await
    }

    /// The operator, acting on a tenant.
    pub(super) fn about(&self, tenant: &str) -> Actor {
        Actor { tenant: tenant.to_owned(), ..self.actor() }
    }

    fn show(&self, records: &mut Records, name: &str) -> Result<proto::Tenant> {
        let tenant = find(records, name)?;
        Ok(proto::Tenant {
            credentials: Vault::open(&self.hub().key, &tenant)?.credentials.into_keys().collect(),
            storage: records.storage(name)? as u64,
            created: shown::time(tenant.created),
            settings_yaml: tenant.settings,
            name: tenant.name,
        })
    }
}
