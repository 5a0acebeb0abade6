//! Tenants, as their operator sees them.

use std::fmt;

use crate::patience::RetryPolicy;
use crate::wire::{GetTenantRequest, ListTenantsRequest, PutTenantRequest, RemoveTenantRequest, SetCredentialsRequest};
use crate::{Client, Items, Result, Tenant};

/// Changes to the environment variables that a tenant's providers get, for [`Client::set_credentials`]. `Debug` leaves
/// the values out.
///
/// ```
/// let changes = wardian_client::CredentialChanges::default().set("API_KEY", "hunter2").remove("OLD_KEY");
/// assert!(format!("{changes:?}").contains("API_KEY") && !format!("{changes:?}").contains("hunter2"));
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct CredentialChanges(SetCredentialsRequest);

impl CredentialChanges {
    /// Sets a variable, or replaces its value.
    pub fn set(mut self, variable: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.set.insert(variable.into(), value.into());
        self
    }

    /// Sets a variable to the path of a file with this text, which providers can read and programs cannot.
    pub fn set_file(mut self, variable: impl Into<String>, text: impl Into<String>) -> Self {
        self.0.set_files.insert(variable.into(), text.into());
        self
    }

    /// Removes a variable, which must be set.
    pub fn remove(mut self, variable: impl Into<String>) -> Self {
        self.0.remove.push(variable.into());
        self
    }
}

impl fmt::Debug for CredentialChanges {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("CredentialChanges");
        fields.field("set", &self.0.set.keys()).field("set_files", &self.0.set_files.keys());
        fields.field("remove", &self.0.remove).finish()
    }
}

/// Tenants. These take an operator's token.
impl Client {
    /// Creates a tenant, or replaces its grants, limits and quotas. Empty settings allow nothing.
    pub async fn put_tenant(&self, name: &str, settings_yaml: &str) -> Result<Tenant> {
        let request = PutTenantRequest { name: name.to_owned(), settings_yaml: settings_yaml.to_owned() };
        let send = |client: Self, request| async move { client.operator().put_tenant(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }

    /// Finds a tenant by its name.
    pub async fn get_tenant(&self, name: &str) -> Result<Tenant> {
        let request = GetTenantRequest { name: name.to_owned() };
        let send = |client: Self, request| async move { client.operator().get_tenant(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }

    /// Lists the tenants by name.
    pub fn list_tenants(&self) -> Items<Tenant> {
        self.pages(|client, page| async move {
            let request = ListTenantsRequest { page: Some(page) };
            let send = |client: Self, request| async move { client.operator().list_tenants(request).await };
            let page = client.call(RetryPolicy::Safe, request, send).await?;
            Ok((page.tenants, page.next_page))
        })
    }

    /// Removes a tenant whose stacks have no resource, with its tokens and all that it has stored. Its audit records stay.
    ///
    /// It is repeated only when rate limited, since a second try would get `NotFound` if the first had succeeded.
    pub async fn remove_tenant(&self, name: &str) -> Result<()> {
        let request = RemoveTenantRequest { name: name.to_owned() };
        let send = |client: Self, request| async move { client.operator().remove_tenant(request).await };
        self.call(RetryPolicy::OnlyIfRefused, request, send).await.map(drop)
    }

    /// Changes a tenant's credentials, and keeps those that are not named. No call reads their values back.
    ///
    /// A call that removes a credential is repeated only when rate limited, since a second try would get `NotFound` if
    /// the first had succeeded.
    pub async fn set_credentials(&self, tenant: &str, changes: &CredentialChanges) -> Result<Tenant> {
        let request = SetCredentialsRequest { tenant: tenant.to_owned(), ..changes.0.clone() };
        let policy = if request.remove.is_empty() { RetryPolicy::Safe } else { RetryPolicy::OnlyIfRefused };
        let send = |client: Self, request| async move { client.operator().set_credentials(request).await };
        self.call(policy, request, send).await
    }
}
