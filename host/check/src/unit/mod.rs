//! The host of a user's unit test, which runs its program natively at the other end of a pipe.

mod declared;
mod mocks;

use std::cell::RefCell;
use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use wardian_engine_mock::{Deployment, Mock, State};
use wardian_grants::{Authorizer, Denial, Environment, Limit, Limits, Permission};
use wardian_project::{ProjectFile, config};
use wardian_proto::LogSeverity;
use wardian_report::{Renderer, Report, Severity, Style};
use wardian_run::{Run, Settings};
use wardian_run_native::{DeployResult, PipedGuest};
use wardian_value::{Node, Value, View};

use self::mocks::Mocks;
use crate::{Configuration, engine, plan};

/// Allows everything. A test runs outside any sandbox, and the host sends no request and runs no command for it.
struct AllowAll;

impl Authorizer for AllowAll {
    fn check(&self, _: &Permission) -> Result<(), Denial> {
        Ok(())
    }
}

/// Hosts one run of a test whose package is in `folder`.
pub fn host_test(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    folder: &Path,
) -> io::Result<()> {
    let (test, plan) = PipedGuest::open(input, output)?;
    test.end(settings(plan.view(), folder).and_then(|settings| deploy(&test, settings, folder)))
}

fn settings(plan: View, folder: &Path) -> Result<Settings, String> {
    let project = folder.ancestors().find_map(|root| Some((root, ProjectFile::of_program(root).transpose()?)));
    let (root, file) = project.map_or((folder, None), |(root, file)| (root, Some(file)));
    let file = file.transpose().map_err(|error| error.to_string())?;

    let entries = |key| plan.get(key).into_iter().flat_map(View::entries);
    let text = |key: &str, value: View| {
        value.to_json().map(config::text_of).map_err(|kind| format!("the configuration `{key}` cannot hold {kind}"))
    };
    let mut configuration = Configuration::new(file.as_ref().map_or("project", ProjectFile::name), file.as_ref());
    for (key, value) in entries("config") {
        configuration.set(key, text(key, value)?);
    }
    for (key, value) in entries("secrets") {
        configuration.set_secret(key, text(key, value)?);
    }
    let variable = |(name, value): (&str, View)| Some((name.to_owned(), value.as_str()?.to_owned()));
    let mut limits = Limits::default();
    for limit in Limit::ALL.iter() {
        limits.set(*limit, limit.ceiling().unwrap_or(u64::MAX));
    }
    let granted = entries("variables").filter_map(variable).collect();
    Ok(configuration.apply_to(Settings {
        stack: plan.get("stack").and_then(View::as_str).unwrap_or_default().to_owned(),
        preview: plan.get("preview").is_some_and(|preview| *preview.root() == Node::Bool(true)),
        root_directory: root.display().to_string(),
        program_directory: folder.display().to_string(),
        environment: Environment { granted, ..Environment::default() },
        limits,
        callback_target: "test".to_owned(),
        callback_prefix: "test".to_owned(),
        ..Settings::default()
    }))
}

fn deploy(test: &PipedGuest, settings: Settings, folder: &Path) -> Result<Value, String> {
    let mocks = Arc::new(Mocks(test.clone()));
    let preview = settings.preview;
    let mock = Mock::new(engine::setup(&settings, mocks.clone()), State::default());
    let settings = Settings { has_mocked_providers: true, ..settings };
    let run = Rc::new(RefCell::new(Run::with_authorizer(settings, Arc::new(AllowAll))));
    let DeployResult { verdict, deployment } =
        wardian_run_native::deploy_in_order(test.clone(), run.clone(), mock, &|call| mocks.host_call(call, folder));
    let reports = with_engine_errors(verdict.ok_or("the run hung, which is a bug in Wardian")?.reports, &deployment);

    // A site is relative to the workspace, which is at or above the package.
    let sources = |file: &str| folder.ancestors().find_map(|folder| fs::read_to_string(folder.join(file)).ok());
    let mask = |text: &str| run.borrow().mask(text);
    let renderer = Renderer::new(Style::Plain).sources(&sources).mask(&mask);
    let with_severity = |severity| reports.iter().filter(move |report| report.severity == severity);
    let texts: Vec<_> = with_severity(Severity::Error)
        .chain(with_severity(Severity::Warning))
        .map(|report| renderer.render(report))
        .collect();
    let log = deployment.logs.iter().filter(|log| log.severity() != LogSeverity::Error);

    let (root, resources): (Vec<_>, Vec<_>) =
        plan::declared(&deployment).map(|(resource, _)| resource).partition(|resource| resource.is_root());
    let resources =
        resources.into_iter().map(|resource| (resource.urn.as_str(), declared::resource(resource, preview)));
    Ok(Value::map([
        ("errors", Value::list(with_severity(Severity::Error).map(|report| report.code.name()))),
        ("warnings", Value::list(with_severity(Severity::Warning).map(|report| report.code.name()))),
        ("text", texts.join("\n\n").into()),
        ("log", Value::list(log.map(|log| log.message.as_str()))),
        ("exports", Value::map(root.into_iter().flat_map(|root| root.outputs.clone()))),
        ("resources", Value::map(resources)),
    ]))
}

/// The reports as a test shows them. The engine's error, which the CLI puts beside a failed step's report, is a note.
fn with_engine_errors(mut reports: Vec<Report>, deployment: &Deployment) -> Vec<Report> {
    reports.retain(|report| !engine::is_caused_by_engine_error(report, deployment));
    for error in &deployment.errors {
        let is_for_same_resource =
            |report: &&mut Report| report.severity == Severity::Error && report.urn.as_ref() == Some(&error.urn);
        match reports.iter_mut().find(is_for_same_resource) {
            Some(report) => report.notes.insert(0, format!("the engine's error: {error}")),
            None => reports.push(engine::report(error)),
        }
    }
    reports
}
