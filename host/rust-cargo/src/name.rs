//! A project's name, made from its folder's name.

/// The most that cargo's registries allow; Pulumi allows 100.
const MAX_LENGTH: usize = 64;

/// Names that have the right letters and still cause trouble.
const RESERVED: [&str; 5] = [
    // Rust's keywords.
    "abstract as async await become box break const continue crate do dyn else enum extern final fn for gen if impl \
     in let loop macro match mod move mut override priv pub ref return self static struct super trait try type typeof \
     unsafe unsized use virtual where while yield",
    // Crates that every program links.
    "alloc core proc-macro std test wardian wardian-macros wit-bindgen serde-core",
    // Words that YAML does not read as text.
    "true false null yes no on off y n",
    // Devices on Windows.
    "aux con nul prn",
    // The engine keeps this configuration namespace for itself.
    "pulumi",
];

/// A name that is valid for a Pulumi project and a cargo package, and needs no quotes in YAML.
pub(crate) fn from_folder(folder: &str) -> String {
    let words = folder.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let words = words.flat_map(|word| word.split("__")).map(|word| word.trim_matches('_'));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut name = words.join("-").to_lowercase();
    if name.is_empty() {
        return "infrastructure".to_owned();
    }
    if name.starts_with(|letter: char| letter.is_ascii_digit()) {
        name.insert_str(0, "project-");
    }
    if RESERVED.iter().flat_map(|words| words.split(' ')).any(|word| word == name.replace('_', "-")) {
        name.push_str("-project");
    }
    name.truncate(MAX_LENGTH);
    name.trim_end_matches(['-', '_']).to_owned()
}
