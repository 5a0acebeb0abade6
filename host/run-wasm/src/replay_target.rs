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
    /// These grants say only where an interpreter may find code. The recording answers for every other file.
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
        let root = self.grants.root.as_deref();
        let relocation = root.map(|root| relocation(root, &interpreter.code, recorded)).unwrap_or_default();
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

/// Pairs the project's folder and its code, as they are today, with those of the recorded run.
fn relocation(root: &Path, code: &[PathBuf], recorded: &Settings) -> Relocation {
    let recorded_root = Path::new(&recorded.root_directory);
    let was_code = |path: &Path| recorded.code_paths.iter().any(|recorded| Path::new(recorded) == path);
    let mut relocation = Relocation::default();
    relocation.add(recorded_root.to_owned(), root.to_owned());
    for path in code {
        // What the recorded run had at the very same path has not moved with the project.
        if !was_code(path)
            && let Some(known) = rebase(path, root, recorded_root)
            && was_code(&known)
        {
            relocation.add(known, path.clone());
        }
        // A folder above the project may hold a link to the code, under the same name.
        let name = path.file_name().unwrap_or_default();
        for (present, known) in root.ancestors().zip(recorded_root.ancestors()) {
            if present.join(name).is_symlink() {
                relocation.add(known.join(name), present.join(name));
            }
        }
    }
    relocation
}

/// The path that is to `new_base` as `path` is to `base`. `None` if that would be above the file system's root.
fn rebase(path: &Path, base: &Path, new_base: &Path) -> Option<PathBuf> {
    let mut ancestors = base.ancestors().zip(new_base.ancestors());
    ancestors.find_map(|(ancestor, new_ancestor)| Some(new_ancestor.join(path.strip_prefix(ancestor).ok()?)))
}
