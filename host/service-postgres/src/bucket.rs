//! A tenant's states: a table in the form that Pulumi's PostgreSQL backend uses, with a row for each file.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::digest::{SHA256, digest};
use serde_json::json;
use wardian_service_store::{Cell, Error, Transaction};

use crate::Result;

const COLUMNS: &str =
    r#"key TEXT COLLATE "C" PRIMARY KEY, data JSON NOT NULL, updated_at TIMESTAMPTZ NOT NULL DEFAULT now()"#;

pub struct Bucket {
    /// It needs no quoting.
    pub(crate) table: String,
}

impl Bucket {
    /// Its name is a hash, since any role can list the tables, and since a tenant's name may be too long for one.
    pub fn of(tenant: &str) -> Self {
        let hash = digest(&SHA256, tenant.as_bytes());
        let name = String::from_iter(hash.as_ref()[..16].iter().map(|byte| format!("{byte:02x}")));
        Self { table: format!("wardian_states.t{name}") }
    }

    /// Makes it if it is new, and keeps the cluster's other processes from changing it until the transaction ends.
    pub fn lock(&self, transaction: &mut dyn Transaction) -> Result<()> {
        let name = [Cell::Text(self.table.clone())];
        if transaction.execute("INSERT INTO buckets VALUES (?1) ON CONFLICT DO NOTHING", &name)? > 0 {
            transaction.execute(&format!("CREATE TABLE {} ({COLUMNS})", self.table), &[])?;
        }
        transaction.execute("SELECT FROM buckets WHERE name = ?1 FOR UPDATE", &name).map(drop)
    }

    /// Little more than `most` bytes are fetched, whatever an engine has put there.
    pub fn read(&self, transaction: &mut dyn Transaction, key: &str, most: u64) -> Result<Option<Vec<u8>>> {
        if transaction.execute("SELECT FROM buckets WHERE name = ?1", &[Cell::Text(self.table.clone())])? == 0 {
            return Ok(None);
        }
        let sql = format!("SELECT left(coalesce(data->>'data', '-'), ?2::INT) FROM {} WHERE key = ?1", self.table);
        let rows = transaction.query(&sql, &[Cell::Text(key.into()), Cell::Integer((most as i64 / 3 + 1) * 4)])?;
        let Some(Cell::Text(text)) = rows.into_iter().flatten().next() else { return Ok(None) };
        match BASE64_STANDARD.decode(text) {
            Ok(bytes) if bytes.len() as u64 <= most => Ok(Some(bytes)),
            Ok(_) => Err(Error::Unsuitable(format!("it is larger than {most} bytes"))),
            Err(_) => Err(Error::Unsuitable("it is not as Pulumi writes it".into())),
        }
    }

    /// Leaves one that exists alone.
    pub fn create(&self, transaction: &mut dyn Transaction, key: &str, bytes: Vec<u8>) -> Result<()> {
        let (key, data) =
            (Cell::Text(key.into()), Cell::Text(json!({"data": BASE64_STANDARD.encode(bytes)}).to_string()));
        let sql = format!("INSERT INTO {} VALUES (?1, ?2::JSON) ON CONFLICT DO NOTHING", self.table);
        transaction.execute(&sql, &[key, data]).map(drop)
    }

    /// Removes a file, or a folder with all that it has.
    pub fn remove(&self, transaction: &mut dyn Transaction, key: &str) -> Result<()> {
        // `0` comes right after `/`.
        let sql = format!("DELETE FROM {} WHERE key = ?1 OR key >= ?1 || '/' AND key < ?1 || '0'", self.table);
        transaction.execute(&sql, &[Cell::Text(key.into())]).map(drop)
    }
}
