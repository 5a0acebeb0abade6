//! What the stock CLI has under way: its updates, and the states that it may be editing.

use super::{Operation, Records, Result, Stack};

record! {
    /// The lease of an operation whose engine is someone's own CLI.
    DirectUpdate in "direct_updates" {
        operation: String,
        expires: i64,
        /// The batches in its journal, and their bytes before compression.
        batches: i64,
        bytes: i64,
    }
}

impl Records<'_> {
    pub fn put_direct_update(&mut self, update: &DirectUpdate) -> Result<()> {
        let rest = "ON CONFLICT (operation) DO UPDATE
            SET expires = excluded.expires, batches = excluded.batches, bytes = excluded.bytes";
        update.insert(self, rest)
    }

    pub fn direct_update(&mut self, operation: &str) -> Result<Option<DirectUpdate>> {
        self.one(&DirectUpdate::select("WHERE operation = ?1"), params![operation])
    }

    /// The operations whose lease has run out.
    pub fn lapsed_direct_updates(&mut self, now: i64) -> Result<Vec<Operation>> {
        let sql = Operation::select("WHERE id IN (SELECT operation FROM direct_updates WHERE expires < ?1)");
        self.all(&sql, params![now])
    }

    pub fn note_direct_read(&mut self, token: &str, stack: &Stack) -> Result<()> {
        let sql = "INSERT INTO direct_reads VALUES (?1, ?2, ?3)
            ON CONFLICT (token, stack) DO UPDATE SET revision = excluded.revision";
        self.run(sql, params![token, stack.name, stack.revision])
    }

    /// The revision of the stack that the token has last read.
    pub fn direct_read(&mut self, token: &str, stack: &str) -> Result<Option<i64>> {
        self.one("SELECT revision FROM direct_reads WHERE token = ?1 AND stack = ?2", params![token, stack])
    }
}
