//! A policy pack's results, in the form that the engine takes.

use std::collections::HashSet;
use std::sync::Arc;

use wardian_grants::Authorizer;
use wardian_proto::{AnalyzeDiagnostic, Dependencies, EnforcementLevel, Remediation, Struct, UrnTable};
use wardian_report::Style;
use wardian_run::{Masker, authorize_remediation};
use wardian_value::{Node, Value, View};

use crate::pack::{Pack, Policy};

/// The results of running policies on resources. Its errors are messages for the pack's author.
pub(crate) struct Findings {
    pub pack: Arc<Pack>,
    /// The policies that were to run, by their indices in the pack, with their levels.
    pub selected: Vec<(usize, EnforcementLevel)>,
    pub resources: Value,
    pub answer: Value,
    pub secrets: Masker,
}

impl Findings {
    pub fn diagnostics(&self) -> Result<Vec<AnalyzeDiagnostic>, String> {
        let urns: HashSet<_> = self.resources.view().children().map(|resource| text(resource, "urn")).collect();
        let mut diagnostics = Vec::new();
        for (policy, level, result) in self.results()? {
            let mut report = |level: EnforcementLevel, urn: &str, message: &str| {
                diagnostics.push(AnalyzeDiagnostic {
                    policy_name: policy.name.clone(),
                    policy_pack_name: self.pack.name.clone(),
                    policy_pack_version: self.pack.version.clone(),
                    description: policy.quoted_description(),
                    // The CLI shows the message alone.
                    message: format!("{}\n{}", policy.quoted_description(), self.for_display(message)).trim().into(),
                    enforcement_level: level.into(),
                    // The CLI panics at a URN that it cannot parse.
                    urn: if urns.contains(urn) { urn.into() } else { String::new() },
                });
            };
            for violation in result.get("violations").into_iter().flat_map(View::children) {
                report(level, text(violation, "urn"), text(violation, "message"));
            }
            if let Some((urn, warning)) = unknown_warning(policy, result) {
                report(EnforcementLevel::Advisory, urn, &warning);
            }
        }
        Ok(diagnostics)
    }

    /// A remediation for each policy that changed the resource, and one for each of a policy's warnings.
    pub fn remediations(&self, authorizer: &dyn Authorizer) -> Result<Vec<Remediation>, String> {
        let resource = self.resources.view().children().next();
        let Some(original) = resource.and_then(|resource| resource.get("properties")) else { return Ok(Vec::new()) };
        let (mut remediations, mut latest) = (Vec::new(), original);
        for (policy, _, result) in self.results()? {
            let blank = || Remediation {
                policy_name: policy.name.clone(),
                policy_pack_name: self.pack.name.clone(),
                policy_pack_version: self.pack.version.clone(),
                description: policy.quoted_description(),
                ..Default::default()
            };
            // A remediation can only warn. An empty warning would be read as a remediation that removes every input.
            let violations = result.get("violations").into_iter().flat_map(View::children);
            let warnings = violations.map(|violation| text(violation, "message").to_owned());
            let warnings = warnings.chain(unknown_warning(policy, result).map(|(_, warning)| warning));
            let warnings = warnings.map(|warning| self.for_display(&warning)).filter(|warning| !warning.is_empty());
            remediations.extend(warnings.map(|diagnostic| Remediation { diagnostic, ..blank() }));

            if let Some(properties) = result.get("properties").filter(|properties| *properties != latest) {
                let refused = |error| self.secrets.mask(&format!("cannot send what `{}` made: {error}", policy.name));
                let type_token = resource.map_or("", |resource| text(resource, "type"));
                authorize_remediation(authorizer, type_token, original, properties).map_err(|denial| {
                    self.secrets.mask(&format!("policy `{}` may not {}", policy.name, denial.what))
                })?;
                let encoded = Struct::encode(properties, &UrnTable::default(), Dependencies::Drop);
                remediations.push(Remediation { properties: Some(encoded.map_err(refused)?), ..blank() });
                latest = properties;
            }
        }
        Ok(remediations)
    }

    /// A policy that gave no result has not passed.
    fn results(&self) -> Result<Vec<(&Policy, EnforcementLevel, View<'_>)>, String> {
        let results: Vec<_> = self.answer.view().get("results").into_iter().flat_map(View::children).collect();
        let with_result = |&(index, level): &(usize, EnforcementLevel)| {
            let policy = &self.pack.policies[index];
            let result = results.iter().find(|result| text(**result, "policy") == policy.name);
            let missing =
                || format!("the pack lists `{}`, and did not run it; list the same policies each time", policy.name);
            Ok((policy, level, *result.ok_or_else(missing)?))
        };
        self.selected.iter().map(with_result).collect()
    }

    /// A message with its secrets masked, quoted for the CLI.
    fn for_display(&self, message: &str) -> String {
        Style::Pulumi.quote(&self.secrets.mask(message))
    }
}

/// The resource and the warning, if the policy met an unknown. Tools recognize this warning by its two phrases.
fn unknown_warning<'a>(policy: &Policy, result: View<'a>) -> Option<(&'a str, String)> {
    let unknown = result.get("unknown").filter(|unknown| *unknown.root() != Node::Null)?;
    let (name, property) = (&policy.name, text(unknown, "property"));
    Some((text(unknown, "urn"), format!("can't run policy `{name}` yet: `{property}` can't be known during preview")))
}

fn text<'a>(map: View<'a>, key: &str) -> &'a str {
    map.get(key).and_then(|value| value.unmarked().as_str()).unwrap_or_default()
}
