//! Requests for invokes, methods and existence checks.

use wardian_proto::resource_call_request::ArgumentDependencies;
use wardian_proto::{Dependencies, ExistsResourceRequest, Request, ResourceCallRequest, ResourceInvokeRequest};
use wardian_value::View;

use crate::contract::{EntityId, Identity, QueryKind, ResourceKind, Value};
use crate::entity::{Marks, Subject};
use crate::failure::Flaw;
use crate::features::Feature;
use crate::naming::package_of;
use crate::options::{Options, Plugin};
use crate::run::Run;
use crate::waits::Submission;

impl Run {
    pub(super) fn prepare_query(&mut self, id: EntityId, submission: &Submission) -> Result<Option<Request>, Flaw> {
        let Subject::Query(query) = &self.entities[id].subject else { return Ok(None) };
        let (kind, token, arguments) = (query.kind, query.token.clone(), submission.inputs.view());
        let naming = self.naming(id, submission.parent);
        let mut options = Options::new(submission.options.view(), naming)?.without_parent();
        let explicit = options.provider()?.map(|(_, reference)| reference);
        // The engine serves a method with its receiver's provider.
        let inherited = || self.inherited_provider(submission.parent, package_of(&token));
        let provider = explicit.or_else(|| inherited().filter(|_| kind != QueryKind::Method)).unwrap_or_default();
        let Plugin { version, download_url: plugin_download_url, checksums: plugin_checksums } = options.plugin()?;
        let (package_ref, mut depends_on) = (options.package()?, options.depends_on()?);
        depends_on.extend(naming.dependencies(arguments, true));
        // For a component the engine waits for the registrations that are under way below it. An ancestor's are none of
        // this invoke's business, and inside a transform one of them may be waiting for this very invoke.
        let listed = depends_on.len();
        depends_on.retain(|urn| match self.entities.by_urn.get(urn).and_then(|id| self.entities[*id].resource()) {
            Some(resource) if resource.kind != ResourceKind::Remote => resource.kind != ResourceKind::Component,
            _ => self.entities[id].call.is_none(),
        });

        // The engine waits in the same way for the marks in the arguments, so those go only if none was left out.
        let by_value =
            kind == QueryKind::Invoke && self.features.has(Feature::InvokeOutputValues) && depends_on.len() == listed;
        let marks = if by_value { Dependencies::Keep } else { Dependencies::Drop };
        let has_provider = !provider.is_empty();

        let request = match kind {
            QueryKind::Invoke => Request::Invoke(Box::new(ResourceInvokeRequest {
                args: Some(self.encode(arguments, naming, marks)?),
                accept_output_values: by_value,
                tok: token,
                provider,
                version,
                plugin_download_url,
                plugin_checksums,
                package_ref,
                depends_on,
                source_position: self.source_position(id),
                accept_resources: true,
                accepts_byte_string: true,
                ..Default::default()
            })),
            QueryKind::Method => {
                self.features.require(Feature::OutputValues)?;
                let of_argument = |(key, value): (&str, _)| {
                    (key.to_owned(), ArgumentDependencies { urns: naming.dependencies(value, false) })
                };
                Request::Call(Box::new(ResourceCallRequest {
                    args: Some(self.encode(arguments, naming, Dependencies::Keep)?),
                    accept_output_values: self.features.has(Feature::CallOutputValues),
                    arg_dependencies: arguments.entries().map(of_argument).collect(),
                    tok: token,
                    provider,
                    version,
                    plugin_download_url,
                    plugin_checksums,
                    package_ref,
                    source_position: self.source_position(id),
                    accepts_byte_string: true,
                    ..Default::default()
                }))
            }
            QueryKind::Exists | QueryKind::Host => Request::Exists(Box::new(ExistsResourceRequest {
                id: options.id()?,
                properties: Some(self.encode(arguments, naming, Dependencies::Drop)?),
                parent: self.entities[submission.parent].urn().unwrap_or_default().into(),
                r#type: token,
                provider,
                version,
                plugin_download_url,
                plugin_checksums,
                package_ref,
            })),
        };
        options.finish()?;

        let Subject::Query(query) = &mut self.entities[id].subject else { return Ok(None) };
        // A method handles unknowns and secrets itself, and says what its results depend on besides its receiver.
        if kind == QueryKind::Method {
            query.marks.dependencies = arguments.get("__self__").into_iter().flat_map(View::entities).collect();
            return Ok(Some(request));
        }
        query.may_be_unconfigured = has_provider;
        Ok(self.take_marks(id, submission, by_value).then_some(request))
    }

    /// Has a query's result take over the marks of its arguments, unless the engine does that `by_value`.
    ///
    /// A function must see the resources that it depends on, and is never shown an unknown argument. If it is too early
    /// to ask, the query is answered as unknown, and this returns false.
    pub(super) fn take_marks(&mut self, id: EntityId, submission: &Submission, by_value: bool) -> bool {
        let (arguments, options) = (submission.inputs.view(), submission.options.view());
        let mut sources = Vec::from_iter([options.get("dependsOn"), options.get("id")].into_iter().flatten());
        sources.extend((!by_value).then_some(arguments));
        let (marks, left_to_engine) = (marks_of(&sources), marks_of(by_value.then_some(arguments).as_slice()));
        let all = marks.dependencies.iter().chain(&left_to_engine.dependencies).copied();
        let uncreated = |id: &EntityId| self.entities[*id].resource().is_some_and(|it| it.id == Identity::Unknown);
        let too_early =
            arguments.contains_unknown() || self.naming(id, submission.parent).expand(all).iter().any(uncreated);
        let sources = self.naming(id, submission.parent).dependencies(arguments, false).len();
        if let Subject::Query(query) = &mut self.entities[id].subject {
            (query.marks, query.left_to_engine, query.sources) = (marks, left_to_engine, sources);
        }
        if too_early {
            self.answer_query(id, Value::unknown());
        }
        !too_early
    }
}

fn marks_of(values: &[View]) -> Marks {
    let mut dependencies: Vec<_> = values.iter().flat_map(|value| value.entities()).collect();
    dependencies.sort_unstable();
    dependencies.dedup();
    Marks { secret: values.iter().any(|value| value.contains_secret()), dependencies }
}
