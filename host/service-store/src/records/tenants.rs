//! Tenants.

use super::{Records, Result};

record! {
    Tenant in "tenants" {
        name: String,
        /// YAML, as the operator gave it.
        settings: String,
        concurrency: i64,
        turn: i64,
        sealed_vault: Vec<u8>,
        created: i64,
        /// The audit entries up to this sequence number are older than the tenant.
        audit_floor: i64,
    }
}

impl Records<'_> {
    /// Adds a tenant. If it exists, only its settings and its concurrency change.
    pub fn put_tenant(&mut self, tenant: &Tenant) -> Result<()> {
        let update =
            "ON CONFLICT (name) DO UPDATE SET settings = excluded.settings, concurrency = excluded.concurrency";
        tenant.insert(self, update)
    }

    pub fn set_vault(&mut self, tenant: &str, sealed: &[u8]) -> Result<()> {
        self.run("UPDATE tenants SET sealed_vault = ?2 WHERE name = ?1", params![tenant, sealed])
    }

    pub fn tenant(&mut self, name: &str) -> Result<Option<Tenant>> {
        self.one(&Tenant::select("WHERE name = ?1"), params![name])
    }

    pub fn tenants(&mut self, after: &str, limit: i64) -> Result<Vec<Tenant>> {
        self.all(&Tenant::select("WHERE name > ?1 ORDER BY name LIMIT ?2"), params![after, limit])
    }

    /// Removes a tenant with all that it has, except its audit entries.
    pub fn remove_tenant(&mut self, name: &str) -> Result<()> {
        const TABLES: [&str; 11] = [
            "holds",
            "components",
            "contents",
            "operations",
            "states",
            "configurations",
            "shares",
            "stacks",
            "tokens",
            "sizes",
            "webhooks",
        ];
        for table in TABLES {
            self.run(&format!("DELETE FROM {table} WHERE tenant = ?1"), params![name])?;
        }
        self.run("DELETE FROM tenants WHERE name = ?1", params![name])
    }
}
