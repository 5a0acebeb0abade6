//! Copies all records from one database to another.

use crate::{Error, Transaction};

/// Each table after those that it refers to, with its key, which is its first columns, and how many rows to hold at once.
const TABLES: [(&str, &[&str], usize); 11] = [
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
];

/// Both must have this Wardian's schema, and `to` no records.
pub fn copy_records(from: &mut dyn Transaction, to: &mut dyn Transaction) -> Result<(), Error> {
    for (table, key, most) in TABLES {
        let (columns, mut rest, mut last) = (key.join(", "), String::new(), Vec::new());
        loop {
            let rows = from.query(&format!("SELECT * FROM {table} {rest} ORDER BY {columns} LIMIT {most}"), &last)?;
            let Some(row) = rows.last() else { break };
            (rest, last) = (format!("WHERE ({columns}) > {}", places(0, key.len())), row[..key.len()].to_vec());
            let values = Vec::from_iter((0..rows.len()).map(|at| places(at * row.len(), row.len()))).join(", ");
            to.execute(&format!("INSERT INTO {table} VALUES {values}"), &Vec::from_iter(rows.into_iter().flatten()))?;
        }
    }
    Ok(())
}

/// Such as `(?3, ?4)`.
pub(crate) fn places(after: usize, count: usize) -> String {
    format!("({})", Vec::from_iter((1..=count).map(|place| format!("?{}", after + place))).join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Access, Cell, Database, Sqlite};

    #[test]
    fn every_table_is_listed_with_its_key() {
        let folder = tempfile::tempdir().unwrap();
        let database = Sqlite::open(&folder.path().join("records.db")).unwrap();
        let sql =
            "SELECT tables.name, columns.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
            WHERE tables.type = 'table' AND columns.pk = columns.cid + 1 ORDER BY tables.rowid, columns.cid";
        let listed =
            TABLES.iter().flat_map(|(table, key, _)| key.iter().map(|it| [*table, it].map(|it| Cell::Text(it.into()))));
        assert_eq!(database.begin(Access::Read).unwrap().query(sql, &[]).unwrap(), Vec::from_iter(listed));
    }
}
