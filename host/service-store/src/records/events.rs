//! An operation's events, which are numbered from 1.

use super::{Records, Result};

impl Records<'_> {
    pub fn add_events(&mut self, operation: &str, bodies: &[Vec<u8>]) -> Result<()> {
        // The update comes first, since it waits for any other writer of this operation.
        let sql = "UPDATE operations SET events = events + ?2, size = size + ?3 WHERE id = ?1 RETURNING events - ?2";
        let size = bodies.iter().map(Vec::len).sum::<usize>() as i64;
        let before: i64 = self.number(sql, params![operation, (bodies.len() as i64), size])?;
        let rows = (before + 1..).zip(bodies).map(|(number, body)| params![operation, number, body].to_vec());
        self.insert_all("events", rows)
    }

    /// Each event comes with its number.
    pub fn events(&mut self, operation: &str, after: i64, limit: i64) -> Result<Vec<(i64, Vec<u8>)>> {
        let sql = "SELECT place, body FROM events WHERE operation = ?1 AND place > ?2 ORDER BY place LIMIT ?3";
        self.all(sql, params![operation, after, limit])
    }
}
