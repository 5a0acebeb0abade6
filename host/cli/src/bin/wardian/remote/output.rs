//! Printing for people. Whatever the service sent is escaped here.

use std::io::{self, Write};
use std::{fmt, iter};

use anyhow::{Context, Result};
use serde_json::Value;
use wardian_client::{Items, StackName, Timestamp};
use wardian_report::{one_line, printable};

use super::json;

/// The reader of the output has closed it, as `head` does. That is no failure.
#[derive(Debug)]
pub struct OutputClosed;

impl fmt::Display for OutputClosed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the output is closed")
    }
}

impl std::error::Error for OutputClosed {}

/// Writes the bytes to stdout without escaping them.
pub fn raw(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(OutputClosed.into()),
        result => result.context("cannot print"),
    }
}

pub fn line(text: &str) -> Result<()> {
    raw(format!("{}\n", printable(text)).as_bytes())
}

/// Writes to stderr, for what is not the command's result.
pub fn note(text: &str) {
    _ = writeln!(io::stderr(), "{}", printable(text));
}

/// Prints a message as JSON, or else the text that stands for it.
pub fn json_or_text(as_json: bool, message: &impl prost::Name, text: &str) -> Result<()> {
    if as_json { json::print(message) } else { line(text) }
}

/// Says that something is done which has no result.
pub fn done(as_json: bool, text: &str) -> Result<()> {
    if as_json { json::print_text("{}") } else { line(text) }
}

/// Prints a list as lines of JSON, or else as a table. `empty_note` is shown in place of an empty table.
pub async fn list<T: prost::Name, const N: usize>(
    as_json: bool,
    items: impl Into<LimitedItems<T>>,
    empty_note: &str,
    headings: [&str; N],
    row: impl Fn(&T) -> [String; N],
) -> Result<()> {
    let LimitedItems { mut items, limit } = items.into();
    let mut gathered = Vec::new();
    for _ in 0..limit {
        match items.try_next().await? {
            Some(item) if as_json => json::print(&item)?,
            Some(item) => gathered.push(item),
            None => break,
        }
    }
    list_of(as_json, &gathered, empty_note, headings, row)
}

/// Like [`list`], for items that are all at hand.
pub fn list_of<T: prost::Name, const N: usize>(
    as_json: bool,
    items: &[T],
    empty_note: &str,
    headings: [&str; N],
    row: impl Fn(&T) -> [String; N],
) -> Result<()> {
    if as_json {
        return items.iter().try_for_each(json::print);
    }
    if items.is_empty() {
        note(empty_note);
        return Ok(());
    }
    line(&table(iter::once(headings.map(str::to_owned)).chain(items.iter().map(row))))
}

/// A list of which at most `limit` items are printed.
pub struct LimitedItems<T> {
    pub items: Items<T>,
    pub limit: u64,
}

impl<T> From<Items<T>> for LimitedItems<T> {
    fn from(items: Items<T>) -> Self {
        Self { items, limit: u64::MAX }
    }
}

/// Aligns the cells in columns. An empty cell shows as a dash, so that `awk` still counts the columns right.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cell = |text: String| if text.is_empty() { "-".to_owned() } else { one_line(&text) };
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(cell)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let padded =
            iter::zip(row, widths).map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.chars().count()));
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A value for a table.
pub fn cell(value: Value) -> String {
    match value {
        // Any other string would not survive a table's cell, so it is quoted.
        Value::String(text) if !text.is_empty() && text.trim() == text && !text.contains(char::is_control) => text,
        value => value.to_string(),
    }
}

pub fn time(time: Option<Timestamp>) -> String {
    time.map(|time| Timestamp { nanos: 0, ..time }.to_string()).unwrap_or_default()
}

pub fn size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).to_string()
}

pub fn stack(name: &Option<StackName>) -> String {
    name.as_ref().map(StackName::to_string).unwrap_or_default()
}

/// An enum's case as people write it: `VERDICT_OVER_LIMIT` is `over-limit`.
pub fn word(name: &str) -> String {
    name.split_once('_').map_or(name, |(_, case)| case).to_lowercase().replace('_', "-")
}
