//! What to run a program with.

use std::path::PathBuf;
use std::sync::Arc;

use wardian_grants::{Authorizer, Grants, Limits};
use wardian_project::{Program, Project};
use wardian_run::Settings;

use crate::{Interpreter, Sources};

#[derive(Clone, Default)]
pub struct Job {
    /// [`run`](crate::run) fills in `callback_target`, `callback_prefix`, `source_root`, `option_source`, `code_paths`,
    /// and the interpreter's setting `scratch`.
    pub settings: Settings,
    pub grants: Grants,
    /// `None` for a program that is compiled.
    pub interpreter: Option<Interpreter>,
    /// Checks requests, HTTP and commands in place of `grants`, which still say what the guest's own files are.
    pub authorizer: Option<Arc<dyn Authorizer>>,
    /// Answers each HTTP request and command as unknown, and carries none out.
    pub unknown_host_calls: bool,
    /// Where reports find the lines that they quote.
    pub sources: Sources,
    /// The folder that gets `STACK.json`, `STACK.dot` and `STACK.mmd`.
    pub report_dir: Option<PathBuf>,
    /// The folder that gets the [answers](crate::answers) to the invokes of a run that succeeds.
    pub answers_dir: Option<PathBuf>,
    /// Whether the grants and limits are a tenant's, which only the service's operator can change.
    pub for_tenant: bool,
    /// Leaves the reports out of the engine's log, for a caller that shows them itself.
    pub skip_report_logs: bool,
}

impl Job {
    /// Adds to `settings`, which say what is deployed, all that comes from a project and its program.
    pub fn for_project(
        project: &Project,
        program: &Program,
        permissions: (Grants, Limits),
        settings: Settings,
    ) -> Self {
        let options = project.options();
        let (mut grants, limits) = permissions;
        grants.default_variables = program.variables;
        let mut settings = Settings {
            root_directory: project.root_directory().display().to_string(),
            program_directory: program.entry.display().to_string(),
            environment: grants.environment(std::env::vars_os()),
            limits,
            allow_incomplete: options.allow_incomplete,
            source_uri: url::Url::from_directory_path(&program.files.root).ok().map(String::from),
            vocabulary: program.vocabulary,
            ..settings
        };
        if let Some(interpreted) = &program.interpreted {
            settings.interpreter = interpreted.settings.clone();
        }
        let interpreter = program.interpreted.as_ref().map(Interpreter::new);
        let sources = Sources::of_program(project, program);
        let report_dir = options.report_dir.clone();
        let answers_dir = options.answers_dir.clone();
        Self { settings, grants, interpreter, sources, report_dir, answers_dir, ..Self::default() }
    }
}
