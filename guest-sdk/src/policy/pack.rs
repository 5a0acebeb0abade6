//! Does what the host asks of a policy pack. The host knows the levels, and names the policies that are to run.

use std::rc::Rc;

use super::check::Trail;
use super::rule::{Circumstances, Rule};
use super::{Policy, Subject};
use crate::boundary::wit::TaskKind;
use crate::data::Data;
use crate::executor::{Activity, Site};
use crate::output::Absence;
use crate::provider::{answer, assignment};
use crate::{Error, Properties, Result, object};

/// A set of policies. The entry point lists them, and ends with [`serve`](Self::serve).
///
/// The entry point runs afresh for each resource, in a sandbox of its own.
#[must_use = "finish it with `.serve().await`"]
pub struct Pack {
    name: String,
    version: String,
    rules: Vec<Rule>,
}

impl Pack {
    /// A pack with no policies yet. Its version is semantic.
    pub fn new(name: &str, version: &str) -> Self {
        Self { name: name.into(), version: version.into(), rules: Vec::new() }
    }

    /// Adds a policy. Remediations run in this order, and each sees the changes of those before it.
    pub fn policy<Settings>(mut self, policy: Policy<Settings>) -> Self {
        self.rules.push(policy.rule);
        self
    }

    /// Ends the list. Await this, and return its result from the entry point.
    #[track_caller]
    pub fn serve(self) -> impl Future<Output = Result<()>> {
        let site = Site::caller();
        async move {
            let (kind, asked) = assignment().unwrap_or_default();
            let result = match kind.as_str() {
                "describe-policies" => {
                    let policies = self.rules.iter().map(Rule::describe).collect::<Result<Vec<_>>>()?;
                    object! { "name" => self.name, "version" => self.version, "policies" => policies }
                }
                "validate" | "remediate" | "validate-stack" => object! { "results" => self.apply(&kind, asked).await? },
                _ => {
                    let help =
                        "help: give its folder a PulumiPolicy.yaml, and use it with `pulumi up --policy-pack FOLDER`";
                    let problem = format!("`{}` is a policy pack, and was run as something else\n{help}", self.name);
                    return Err(Error::at(site, problem));
                }
            };
            answer(result, site);
            Ok(())
        }
    }

    /// One result for each policy that is asked for.
    async fn apply(&self, kind: &str, mut asked: Properties) -> Result<Vec<Properties>> {
        let trail = Rc::new(Trail::default());
        let (wanted, tags) = (asked.take_map("policies"), Rc::new(asked.take_map("tags")));
        let mut subjects = Vec::new();
        if let Some(Data::List(resources)) = asked.0.remove("resources") {
            for resource in resources {
                if let Data::Map(fields) = resource {
                    subjects.push(Subject::new(fields, &trail)?);
                }
            }
        }

        let mut results = Vec::new();
        for rule in &self.rules {
            let Some(settings) = wanted.0.get(&rule.name) else { continue };
            let circumstances = Circumstances { rule, settings, tags: &tags, trail: &trail };
            let mut result = object! { "policy" => rule.name };
            let outcome = match (kind, rule, subjects.as_mut_slice()) {
                ("validate", Rule { validate: Some(body), .. }, [one]) => body.run(one, circumstances).await,
                ("validate-stack", Rule { validate_stack: Some(body), .. }, all) => body.run(all, circumstances).await,
                ("remediate", Rule { remediate: Some(body), .. }, [one]) => {
                    // One that is cut short changes nothing.
                    let mut changed = one.clone();
                    let outcome = body.run(&mut changed, circumstances).await;
                    if trail.unknown.borrow().is_none() {
                        one.properties = changed.properties;
                        result.0.insert("properties".into(), one.properties.clone());
                    }
                    outcome
                }
                _ => continue,
            };
            let unknown = trail.unknown.take();
            match outcome.map_err(|error| error.latched(Activity { kind: TaskKind::Main, site: rule.site })) {
                Err(Absence::Unknown(_)) if unknown.is_some() => {}
                other => other.map_err(Error::passing)?,
            }
            trail.has_read_secret.set(false);
            result.set("violations", trail.violations.take()).set("unknown", unknown);
            results.push(result);
        }
        Ok(results)
    }
}
