//! A tenant's states: a table in the form that Pulumi's PostgreSQL backend uses, with a row for each file.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::digest::{SHA256, digest};
use serde_json::json;
use wardian_service_store::{Error, SqlValue, Transaction};

use crate::Result;

const COLUMNS: &str =
    r#"key TEXT COLLATE "C" PRIMARY KEY, data JSON NOT NULL, updated_at TIMESTAMPTZ NOT NULL DEFAULT now()"#;

pub struct StateTable {
    /// The table's name with its schema, which needs no quoting in SQL.
    pub(crate) name: String,
}

impl StateTable {
    /// The table's name is a hash, since any role can list the tables, and a tenant's name may be too long for a table.
    pub fn of(tenant: &str) -> Self {
        let hash = digest(&SHA256, tenant.as_bytes());
        let name = String::from_iter(hash.as_ref()[..16].iter().map(|byte| format!("{byte:02x}")));
        Self { name: format!("wardian_states.t{name}") }
    }

    /// Creates the table if it is new, and keeps the cluster's other processes from changing it until the transaction
    /// ends.
    pub fn lock(&self, transaction: &mut dyn Transaction) -> Result<()> {
        let name = [SqlValue::Text(self.name.clone())];
        if transaction.execute("INSERT INTO buckets VALUES (?1) ON CONFLICT DO NOTHING", &name)? > 0 {
            transaction.execute(&format!("CREATE TABLE {} ({COLUMNS})", self.name), &[])?;
        }
        transaction.execute("SELECT FROM buckets WHERE name = ?1 FOR UPDATE", &name).map(drop)
    }

    /// Fetches little more than `max_bytes`, however much an engine has put there.
    pub fn read(&self, transaction: &mut dyn Transaction, key: &str, max_bytes: u64) -> Result<Option<Vec<u8>>> {
        if transaction.execute("SELECT FROM buckets WHERE name = ?1", &[SqlValue::Text(self.name.clone())])? == 0 {
            return Ok(None);
        }
        let sql = format!("SELECT left(coalesce(data->>'data', '-'), ?2::INT) FROM {} WHERE key = ?1", self.name);
        let max_base64_length = (max_bytes as i64 / 3 + 1) * 4;
        let rows = transaction.query(&sql, &[SqlValue::Text(key.into()), SqlValue::Integer(max_base64_length)])?;
        let Some(SqlValue::Text(text)) = rows.into_iter().flatten().next() else { return Ok(None) };
        match BASE64_STANDARD.decode(text) {
            Ok(bytes) if bytes.len() as u64 <= max_bytes => Ok(Some(bytes)),
            Ok(_) => Err(Error::Unsuitable(format!("it is larger than {max_bytes} bytes"))),
            Err(_) => Err(Error::Unsuitable("it is not as Pulumi writes it".into())),
        }
    }

    /// Creates a file, unless it exists.
    pub fn create(&self, transaction: &mut dyn Transaction, key: &str, bytes: Vec<u8>) -> Result<()> {
        let key = SqlValue::Text(key.into());
        let data = SqlValue::Text(json!({"data": BASE64_STANDARD.encode(bytes)}).to_string());
        let sql = format!("INSERT INTO {} VALUES (?1, ?2::JSON) ON CONFLICT DO NOTHING", self.name);
        transaction.execute(&sql, &[key, data]).map(drop)
    }

    /// Removes a file, or a folder with everything in it.
    pub fn remove(&self, transaction: &mut dyn Transaction, key: &str) -> Result<()> {
        // `0` comes right after `/`.
        let sql = format!("DELETE FROM {} WHERE key = ?1 OR key >= ?1 || '/' AND key < ?1 || '0'", self.name);
        transaction.execute(&sql, &[SqlValue::Text(key.into())]).map(drop)
    }
}
