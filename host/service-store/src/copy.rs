//! Copies all records from one database to another.

use crate::{Error, Records, SqlValue, Transaction};

/// Each table's name, its primary key (which is its first columns), and how many rows to copy at once. A table comes
/// after the tables that it refers to.
const TABLES: [(&str, &[&str], usize); 24] = [
    ("facts", &["name"], 100),
    ("tenants", &["name"], 20),
    ("tokens", &["id"], 500),
    ("components", &["tenant", "digest"], 500),
    ("component_parts", &["tenant", "digest", "part"], 16),
    ("holds", &["tenant", "holder", "role"], 500),
    ("stacks", &["tenant", "name"], 500),
    ("operations", &["id"], 100),
    ("attachments", &["operation"], 4),
    ("events", &["operation", "place"], 500),
    ("audit", &["sequence"], 500),
    ("states", &["tenant", "stack", "version"], 4),
    ("journals", &["operation", "place"], 16),
    ("contents", &["tenant", "digest"], 16),
    ("audit_queue", &["id"], 500),
    ("sizes", &["tenant", "subject"], 500),
    ("requests", &["operation"], 16),
    ("wait_graphs", &["operation"], 16),
    ("configurations", &["tenant", "stack"], 16),
    ("shares", &["tenant", "stack", "reader"], 500),
    ("webhooks", &["id"], 100),
    ("deliveries", &["id"], 500),
    ("direct_updates", &["operation"], 500),
    ("direct_reads", &["token", "stack"], 500),
];

/// Both databases must have this Wardian's schema, and `to` must have no records.
pub fn copy_records(from: &mut dyn Transaction, to: &mut dyn Transaction) -> Result<(), Error> {
    for (table, key, batch_size) in TABLES {
        let key_columns = key.join(", ");
        let mut condition = String::new();
        let mut last_key = Vec::new();
        loop {
            let select = format!("SELECT * FROM {table} {condition} ORDER BY {key_columns} LIMIT {batch_size}");
            let rows = from.query(&select, &last_key)?;
            let Some(last_row) = rows.last() else { break };
            condition = format!("WHERE ({key_columns}) > {}", placeholders(0, key.len()));
            last_key = last_row[..key.len()].to_vec();
            insert_rows(to, table, rows)?;
        }
    }
    // The queue's numbers are the other database's, and would collide with those that this one gives.
    Records::new(to).flush_audit()
}

/// Inserts rows with one statement. `table` may have a list of columns after its name.
pub(crate) fn insert_rows(to: &mut dyn Transaction, table: &str, rows: Vec<Vec<SqlValue>>) -> Result<(), Error> {
    let Some(width) = rows.first().map(Vec::len) else { return Ok(()) };
    let values = Vec::from_iter((0..rows.len()).map(|index| placeholders(index * width, width))).join(", ");
    let parameters = Vec::from_iter(rows.into_iter().flatten());
    to.execute(&format!("INSERT INTO {table} VALUES {values}"), &parameters).map(drop)
}

/// A list of `count` SQL parameters that follow the first `after`, such as `(?3, ?4)`.
pub(crate) fn placeholders(after: usize, count: usize) -> String {
    let parameters = Vec::from_iter((1..=count).map(|number| format!("?{}", after + number)));
    format!("({})", parameters.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Access, Database, Sqlite};

    #[test]
    fn every_table_is_listed_with_its_key() {
        let folder = tempfile::tempdir().unwrap();
        let database = Sqlite::open(&folder.path().join("records.db")).unwrap();
        let sql =
            "SELECT tables.name, columns.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
            WHERE tables.type = 'table' AND columns.pk = columns.cid + 1 ORDER BY tables.rowid, columns.cid";
        let mut listed = Vec::new();
        for (table, key, _) in TABLES {
            for column in key {
                listed.push([SqlValue::Text(table.into()), SqlValue::Text((*column).into())]);
            }
        }
        assert_eq!(database.begin(Access::Read).unwrap().query(sql, &[]).unwrap(), listed);
    }
}
