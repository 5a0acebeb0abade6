//! The program that a recording is replayed on.

use std::path::{Path, PathBuf};

use wardian_grants::Grants;
use wardian_project::{Program, Project};
use wardian_report::Vocabulary;
use wardian_run::Settings;
use wardian_sandbox::{Mounts, Relocation};

use crate::interpreter::SCRATCH_SETTING;
use crate::{Interpreter, Sources};

/// What a replay takes from the program as it is today, and not from the recording.
#[derive(Clone, Default)]
pub struct ReplayTarget {
    /// Where reports find the lines that they quote.
    pub sources: Sources,
    pub vocabulary: &'static Vocabulary,
    /// `None` for a program that is compiled.
    pub interpreter: Option<Interpreter>,
    /// They say only where an interpreter may find code. The recording answers for every other file.
    pub grants: Grants,
}

impl ReplayTarget {
    pub fn for_project(project: &Project, program: &Program, grants: Grants) -> Self {
        Self {
            sources: Sources::of_program(project, program),
            vocabulary: program.vocabulary,
            interpreter: program.interpreted.as_ref().map(Interpreter::new),
            grants,
        }
    }

    /// Shows the guest today's code at the paths that the recorded run had.
    pub(crate) fn mounts(&self, recorded: &Settings) -> Mounts {
        let Some(interpreter) = self.interpreter.clone() else { return Mounts::default() };
        let mut relocation = Relocation::default();
        if let Some(root) = &self.grants.root {
            let recorded_root = Path::new(&recorded.root_directory);
            relocation.add(recorded_root.to_owned(), root.clone());
            let was_code = |path: &Path| recorded.code_paths.iter().any(|recorded| Path::new(recorded) == path);
            for path in &interpreter.code {
                // What the recorded run had at the very same path has not moved with the project.
                if !was_code(path)
                    && let Some(known) = rebase(path, root, recorded_root)
                    && was_code(&known)
                {
                    relocation.add(known, path.clone());
                }
            }
        }
        let recorded_scratch = recorded.interpreter.get(SCRATCH_SETTING).map(PathBuf::from);
        Mounts { relocation, recorded_scratch, ..interpreter.mounts() }
    }
}

/// A compiled program whose sources are known, but not its project.
impl From<Sources> for ReplayTarget {
    fn from(sources: Sources) -> Self {
        Self { sources, ..Self::default() }
    }
}

/// The path that is to `new_base` as `path` is to `base`. `None` if that would be above the file system's root.
fn rebase(path: &Path, base: &Path, new_base: &Path) -> Option<PathBuf> {
    let mut ancestors = base.ancestors().zip(new_base.ancestors());
    ancestors.find_map(|(ancestor, new_ancestor)| Some(new_ancestor.join(path.strip_prefix(ancestor).ok()?)))
}
