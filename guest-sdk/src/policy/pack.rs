//! Serves the host's requests to a policy pack. The host knows the policies' levels, and names the policies that are to
//! run.

use std::rc::Rc;

use super::check::Findings;
use super::rule::{CheckContext, Rule};
use super::{Policy, Subject};
use crate::boundary::wit::TaskKind;
use crate::data::Data;
use crate::executor::{Activity, Site};
use crate::output::Absence;
use crate::provider::{assignment, export_result};
use crate::{Error, Properties, Result, object};

/// A set of policies. The entry point adds the policies, and ends with [`serve`](Self::serve).
///
/// The entry point runs afresh for each resource, in a sandbox of its own.
#[must_use = "finish it with `.serve().await`"]
pub struct Pack {
    name: String,
    version: String,
    rules: Vec<Rule>,
}

impl Pack {
    /// Creates a pack with no policies. `version` is a semantic version.
    pub fn new(name: &str, version: &str) -> Self {
        Self { name: name.into(), version: version.into(), rules: Vec::new() }
    }

    /// Adds a policy. Remediations run in the order in which they are added, and each sees the changes of the earlier
    /// ones.
    pub fn policy<Settings>(mut self, policy: Policy<Settings>) -> Self {
        self.rules.push(policy.rule);
        self
    }

    /// Serves the engine's request with the policies that were added. Await this, and return its result from the entry
    /// point.
    #[track_caller]
    pub fn serve(self) -> impl Future<Output = Result<()>> {
        let site = Site::caller();
        async move {
            let (kind, arguments) = assignment().unwrap_or_default();
            let result = match kind.as_str() {
                "describe-policies" => {
                    let policies = self.rules.iter().map(Rule::describe).collect::<Result<Vec<_>>>()?;
                    object! { "name" => self.name, "version" => self.version, "policies" => policies }
                }
                "validate" | "remediate" | "validate-stack" => {
                    object! { "results" => self.apply(&kind, arguments).await? }
                }
                _ => {
                    let help =
                        "help: give its folder a PulumiPolicy.yaml, and use it with `pulumi up --policy-pack FOLDER`";
                    let problem = format!("`{}` is a policy pack, and was run as something else\n{help}", self.name);
                    return Err(Error::at(site, problem));
                }
            };
            export_result(result, site);
            Ok(())
        }
    }

    /// Runs each policy that the host has asked for, and returns one result for each.
    async fn apply(&self, kind: &str, mut arguments: Properties) -> Result<Vec<Properties>> {
        let findings = Rc::new(Findings::default());
        let wanted = arguments.take_map("policies");
        let tags = Rc::new(arguments.take_map("tags"));
        let mut subjects = Vec::new();
        if let Some(Data::List(resources)) = arguments.0.remove("resources") {
            for resource in resources {
                if let Data::Map(fields) = resource {
                    subjects.push(Subject::new(fields, &findings)?);
                }
            }
        }

        let mut results = Vec::new();
        for rule in &self.rules {
            let Some(settings) = wanted.0.get(&rule.name) else { continue };
            let context = CheckContext { rule, settings, tags: &tags, findings: &findings };
            let mut result = object! { "policy" => rule.name };
            let outcome = match (kind, rule, subjects.as_mut_slice()) {
                ("validate", Rule { validate: Some(body), .. }, [subject]) => body.run(subject, context).await,
                ("validate-stack", Rule { validate_stack: Some(body), .. }, all) => body.run(all, context).await,
                ("remediate", Rule { remediate: Some(body), .. }, [subject]) => {
                    // A remediation that stops at an unknown changes nothing.
                    let mut changed = subject.clone();
                    let outcome = body.run(&mut changed, context).await;
                    if findings.unknown.borrow().is_none() {
                        subject.properties = changed.properties;
                        result.0.insert("properties".into(), subject.properties.clone());
                    }
                    outcome
                }
                _ => continue,
            };
            let unknown = findings.unknown.take();
            match outcome.map_err(|error| error.latched(Activity { kind: TaskKind::Main, site: rule.site })) {
                Err(Absence::Unknown(_)) if unknown.is_some() => {}
                other => other.map_err(Error::propagated)?,
            }
            findings.has_read_secret.set(false);
            result.set("violations", findings.violations.take()).set("unknown", unknown);
            results.push(result);
        }
        Ok(results)
    }
}
