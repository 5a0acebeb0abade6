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

/// Who is to serve a query, and after what.
struct Route {
    token: String,
    provider: String,
    plugin: Plugin,
    package_ref: String,
    depends_on: Vec<String>,
}

impl Run {
    pub(super) fn prepare_invoke(&mut self, id: EntityId, submission: &Submission) -> Result<Option<Request>, Flaw> {
        let (naming, arguments) = (self.naming(id, submission.parent), submission.inputs.view());
        let (Route { token, provider, plugin, package_ref, mut depends_on }, options) = self.route(id, submission)?;
        depends_on.extend(naming.dependencies(arguments, true));
        // For a component the engine waits for the registrations that are under way below it. An ancestor's are none of
        // this invoke's business, and inside a transform one of them may be waiting for this very invoke.
        let listed = depends_on.len();
        depends_on.retain(|urn| match self.entities.by_urn.get(urn).and_then(|id| self.entities[*id].resource()) {
            Some(resource) if resource.kind != ResourceKind::Remote => resource.kind != ResourceKind::Component,
            _ => self.entities[id].call.is_none(),
        });
        // The engine waits in the same way for the marks in the arguments, so those go only if none was left out.
        let marks = if depends_on.len() == listed { self.features.invoke_marks() } else { Dependencies::Drop };
        let by_value = marks == Dependencies::Keep;

        let request = ResourceInvokeRequest {
            args: Some(self.encode(arguments, naming, marks)?),
            accept_output_values: by_value,
            tok: token,
            provider,
            version: plugin.version,
            plugin_download_url: plugin.download_url,
            plugin_checksums: plugin.checksums,
            package_ref,
            depends_on,
            source_position: self.source_position(id),
            accept_resources: true,
            accepts_byte_string: true,
            ..Default::default()
        };
        options.finish()?;
        self.note_provider(id, &request.provider);
        Ok(self.take_marks(id, submission, by_value).then(|| Request::Invoke(Box::new(request))))
    }

    pub(super) fn prepare_method(&mut self, id: EntityId, submission: &Submission) -> Result<Request, Flaw> {
        let (naming, arguments) = (self.naming(id, submission.parent), submission.inputs.view());
        let (Route { token, provider, plugin, package_ref, .. }, options) = self.route(id, submission)?;
        self.features.require(Feature::OutputValues)?;
        let of_argument = |(key, value): (&str, _)| {
            (key.to_owned(), ArgumentDependencies { urns: naming.dependencies(value, false) })
        };
        let request = ResourceCallRequest {
            args: Some(self.encode(arguments, naming, Dependencies::Keep)?),
            accept_output_values: self.features.has(Feature::CallOutputValues),
            arg_dependencies: arguments.entries().map(of_argument).collect(),
            tok: token,
            provider,
            version: plugin.version,
            plugin_download_url: plugin.download_url,
            plugin_checksums: plugin.checksums,
            package_ref,
            source_position: self.source_position(id),
            accepts_byte_string: true,
            ..Default::default()
        };
        options.finish()?;
        // A method handles unknowns and secrets itself, and says what its results depend on besides its receiver.
        if let Subject::Query(query) = &mut self.entities[id].subject {
            query.marks.dependencies = arguments.get("__self__").into_iter().flat_map(View::entities).collect();
        }
        Ok(Request::Call(Box::new(request)))
    }

    pub(super) fn prepare_exists(&mut self, id: EntityId, submission: &Submission) -> Result<Option<Request>, Flaw> {
        let (Route { token, provider, plugin, package_ref, .. }, mut options) = self.route(id, submission)?;
        let naming = self.naming(id, submission.parent);
        let request = ExistsResourceRequest {
            id: options.id()?,
            properties: Some(self.encode(submission.inputs.view(), naming, Dependencies::Drop)?),
            parent: self.entities[submission.parent].urn().unwrap_or_default().into(),
            r#type: token,
            provider,
            version: plugin.version,
            plugin_download_url: plugin.download_url,
            plugin_checksums: plugin.checksums,
            package_ref,
        };
        options.finish()?;
        self.note_provider(id, &request.provider);
        Ok(self.take_marks(id, submission, false).then(|| Request::Exists(Box::new(request))))
    }

    /// Reads the options that every query has, and returns those that are left.
    fn route<'a>(&'a self, id: EntityId, submission: &'a Submission) -> Result<(Route, Options<'a>), Flaw> {
        let Subject::Query(query) = &self.entities[id].subject else { return Err(Flaw::invalid("it is no query", "")) };
        let mut options = Options::new(submission.options.view(), self.naming(id, submission.parent))?.without_parent();
        let explicit = options.provider()?.map(|(_, reference)| reference);
        // The engine serves a method with its receiver's provider.
        let inherited = || self.entities.inherited_provider(submission.parent, package_of(&query.token)).cloned();
        let provider = explicit.or_else(|| inherited().filter(|_| query.kind != QueryKind::Method)).unwrap_or_default();
        let (plugin, package_ref, depends_on) = (options.plugin()?, options.package()?, options.depends_on()?);
        Ok((Route { token: query.token.clone(), provider, plugin, package_ref, depends_on }, options))
    }

    fn note_provider(&mut self, id: EntityId, provider: &str) {
        if let Subject::Query(query) = &mut self.entities[id].subject {
            query.may_be_unconfigured = !provider.is_empty();
        }
    }

    /// Has a query's result take over the marks of its arguments, unless the engine does that `by_value`.
    ///
    /// A function must see the resources that it depends on, and is never shown an unknown argument. If it is too early
    /// to ask, the query is answered as unknown, and this returns false.
    pub(super) fn take_marks(&mut self, id: EntityId, submission: &Submission, by_value: bool) -> bool {
        let (arguments, options) = (submission.inputs.view(), submission.options.view());
        let mut taken_over = Vec::from_iter([options.get("dependsOn"), options.get("id")].into_iter().flatten());
        taken_over.extend((!by_value).then_some(arguments));
        let (marks, left_to_engine) = (marks_of(&taken_over), marks_of(by_value.then_some(arguments).as_slice()));
        let all = marks.dependencies.iter().chain(&left_to_engine.dependencies).copied();
        let uncreated = |id: &EntityId| self.entities[*id].resource().is_some_and(|it| it.id == Identity::Unknown);
        let naming = self.naming(id, submission.parent);
        let too_early = arguments.contains_unknown() || naming.expand(all).iter().any(uncreated);
        let sources = if by_value { naming.dependencies(arguments, false).len() } else { 0 };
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
