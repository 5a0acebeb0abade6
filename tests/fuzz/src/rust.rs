//! What can be told of generated Rust without compiling it.

use std::collections::HashSet;

use syn::{ImplItem, Item};

/// None leaves its crate, and no two are one file where case does not count.
pub fn check_paths<'a>(paths: impl Iterator<Item = &'a String>) {
    assert_distinct(paths.map(|path| {
        assert!(path.split('/').all(|part| !matches!(part, "" | "." | "..") && !part.contains('\\')), "{path}");
        path.to_lowercase()
    }));
}

/// It parses, and defines no name twice.
pub fn check_code(text: &str) {
    let file = syn::parse_file(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"));
    assert_distinct(file.items.iter().filter_map(|item| match item {
        Item::Struct(item) => Some(item.ident.to_string()),
        Item::Enum(item) => Some(item.ident.to_string()),
        Item::Type(item) => Some(item.ident.to_string()),
        Item::Mod(item) => Some(item.ident.to_string()),
        Item::Fn(item) => Some(format!("{}()", item.sig.ident)),
        _ => None,
    }));
    for item in &file.items {
        match item {
            Item::Struct(item) => assert_distinct(item.fields.iter().flat_map(|it| &it.ident).map(|it| it.to_string())),
            Item::Enum(item) => assert_distinct(item.variants.iter().map(|it| it.ident.to_string())),
            Item::Impl(item) => assert_distinct(item.items.iter().filter_map(|item| match item {
                ImplItem::Fn(function) => Some(function.sig.ident.to_string()),
                _ => None,
            })),
            _ => {}
        }
    }
}

fn assert_distinct(names: impl Iterator<Item = String>) {
    let mut seen = HashSet::new();
    for name in names {
        assert!(seen.insert(name.clone()), "`{name}` is there twice");
    }
}
