//! The grants that checks found a program to need, as text for `Pulumi.yaml`.

use std::collections::BTreeMap;
use std::path::Path;

use wardian_grants::{Grant, Grants, is_hidden};
use wardian_report::{Code, Severity, printable};

use crate::Checked;

/// The entries to add to a project's `grants`.
#[derive(Default)]
pub struct Proposal {
    entries: BTreeMap<Grant, Vec<String>>,
    /// The variables among them that the program only looked for, as they are not set here.
    pub unset_variables: Vec<String>,
}

impl Proposal {
    /// Adds what one check was denied, and the variables that it would have been denied had they been set.
    ///
    /// `requested` is the project's own grants. A path near its folder `root` is made relative to that.
    pub fn add(&mut self, checked: &Checked, requested: &BTreeMap<Grant, Vec<String>>, root: &Path) {
        for need in &checked.needs {
            let Some(grant) = Grant::from_key(need.grant) else { continue };
            let is_unset_variable = need.allowed && grant == Grant::Env;
            let is_missing = !need.allowed || is_unset_variable;
            if !is_missing || !can_be_proposed(grant, &need.entry) || is_requested(requested, grant, &need.entry) {
                continue;
            }
            let entry =
                if grant.has_path_entries() { portable_path(root, Path::new(&need.entry)) } else { need.entry.clone() };
            let entry = checked.secrets.mask(&entry);
            let entries = self.entries.entry(grant).or_default();
            if entries.contains(&entry) {
                continue;
            }
            if is_unset_variable {
                self.unset_variables.push(printable(&entry));
            }
            entries.push(entry);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether it has a path, or a variable that is set. A check cannot go on as if those had been granted.
    pub fn has_withheld_input(&self) -> bool {
        let variables = self.entries.get(&Grant::Env).map_or(0, Vec::len);
        variables > self.unset_variables.len() || self.entries.keys().any(|grant| grant.has_path_entries())
    }

    /// The option `grants` in YAML, with the entries that it has as `written`. Each line starts with `indent`.
    pub fn to_yaml(&self, written: Option<&serde_json::Value>, indent: &str) -> String {
        let mut yaml = format!("{indent}grants:\n");
        for grant in Grant::ALL {
            let old = written.and_then(|grants| grants.get(grant.key()));
            let new = self.entries.get(grant);
            if old.is_none() && new.is_none() {
                continue;
            }
            let old: &[serde_json::Value] = match old {
                Some(serde_json::Value::Array(items)) => items,
                Some(single) => std::slice::from_ref(single),
                None => &[],
            };
            let old = old.iter().filter_map(serde_json::Value::as_str);
            let new = new.into_iter().flatten().map(String::as_str);
            let entries = Vec::from_iter(old.chain(new).map(scalar));
            yaml += &format!("{indent}  {}: [{}]\n", grant.key(), entries.join(", "));
        }
        yaml
    }
}

impl Checked {
    /// The errors, as text, that would remain with the grants of a [`Proposal`].
    pub fn errors_beyond_grants(&self) -> Vec<&str> {
        // Any error may come from a variable that is set, and that the program was shown as unset.
        if self.needs.iter().any(|need| need.grant == Grant::Env.key() && !need.allowed) {
            return Vec::new();
        }
        let are_denials_proposed = self.denials.iter().all(|denial| can_be_proposed(denial.grant, &denial.entry));
        let errors = self.findings.iter().filter(|finding| finding.report.severity == Severity::Error);
        let remaining = errors.filter(|finding| finding.report.code != Code::Denied || !are_denials_proposed);
        remaining.map(|finding| finding.text.as_str()).collect()
    }
}

/// Whether the project's own grants cover this entry already. A check may have ignored them.
fn is_requested(requested: &BTreeMap<Grant, Vec<String>>, grant: Grant, entry: &str) -> bool {
    let Some(entries) = requested.get(&grant) else { return false };
    if grant.has_path_entries() {
        let real = |path: &String| Path::new(path).canonicalize().unwrap_or_else(|_| path.into());
        let below = |path| Path::new(entry).strip_prefix(real(path)).is_ok_and(|rest| !is_hidden(rest));
        return entries.iter().any(below);
    }
    Grants { named: [(grant, entries.clone())].into(), ..Grants::default() }.allows(grant, entry)
}

/// No entry allows a socket, and nobody should be led to grant every variable.
fn can_be_proposed(grant: Grant, entry: &str) -> bool {
    let is_any_variable = grant == Grant::Env && entry.contains('*');
    !entry.is_empty() && !is_any_variable
}

/// A path that is the same on each machine with a clone of the project, if `path` is likely to be in that clone.
fn portable_path(root: &Path, path: &Path) -> String {
    let repository = root.ancestors().find(|folder| folder.join(".git").exists());
    // Without a repository the project's parent folder stands for one, unless that is the file system's root.
    let parent = root.parent().filter(|parent| parent.parent().is_some());
    let top = repository.or(parent).unwrap_or(root);
    let relative = if path.starts_with(top) { pathdiff::diff_paths(path, root) } else { None };
    match relative {
        Some(relative) if relative.as_os_str().is_empty() => ".".to_owned(),
        Some(relative) => relative.display().to_string(),
        None => path.display().to_string(),
    }
}

/// Text as an item of a YAML list in flow style. The program chose the text, so all but plain ASCII is escaped.
pub(crate) fn scalar(text: &str) -> String {
    let is_word = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&text.to_lowercase().as_str());
    let starts_plainly =
        text.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '/') || text.starts_with("../");
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-./".contains(letter));
    if starts_plainly && is_plain && !is_word {
        return text.to_owned();
    }
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        ' '..='~' => letter.to_string(),
        _ if letter.is_alphanumeric() => letter.to_string(),
        _ => format!("\\U{:08x}", u32::from(letter)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_yaml_reads_back_as_the_old_entries_and_the_new() {
        let odd = ["no", "1.5", "a, b", "x]\ny: \"z\" \\", "größe", "\u{1b}[2J", "*", ".env", "localhost:8080"];
        let entries = [(Grant::Env, odd.map(String::from).to_vec()), (Grant::Read, vec!["../shared".into()])].into();
        let written = json!({"env": "HOME", "providers": null});
        let yaml = Proposal { entries, ..Proposal::default() }.to_yaml(Some(&written), "");
        assert!(yaml.contains("  read: [../shared]\n") && !yaml.contains('\u{1b}'), "{yaml}");

        let read = wardian_project::settings_file::parse(yaml.as_bytes()).unwrap();
        let env = Vec::from_iter(["HOME"].into_iter().chain(odd));
        assert_eq!(read["grants"], json!({"read": ["../shared"], "env": env, "providers": []}));
    }
}
