//! The files of projects, by their digests. Each tenant has its own, so a digest tells nothing about another tenant.

use std::collections::HashMap;

use super::rows::{Parameter, Row};
use super::storage::{ROW_SIZE, Subject};
use super::{Records, Result};
use crate::copy::placeholders;

/// How many digests one statement names.
const BATCH: usize = 500;

record! {
    Content in "contents" {
        tenant: String,
        digest: String,
        /// The file's own size.
        length: i64,
        uploaded: i64,
        /// The file, compressed.
        data: Vec<u8>,
    }
}

impl Content {
    /// The bytes that it takes of the storage quota. The uncompressed length counts, since a worker's disk holds that.
    pub fn size(&self) -> i64 {
        self.length + ROW_SIZE
    }
}

impl Records<'_> {
    /// Adds those of a tenant's contents that it does not have yet.
    pub fn add_contents(&mut self, tenant: &str, contents: Vec<Content>) -> Result<()> {
        let mut new = HashMap::<_, _>::from_iter(contents.into_iter().map(|content| (content.digest.clone(), content)));
        let digests = Vec::from_iter(new.keys().cloned());
        for known in self.content_lengths(tenant, &digests)?.keys() {
            new.remove(known);
        }
        self.add_size(tenant, Subject::Contents, new.values().map(Content::size).sum())?;
        self.insert_all("contents", new.values().map(Content::values))
    }

    /// The lengths of these contents, by digest. A content that the tenant lacks is left out.
    pub fn content_lengths(&mut self, tenant: &str, digests: &[String]) -> Result<HashMap<String, i64>> {
        Ok(self.with_digests("SELECT digest, length FROM contents", "", tenant, digests)?.into_iter().collect())
    }

    /// The compressed data of these contents, by digest. A content that the tenant lacks is left out.
    pub fn contents(&mut self, tenant: &str, digests: &[String]) -> Result<HashMap<String, Vec<u8>>> {
        Ok(self.with_digests("SELECT digest, data FROM contents", "", tenant, digests)?.into_iter().collect())
    }

    /// The digests of a tenant's contents that were uploaded before a time.
    pub fn content_digests(&mut self, tenant: &str, before: i64) -> Result<Vec<String>> {
        self.all("SELECT digest FROM contents WHERE tenant = ?1 AND uploaded < ?2", params![tenant, before])
    }

    pub fn remove_contents(&mut self, tenant: &str, digests: &[String]) -> Result<()> {
        let lengths = self.with_digests::<i64>("DELETE FROM contents", "RETURNING length", tenant, digests)?;
        self.add_size(tenant, Subject::Contents, -lengths.into_iter().map(|length| length + ROW_SIZE).sum::<i64>())
    }

    fn with_digests<T: Row>(&mut self, start: &str, end: &str, tenant: &str, digests: &[String]) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        for batch in digests.chunks(BATCH) {
            let sql = format!("{start} WHERE tenant = ?1 AND digest IN {} {end}", placeholders(1, batch.len()));
            let mut parameters = vec![tenant.to_sql_value()];
            parameters.extend(batch.iter().map(|digest| digest.to_sql_value()));
            rows.extend(self.all(&sql, &parameters)?);
        }
        Ok(rows)
    }
}
