//! An operation's events, which are numbered from 1.

use super::{Records, Result};

impl Records<'_> {
    pub fn add_events(&mut self, operation: &str, bodies: &[Vec<u8>]) -> Result<()> {
        let mut count = self.number("SELECT events FROM operations WHERE id = ?1", cells![operation])?;
        for body in bodies {
            count += 1;
            self.run("INSERT INTO events VALUES (?1, ?2, ?3)", cells![operation, count, body])?;
        }
        let size = bodies.iter().map(Vec::len).sum::<usize>() as i64;
        self.run("UPDATE operations SET events = ?2, size = size + ?3 WHERE id = ?1", cells![operation, count, size])
    }

    /// Each comes with its number.
    pub fn events(&mut self, operation: &str, after: i64, most: i64) -> Result<Vec<(i64, Vec<u8>)>> {
        let sql = "SELECT place, body FROM events WHERE operation = ?1 AND place > ?2 ORDER BY place LIMIT ?3";
        self.all(sql, cells![operation, after, most])
    }
}
