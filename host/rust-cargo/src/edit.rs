//! Editing a user's `Cargo.toml` without disturbing its formatting.

use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use crate::manifest::MANIFEST;
use crate::{ManifestError, WriteError, files};

const BOM: char = '\u{feff}';

/// The keys of a dependency that say where it comes from. All others, such as `features`, are the user's choices.
const SOURCE_KEYS: [&str; 8] = ["path", "version", "git", "branch", "tag", "rev", "registry", "workspace"];

/// A manifest with changes that are not saved yet.
pub(crate) struct ManifestEditor {
    path: PathBuf,
    original: String,
    /// How the document printed before any change, which is not always how it was written.
    printed_at_open: String,
    document: DocumentMut,
}

impl ManifestEditor {
    pub(crate) fn open(directory: &Path) -> Result<Self, ManifestError> {
        let path = directory.join(MANIFEST);
        let original =
            fs::read_to_string(&path).map_err(|cause| ManifestError::Unreadable { path: path.clone(), cause })?;
        match original.trim_start_matches(BOM).replace("\r\n", "\n").parse::<DocumentMut>() {
            Ok(document) => Ok(Self { path, original, printed_at_open: document.to_string(), document }),
            Err(cause) => Err(ManifestError::Malformed { path, cause: Box::new(cause) }),
        }
    }

    /// Sets the source of the dependency `key` in the table at `section`. Adds the table or the dependency if absent.
    pub(crate) fn set_source(
        &mut self,
        section: &[&str],
        key: &str,
        source: &InlineTable,
    ) -> Result<(), ManifestError> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for name in section {
            if !table.contains_key(name) {
                table.insert(name, Item::Table(Table::new()));
            }
            let not_a_table = || ManifestError::NotATable { path: self.path.clone(), key: section.join(".") };
            table = table.get_mut(name).and_then(Item::as_table_like_mut).ok_or_else(not_a_table)?;
        }
        match table.get_mut(key) {
            None => _ = table.insert(key, source.clone().into()),
            Some(Item::Value(version)) if !version.is_inline_table() => overwrite(version, source.clone().into()),
            Some(entry) => merge(entry, source),
        }
        Ok(())
    }

    /// The file's new text, with its byte order mark and line ends as they were.
    pub(crate) fn text(&self) -> String {
        let printed = self.document.to_string();
        if printed == self.printed_at_open {
            return self.original.clone();
        }
        let body = self.original.trim_start_matches(BOM);
        let mut text = self.original[..self.original.len() - body.len()].to_owned();
        let old: Vec<_> = body.split_inclusive('\n').collect();
        let new: Vec<_> = printed.lines().collect();

        // The lines before and after the change keep their exact bytes, so that mixed line ends are preserved.
        let is_kept = |(old, new): &(&&str, &&str)| old.trim_end_matches(['\r', '\n']) == **new;
        let before = old.iter().zip(&new).take_while(is_kept).take_while(|(old, _)| old.ends_with('\n')).count();
        let after = old[before..].iter().rev().zip(new[before..].iter().rev()).take_while(is_kept).count();
        let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
        text.extend(old[..before].iter().copied());
        text.extend(new[before..new.len() - after].iter().flat_map(|line| [*line, newline]));
        text.extend(old[old.len() - after..].iter().copied());
        text
    }

    /// Writes the file, unless nothing has changed.
    pub(crate) fn save(&self) -> Result<(), WriteError> {
        let text = self.text();
        if text == self.original {
            return Ok(());
        }
        // The file may be a link, which is to stay one.
        let written = self.path.canonicalize().and_then(|file| files::replace(&file, text.as_bytes()));
        written.map_err(|cause| WriteError { path: self.path.clone(), cause })
    }
}

/// The part of a dependency's entry that says where it comes from.
pub(crate) fn source_of(entry: &Item) -> InlineTable {
    let mut source = InlineTable::new();
    for key in SOURCE_KEYS {
        if let Some(value) = entry.get(key).and_then(Item::as_value) {
            source.insert(key, value.clone());
        }
    }
    if let Some(version) = entry.as_str() {
        source.insert("version", version.into());
    }
    source.fmt();
    source
}

fn merge(entry: &mut Item, source: &InlineTable) {
    let Some(table) = entry.as_table_like_mut() else { return };
    let mut reshaped = false;
    for key in SOURCE_KEYS {
        match (table.get_mut(key).and_then(Item::as_value_mut), source.get(key)) {
            (Some(old), Some(new)) => overwrite(old, new.clone()),
            (None, Some(new)) => reshaped |= table.insert(key, new.clone().into()).is_none(),
            (_, None) => reshaped |= table.remove(key).is_some(),
        }
    }
    // The space before the closing brace belongs to whichever value was last.
    if reshaped
        && let Some(table) = entry.as_inline_table_mut()
        && !table.to_string().trim().contains('\n')
    {
        table.fmt();
    }
}

/// Keeps the spaces and the comment around the value.
fn overwrite(old: &mut Value, mut new: Value) {
    if old.as_str().is_none() || old.as_str() != new.as_str() {
        *new.decor_mut() = old.decor().clone();
        *old = new;
    }
}
