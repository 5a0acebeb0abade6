//! The deployment and the configuration that a guest can read, and the denials that its sandbox reports.

use std::collections::BTreeSet;

use wardian_grants::Denial;

use crate::contract::{Deployment, FailureId, Setting, Severity, Value};
use crate::diagnosis;
use crate::driver::{AbsentPath, Frame, RunningAt};
use crate::run::Run;

impl Run {
    pub fn current_deployment(&self) -> Deployment {
        let settings = &self.settings;
        Deployment {
            organization: settings.organization.clone(),
            project: settings.project.clone(),
            stack: settings.stack.clone(),
            preview: settings.preview,
            root_directory: settings.root_directory.clone(),
            program_directory: settings.program_directory.clone(),
        }
    }

    pub fn config(&mut self, key: &str) -> Option<Setting> {
        if self.settings.unknown_keys.contains(key) {
            return Some(Setting { text: String::new(), parsed: Some(Value::unknown()), secret: true });
        }
        let Some(text) = self.settings.config.get(key) else {
            self.warn_of_misspelling(key);
            self.unset_key = Some(key.to_owned());
            return None;
        };
        if self.settings.secret_keys.contains(key) {
            self.secrets.note_given(text, self.entities.next_id());
        }
        let parsed = Value::from_json_text(text.as_bytes()).ok();
        Some(Setting { text: text.clone(), parsed, secret: self.settings.secret_keys.contains(key) })
    }

    /// The full keys that are set, in order.
    pub fn config_keys(&self) -> Vec<String> {
        let keys = BTreeSet::from_iter(self.settings.config.keys().chain(&self.settings.unknown_keys));
        keys.into_iter().cloned().collect()
    }

    /// Warns if a key is set that differs from `key` only in case, `-` or `_`. The program would otherwise use a
    /// default in silence, or tell its user to set a secret again as plain text.
    fn warn_of_misspelling(&mut self, key: &str) {
        fn letters(key: &str) -> impl Iterator<Item = u8> {
            key.bytes().filter(|byte| !matches!(byte, b'-' | b'_')).map(|byte| byte.to_ascii_lowercase())
        }
        let mut keys = self.settings.config.keys().chain(&self.settings.unknown_keys);
        if let Some(set) = keys.find(|set| letters(set).eq(letters(key))).cloned()
            && self.misspelt.insert(set.clone())
        {
            _ = self.log(Severity::Warning, &format!("configuration `{key}` is not set, but `{set}` is"), None);
        }
    }

    /// A note for an error that names the key which the guest last found unset, if another namespace has that name.
    pub(super) fn note_of_other_namespace(&mut self, message: &str) -> Option<String> {
        let unset = self.unset_key.take().filter(|key| message.contains(key.as_str()))?;
        let (_, name) = unset.split_once(':')?;
        let has_same_name = |key: &String| key.split_once(':').is_some_and(|(_, other)| other == name);
        let set = self.config_keys().into_iter().find(has_same_name)?;
        Some(format!("`{set}` is set; to read that one, ask for it with its namespace"))
    }

    /// The sandbox has denied the guest something, and gives it an ordinary error. The run will fail.
    ///
    /// The guest's next error or panic in this turn is taken to be the result of this denial, so that there is one
    /// report.
    pub fn denied(&mut self, denial: Denial, mut backtrace: Vec<Frame>) {
        if !self.is_dead() {
            self.make_paths_relative(&mut backtrace);
            let note = denial.alternative();
            self.pending_denial = Some(self.add_denial(denial, &backtrace, note));
            _ = self.enforce_limits(None);
        }
    }

    /// Adds a denial to the failure log, with its report.
    pub(super) fn add_denial(&mut self, denial: Denial, backtrace: &[Frame], note: Option<String>) -> FailureId {
        let mut report = diagnosis::explain_denial(&denial, backtrace, &self.settings);
        report.notes.extend(note);
        self.judge.add_denial(denial, report)
    }

    /// Gives the sandbox the means to say which lines its interpreter is running. No other run shares them.
    pub fn share_running_at(&mut self) -> RunningAt {
        self.settings.running_at = RunningAt::default();
        self.settings.running_at.clone()
    }

    /// Gives the sandbox the means to say which path the guest did not find.
    pub fn share_absent_path(&mut self) -> AbsentPath {
        self.settings.absent_path = AbsentPath::default();
        self.settings.absent_path.clone()
    }

    /// Debug information has absolute paths. This makes the program's paths relative, like the sites that the guest
    /// sends. An empty backtrace first gets the lines that an interpreter is running.
    pub(crate) fn make_paths_relative(&self, backtrace: &mut Vec<Frame>) {
        if backtrace.is_empty() {
            *backtrace = self.settings.running_at.backtrace();
        }
        let Some(root) = &self.settings.source_root else { return };
        for site in backtrace.iter_mut().filter_map(|frame| frame.site.as_mut()) {
            if let Ok(relative) = std::path::Path::new(&site.file).strip_prefix(root) {
                site.file = relative.display().to_string();
            }
        }
    }
}
