//! An uploaded project, as its program and its engine see it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use wardian_grants::{Absent, DefaultVariables, Grants, Upload};
use wardian_project::Plugin;
use wardian_report::Vocabulary;
use wardian_run::Settings;
use wardian_run_wasm::{Interpreter, Job, Sources};

/// A project whose files are on this machine, where only its zip files are added to them. All of the paths are real.
pub struct CheckedOutProject {
    /// The folder that has all of the files, the packages too.
    pub files: PathBuf,
    /// The folder of `Pulumi.yaml`.
    pub root: PathBuf,
    /// The folder in which the program and the providers start.
    pub entry: PathBuf,
    /// The folder that the paths in the program's sites are relative to.
    pub source_root: PathBuf,
    /// Where the files and folders that were not uploaded would be.
    pub withheld: BTreeSet<PathBuf>,
    /// The project's own runtime option `absent`.
    pub absent: Absent,
    pub sources: Sources,
    pub vocabulary: &'static Vocabulary,
    pub variables: DefaultVariables,
    pub allow_incomplete: bool,
    /// `None` if the program is a component of its own.
    pub interpreter: Option<Interpreter>,
    /// What the runtime reads through `interpreter.setting`.
    pub settings: BTreeMap<String, String>,
    /// The folder in which an interpreted program's scratch folder is made.
    pub temporary: PathBuf,
    /// The plugins of the packages that it has, whether or not it uses them.
    pub plugins: Vec<Plugin>,
}

impl CheckedOutProject {
    /// A tenant's grants, and the project's own folder.
    pub(crate) fn grants(&self, of_tenant: &Grants) -> Grants {
        let mut absent = of_tenant.absent.clone();
        absent.env.extend_from_slice(&self.absent.env);
        absent.files.extend_from_slice(&self.absent.files);
        Grants {
            absent,
            upload: Some(Upload { folder: self.files.clone(), withheld: self.withheld.clone() }),
            root: Some(self.root.clone()),
            engine_directory: self.entry.clone(),
            default_variables: self.variables,
            ..of_tenant.clone()
        }
    }

    /// Adds to `settings`, which say what is deployed, all that comes from the project.
    pub(crate) fn job(&self, settings: Settings) -> Job {
        let settings = Settings {
            root_directory: self.root.display().to_string(),
            program_directory: self.entry.display().to_string(),
            interpreter: self.settings.clone(),
            allow_incomplete: self.allow_incomplete,
            source_uri: url::Url::from_directory_path(&self.source_root).ok().map(String::from),
            vocabulary: self.vocabulary,
            ..settings
        };
        Job { settings, interpreter: self.interpreter.clone(), sources: self.sources.clone(), ..Job::default() }
    }
}
