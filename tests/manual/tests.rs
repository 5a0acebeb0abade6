//! Holds the pages to the files that they quote and link to.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::COMPILED_PAGES;

/// The samples that need more than the SDK: each page, the samples' language, and the tested file that they are from.
const EXCERPTS: [(&str, &str, &str); 6] = [
    ("README.md", "ts", "examples/deleted-database/index.ts"),
    ("docs/check.md", "rust", "tests/programs/checked/src/tests/manual.rs"),
    ("docs/client.md", "rust", "tests/service/cases/manual.rs"),
    ("docs/convert.md", "hcl", "tests/convert/programs/accounts/main.pp"),
    ("docs/convert.md", "rust", "tests/convert/snapshots/convert__deployed__accounts.snap"),
    ("docs/providers.md", "rust", "examples/kubernetes/src/lib.rs"),
];

/// It is found at run time, because clones may share one target directory.
pub(crate) fn checkout() -> PathBuf {
    PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("run the tests through cargo")).join("../..")
}

/// A file of the checkout, without its indentation.
pub(crate) fn read(file: impl AsRef<Path>) -> String {
    let path = checkout().join(file);
    let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    text.lines().flat_map(|line| [line.trim(), "\n"]).collect()
}

fn pages() -> Vec<String> {
    let names = fs::read_dir(checkout().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let files = names.map(|name| format!("docs/{}", name.display()));
    files.filter(|file| file.ends_with(".md")).chain(["README.md", "CHANGELOG.md"].map(str::to_owned)).collect()
}

fn samples<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("\n```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// All that is outside the blocks of code.
fn prose(page: &str) -> String {
    page.split("\n```").step_by(2).collect()
}

/// The anchor that GitHub gives a line, if it is a heading.
fn anchor_of(line: &str) -> Option<String> {
    let heading = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    Some(heading.chars().filter(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_')).collect())
}

fn resolves(page: &str, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { PathBuf::from(page) } else { Path::new(page).with_file_name(file) };
    let has_anchor = || prose(&read(&target)).lines().filter_map(anchor_of).any(|found| found == anchor);
    checkout().join(&target).exists() && (anchor.is_empty() || has_anchor())
}

#[test]
fn each_paragraph_of_an_excerpt_is_in_its_file() {
    for (page, language, file) in EXCERPTS {
        let (text, source) = (read(page), read(file));
        let excerpts = samples(&text, language);
        assert!(!excerpts.is_empty(), "{page} has no sample in {language}");
        for paragraph in excerpts.iter().flat_map(|excerpt| excerpt.split("\n\n")) {
            assert!(source.contains(paragraph), "{page} shows this, which is not in {file}:\n{paragraph}");
        }
    }
}

#[test]
fn each_rust_sample_is_compiled_or_an_excerpt() {
    for page in pages().iter().map(String::as_str).filter(|page| read(page).contains("```rust")) {
        let is_excerpt = EXCERPTS.iter().any(|(listed, language, _)| *listed == page && *language == "rust");
        assert!(is_excerpt || COMPILED_PAGES.contains(&page), "add {page} to `PAGES` in build.rs, or to `EXCERPTS`");
    }
}

#[test]
fn each_relative_link_resolves() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = prose(&read(&page));
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        let unresolved = links.filter(|link| !link.contains("://") && !resolves(&page, link));
        broken.extend(unresolved.map(|link| format!("{page}: {link}")));
    }
    assert!(broken.is_empty(), "these links lead nowhere: {broken:#?}");
}
