//! Components. Each tenant has its own copy, so a digest tells nothing about another tenant.

use std::collections::BTreeMap;

use super::history::KEPT;
use super::{Records, Result};

const PART_BYTES: usize = 1 << 20;

const IS_FREE: &str =
    "NOT EXISTS (SELECT 1 FROM holds WHERE tenant = components.tenant AND digest = components.digest)";

record! {
    Component in "components" {
        tenant: String,
        digest: String,
        size: i64,
        uploaded: i64,
        /// When an operation last named it.
        used: i64,
        /// Whether its bytes are a project's manifest.
        is_project: bool,
    }
}

/// What keeps a component from being removed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Holder {
    /// An unfinished operation, by its ID.
    Operation(String),
    /// A stack whose state may need the component as a provider, by its `PROJECT/NAME`.
    Stack(String),
}

impl Records<'_> {
    pub fn add_component(&mut self, component: &Component, bytes: &[u8]) -> Result<()> {
        component.insert(self, "")?;
        for (part, data) in (0_i64..).zip(bytes.chunks(PART_BYTES)) {
            let values = params![component.tenant, component.digest, part, data];
            self.run("INSERT INTO component_parts VALUES (?1, ?2, ?3, ?4)", values)?;
        }
        Ok(())
    }

    pub fn component(&mut self, tenant: &str, digest: &str) -> Result<Option<Component>> {
        self.one(&Component::select("WHERE tenant = ?1 AND digest = ?2"), params![tenant, digest])
    }

    /// Empty if there is no such component.
    pub fn component_bytes(&mut self, tenant: &str, digest: &str) -> Result<Vec<u8>> {
        let sql = "SELECT data FROM component_parts WHERE tenant = ?1 AND digest = ?2 ORDER BY part";
        Ok(self.all::<Vec<u8>>(sql, params![tenant, digest])?.concat())
    }

    pub fn components(&mut self, tenant: &str, after: &str, limit: i64) -> Result<Vec<Component>> {
        let sql = Component::select("WHERE tenant = ?1 AND digest > ?2 ORDER BY digest LIMIT ?3");
        self.all(&sql, params![tenant, after, limit])
    }

    /// Replaces the components that a holder needs. `digests` is by role, and each of those components must exist.
    pub fn set_holds(
        &mut self,
        tenant: &str,
        holder: &str,
        digests: &BTreeMap<String, String>,
        now: i64,
    ) -> Result<()> {
        self.run("DELETE FROM holds WHERE tenant = ?1 AND holder = ?2", params![tenant, holder])?;
        for (role, digest) in digests {
            self.run("INSERT INTO holds VALUES (?1, ?2, ?3, ?4)", params![tenant, holder, role, digest])?;
            self.touch_component(tenant, digest, now)?;
        }
        Ok(())
    }

    pub fn held_components(&mut self, tenant: &str, holder: &str) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT role, digest FROM holds WHERE tenant = ?1 AND holder = ?2";
        Ok(self.all(sql, params![tenant, holder])?.into_iter().collect())
    }

    /// Removes a component that only its stacks' histories hold. Otherwise returns one of its other holders, and the
    /// transaction must be rolled back.
    pub fn remove_component(&mut self, tenant: &str, digest: &str) -> Result<Option<Holder>> {
        let values = params![tenant, digest];
        self.run(&format!("DELETE FROM holds WHERE tenant = ?1 AND digest = ?2 AND holder LIKE '{KEPT}%'"), values)?;
        self.run(&format!("DELETE FROM components WHERE tenant = ?1 AND digest = ?2 AND {IS_FREE}"), values)?;
        let sql = "SELECT holder FROM holds WHERE tenant = ?1 AND digest = ?2 ORDER BY holder LIMIT 1";
        let Some(holder) = self.one::<String>(sql, values)? else { return Ok(None) };
        let is_stack = self.stack(tenant, &holder)?.is_some();
        Ok(Some(if is_stack { Holder::Stack(holder) } else { Holder::Operation(holder) }))
    }

    /// Removes a tenant's components that have no holder and were last used before a time. Returns how many.
    pub fn expire_components(&mut self, tenant: &str, before: i64) -> Result<u64> {
        let sql = format!("DELETE FROM components WHERE tenant = ?1 AND used < ?2 AND {IS_FREE}");
        self.0.execute(&sql, params![tenant, before])
    }

    /// Like [`Records::expire_components`], for projects alone.
    pub fn expire_projects(&mut self, tenant: &str, before: i64) -> Result<u64> {
        let sql = format!("DELETE FROM components WHERE tenant = ?1 AND used < ?2 AND is_project = 1 AND {IS_FREE}");
        self.0.execute(&sql, params![tenant, before])
    }

    /// Notes that a component is about to be needed, so that it does not expire first.
    pub fn touch_component(&mut self, tenant: &str, digest: &str, now: i64) -> Result<()> {
        self.run("UPDATE components SET used = ?3 WHERE tenant = ?1 AND digest = ?2", params![tenant, digest, now])
    }
}
