//! The states that version 1 of a cluster's tables has: for each tenant, a table in the form of Pulumi's PostgreSQL
//! backend, with a row for each file.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::digest::{SHA256, digest};
use wardian_service_store::{Error, SqlValue, Transaction};

use crate::Result;

/// Each operation that was running had a role. Dropping one takes a privilege that the service no longer needs.
const DROP: &str = "DO $$ DECLARE role NAME; BEGIN
    DROP SCHEMA wardian_old_states CASCADE;
    FOR role IN SELECT rolname FROM pg_roles JOIN operations ON rolname = 'wardian-' || id || '-' || attempts LOOP
        BEGIN EXECUTE format('DROP ROLE %I', role); EXCEPTION WHEN OTHERS THEN NULL; END;
    END LOOP;
END $$";

/// One tenant's table.
pub struct OldStates {
    /// The table's name with its schema, which needs no quoting in SQL.
    name: String,
}

impl OldStates {
    /// Whether the database still has any such table's schema.
    pub fn exist(transaction: &mut dyn Transaction) -> Result<bool> {
        Ok(transaction.execute("SELECT FROM pg_namespace WHERE nspname = 'wardian_old_states'", &[])? > 0)
    }

    pub fn drop_all(transaction: &mut dyn Transaction) -> Result<()> {
        transaction.execute(DROP, &[]).map(drop)
    }

    /// The table's name is a hash of the tenant's.
    pub fn of(tenant: &str) -> Self {
        let hash = digest(&SHA256, tenant.as_bytes());
        let name = String::from_iter(hash.as_ref()[..16].iter().map(|byte| format!("{byte:02x}")));
        Self { name: format!("wardian_old_states.t{name}") }
    }

    /// The paths of the files. A tenant that never had an operation has no table.
    pub fn files(&self, transaction: &mut dyn Transaction) -> Result<Vec<String>> {
        if transaction.execute("SELECT WHERE to_regclass(?1) IS NULL", &[SqlValue::Text(self.name.clone())])? > 0 {
            return Ok(Vec::new());
        }
        let rows = transaction.query(&format!("SELECT key FROM {}", self.name), &[])?;
        Ok(rows.into_iter().flatten().filter_map(text).collect())
    }

    pub fn read(&self, transaction: &mut dyn Transaction, file: &str) -> Result<Vec<u8>> {
        let sql = format!("SELECT coalesce(data->>'data', '-') FROM {} WHERE key = ?1", self.name);
        let encoded = transaction.query(&sql, &[SqlValue::Text(file.into())])?.into_iter().flatten().find_map(text);
        let bytes = encoded.and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
        bytes.ok_or_else(|| Error::Unsuitable("it is not as Pulumi writes it".into()))
    }

    pub fn remove(&self, transaction: &mut dyn Transaction, file: &str) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE key = ?1", self.name);
        transaction.execute(&sql, &[SqlValue::Text(file.into())]).map(drop)
    }
}

fn text(value: SqlValue) -> Option<String> {
    match value {
        SqlValue::Text(text) => Some(text),
        _ => None,
    }
}
