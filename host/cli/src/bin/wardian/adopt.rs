//! `wardian adopt`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use wardian_check::{Check, Proposal};
use wardian_languages::{find_project, language_from_files};
use wardian_project::{Adoption, Project, ProjectFile};
use wardian_run_wasm::Job;

use crate::check::{Allowance, StackOptions};

/// Move a Node.js or Python project into the sandbox, and propose the grants that it needs
///
/// It changes the runtime in Pulumi.yaml to `wasm`, and nothing else: the grants are only printed. To find them it
/// checks each stack that has a file, as `wardian check` does.
///
/// The status is 0 if the checks found no error that those grants would not cure, 1 if they did, and 2 if the project
/// was not adopted.
#[derive(clap::Args)]
pub struct Adopt {
    /// The project's folder, or any folder inside it
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
    /// Check only this stack
    #[arg(long, short, value_name = "NAME", value_parser = crate::check::stack_name)]
    stack: Option<String>,
    /// Set a value of the configuration, for the checks. A structured one is JSON
    #[arg(long, short, value_name = "KEY=VALUE", value_parser = crate::remote::pair)]
    config: Vec<(String, String)>,
    #[command(flatten)]
    allowance: Allowance,
}

/// What the checks of all the stacks found.
#[derive(Default)]
struct Findings {
    proposal: Proposal,
    /// Each error once, with the stack that had it first.
    errors: Vec<(String, String)>,
    is_partial: bool,
}

impl Adopt {
    pub const CANNOT_ADOPT: u8 = 2;

    pub fn run(self) -> Result<ExitCode> {
        let project = find_project(&self.directory)?;
        let root = project.root_directory();
        let file = ProjectFile::of_program(root)?.with_context(|| format!("no Pulumi.yaml in {}", root.display()))?;
        let mut adoption = None;
        if let Some(language) = file.native_language() {
            let is_shown_by_files = language_from_files(&project).is_ok_and(|found| found.name() == language);
            adoption = Some((language, is_shown_by_files));
        }
        // The file is changed last, so that a project that cannot even start stays as it was.
        let program = crate::build::build(&project)?;
        let plan = adoption.map(|(language, is_shown)| Adoption::plan(&file, language, !is_shown)).transpose()?;
        let job = Job::for_project(&project, &program, self.allowance.permissions(Some(&project))?, Default::default());
        let component = crate::build::compile(&program.component, &job.settings.limits, program.interpreted.is_some())?;

        let mut findings = Findings::default();
        for stack in self.stacks(&file) {
            let name = stack.clone().unwrap_or_else(|| "dev".into());
            let options = StackOptions { stack, config: self.config.clone(), ..StackOptions::default() };
            let run_both = || {
                let check = Check { job: job.clone(), ..options.prepare(Some(&project), root, false)? };
                let lenient = check.clone().run_past_denials(&component).context("cannot start")?;
                // Only this check lists the variables that are not granted, which a program may go through.
                let strict = check.run(&component).context("cannot start")?;
                anyhow::Ok((lenient, strict))
            };
            match run_both() {
                Ok((checked, strict)) => {
                    findings.proposal.add(&checked, &project.options().permissions.grants, root);
                    findings.proposal.add(&strict, &project.options().permissions.grants, root);
                    findings.is_partial |= checked.is_partial();
                    findings.add_errors(&name, checked.errors_beyond_grants());
                }
                Err(error) => {
                    findings.add_errors(&name, [wardian_report::printable(&format!("error: {error:#}")).as_str()])
                }
            }
        }
        if let Some(plan) = &plan {
            plan.write()?;
        }

        let path = wardian_report::printable(&file.path().display().to_string());
        let mut text = match adoption {
            Some((language, _)) => format!("Changed the runtime in {path} from `{}` to `wasm`.\n", language.key()),
            None => format!("The runtime in {path} is `wasm` already.\n"),
        };
        let has_gained_option = adoption.is_some_and(|(_, is_shown_by_files)| !is_shown_by_files);
        if has_gained_option {
            text += "The project's files leave its language in doubt, so the option `language` names it.\n";
        }
        text += &findings.describe(&project, &file, has_gained_option);
        if let Some((language, _)) = adoption {
            let when = if findings.proposal.is_empty() { "Next" } else { "With those grants" };
            let next = "`pulumi preview --expect-no-changes` should pass";
            text += &format!("\n{when}, {next}. To go back, change the runtime to `{}` again.\n", language.key());
        }
        io::stdout().write_all(text.as_bytes()).context("adopted the project, but cannot print the result")?;
        Ok(if findings.errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// `None` is the default stack of a project that has no stack's file.
    fn stacks(&self, file: &ProjectFile) -> Vec<Option<String>> {
        let stacks = if self.stack.is_some() { Vec::new() } else { file.stacks() };
        if stacks.is_empty() { vec![self.stack.clone()] } else { stacks.into_iter().map(Some).collect() }
    }
}

impl Findings {
    fn add_errors<'a>(&mut self, stack: &str, errors: impl IntoIterator<Item = &'a str>) {
        for error in errors {
            if !self.errors.iter().any(|(_, known)| known == error) {
                self.errors.push((stack.to_owned(), error.to_owned()));
            }
        }
    }

    fn describe(&self, project: &Project, file: &ProjectFile, has_gained_option: bool) -> String {
        let mut text = String::new();
        for errors in self.errors.chunk_by(|a, b| a.0 == b.0) {
            text += &format!("\nThe check of the stack `{}` failed:\n", errors[0].0);
            text.extend(errors.iter().map(|(_, error)| format!("\n{error}\n")));
        }
        let options = file.written_options();
        if self.proposal.is_empty() {
            text += "\nThe checks found no grant to add.\n";
        } else if options.is_empty() && !has_gained_option {
            text += "\nThe program asks for these grants. To give them, put this in place of the `runtime` key:\n\n";
            text += &format!("runtime:\n  name: wasm\n  options:\n{}", self.proposal.to_yaml(None, "    "));
        } else {
            text += "\nThe program asks for these grants. To give them, put this under `runtime.options`:\n\n";
            text += &self.proposal.to_yaml(options.get("grants"), "    ");
        }

        let mut notes = Vec::new();
        if !self.proposal.unset_variables.is_empty() {
            let names = self.proposal.unset_variables.join(", ");
            notes.push(format!("these are not set here, and need their grant only where they are: {names}"));
        }
        if self.proposal.has_withheld_input() || !self.errors.is_empty() {
            let cause = "an error, or the lack of a file or a variable, may have stopped the program early";
            let again = "once that is mended, run `wardian adopt --allow-grants` to find what the rest needs";
            notes.push(format!("{cause}; {again}"));
        }
        if self.is_partial {
            notes.push("code that waits for a provider, a request or a command did not run, and may need more".into());
        }
        notes.extend(crate::check::types_note(project));
        if !notes.is_empty() {
            text += "\n";
            text.extend(notes.iter().map(|note| format!("note: {}\n", wardian_report::one_line(note))));
        }
        text
    }
}
