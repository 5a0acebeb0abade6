//! The names of each resource type's inputs, for the packages that the program has used.

use std::cell::RefCell;

/// Each type's token, with the names of its inputs on a line each. It is sorted by token.
pub type InputTable = &'static [(&'static str, &'static str)];

thread_local! {
    static TABLES: RefCell<Vec<InputTable>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn register(table: InputTable) {
    TABLES.with_borrow_mut(|tables| {
        if !tables.iter().any(|known| std::ptr::eq(*known, table)) {
            tables.push(table);
        }
    });
}

/// Whether the schema gives a type this input. `None` if no table has the type.
pub(crate) fn has_input(type_token: &str, name: &str) -> Option<bool> {
    let find = |table: &InputTable| {
        let row = table.binary_search_by_key(&type_token, |(token, _)| token).ok()?;
        Some(table[row].1.lines().any(|input| input == name))
    };
    TABLES.with_borrow(|tables| tables.iter().find_map(find))
}
