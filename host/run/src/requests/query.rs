//! Requests for invokes, methods and existence checks.

use wardian_proto::resource_call_request::ArgumentDependencies;
use wardian_proto::{Dependencies, ExistsResourceRequest, Request, ResourceCallRequest, ResourceInvokeRequest};
use wardian_value::View;

use crate::contract::{EntityId, Identity, QueryKind, ResourceKind, Value};
use crate::entity::{EntityKind, Marks};
use crate::failure::Rejection;
use crate::features::Feature;
use crate::naming::package_of;
use crate::options::{Options, Plugin};
use crate::run::Run;
use crate::waits::Submission;

/// The provider that is to serve a query, and the resources that the query depends on.
struct QueryRoute {
    token: String,
    provider: String,
    plugin: Plugin,
    package_ref: String,
    depends_on: Vec<String>,
}

impl Run {
    pub(super) fn prepare_invoke(
        &mut self,
        id: EntityId,
        submission: &Submission,
    ) -> Result<Option<Request>, Rejection> {
        let naming = self.naming(id, submission.parent);
        let arguments = submission.inputs.view();
        let (QueryRoute { token, provider, plugin, package_ref, mut depends_on }, options) =
            self.route(id, submission)?;
        depends_on.extend(naming.dependencies(arguments, true));
        // Given a component, the engine waits for the registrations that are under way below it. Those below an
        // ancestor are unrelated to this invoke, and inside a transform one of them may be waiting for this very
        // invoke. So local components are left out, and inside a callback so are remote components and foreign
        // resources.
        let listed = depends_on.len();
        depends_on.retain(|urn| match self.entities.by_urn.get(urn).and_then(|id| self.entities[*id].resource()) {
            Some(resource) if resource.kind != ResourceKind::Remote => resource.kind != ResourceKind::Component,
            _ => self.entities[id].call.is_none(),
        });
        // The engine waits in the same way for the marks in the arguments, so the marks are sent only if no dependency
        // was left out.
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
        let request = Request::Invoke(Box::new(request));
        self.authorize(&request, arguments)?;
        if !self.inherit_marks(id, submission, by_value) {
            return Ok(None);
        }
        Ok(Some(request))
    }

    pub(super) fn prepare_method(&mut self, id: EntityId, submission: &Submission) -> Result<Request, Rejection> {
        let naming = self.naming(id, submission.parent);
        let arguments = submission.inputs.view();
        let (QueryRoute { token, provider, plugin, package_ref, .. }, options) = self.route(id, submission)?;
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
        let request = Request::Call(Box::new(request));
        self.authorize(&request, arguments)?;
        // A method handles unknowns and secrets itself, and says what its results depend on besides its receiver.
        if let EntityKind::Query(query) = &mut self.entities[id].kind {
            query.marks.dependencies = arguments.get("__self__").into_iter().flat_map(View::entities).collect();
        }
        Ok(request)
    }

    pub(super) fn prepare_exists(
        &mut self,
        id: EntityId,
        submission: &Submission,
    ) -> Result<Option<Request>, Rejection> {
        let (QueryRoute { token, provider, plugin, package_ref, .. }, mut options) = self.route(id, submission)?;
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
        let request = Request::Exists(Box::new(request));
        self.authorize(&request, submission.inputs.view())?;
        if !self.inherit_marks(id, submission, false) {
            return Ok(None);
        }
        Ok(Some(request))
    }

    /// Reads the options that every query has, and returns those that are left.
    fn route<'a>(&'a self, id: EntityId, submission: &'a Submission) -> Result<(QueryRoute, Options<'a>), Rejection> {
        let EntityKind::Query(query) = &self.entities[id].kind else {
            return Err(Rejection::invalid("it is no query", ""));
        };
        let mut options = Options::new(submission.options.view(), self.naming(id, submission.parent))?.without_parent();
        let provider = match options.provider()? {
            Some((_, explicit)) => explicit,
            // The engine serves a method with its receiver's provider.
            None if query.kind == QueryKind::Method => String::new(),
            None => {
                let inherited = self.entities.inherited_provider(submission.parent, package_of(&query.token));
                inherited.cloned().unwrap_or_default()
            }
        };
        let plugin = options.plugin()?;
        let package_ref = options.package()?;
        let depends_on = options.depends_on()?;
        Ok((QueryRoute { token: query.token.clone(), provider, plugin, package_ref, depends_on }, options))
    }

    fn note_provider(&mut self, id: EntityId, provider: &str) {
        if let EntityKind::Query(query) = &mut self.entities[id].kind {
            query.may_be_unconfigured = !provider.is_empty();
        }
    }

    /// Notes the marks that a query's result inherits from its arguments, and returns whether the query can be sent.
    /// With `by_value`, the engine puts the arguments' marks on the result itself.
    ///
    /// A function must run after the resources that it depends on exist, and is never shown an unknown argument. If it
    /// is too early for either, this answers the query as unknown and returns false.
    pub(super) fn inherit_marks(&mut self, id: EntityId, submission: &Submission, by_value: bool) -> bool {
        let arguments = submission.inputs.view();
        let options = submission.options.view();
        let mut inherited_from = Vec::from_iter([options.get("dependsOn"), options.get("id")].into_iter().flatten());
        let mut left_to_engine = Marks::default();
        if by_value {
            left_to_engine = marks_of(&[arguments]);
        } else {
            inherited_from.push(arguments);
        }
        let marks = marks_of(&inherited_from);
        let all = marks.dependencies.iter().chain(&left_to_engine.dependencies).copied();
        let uncreated =
            |id: &EntityId| self.entities[*id].resource().is_some_and(|resource| resource.id == Identity::Unknown);
        let naming = self.naming(id, submission.parent);
        let too_early = arguments.contains_unknown() || naming.expand(all).iter().any(uncreated);
        let dependency_count = if by_value { naming.dependencies(arguments, false).len() } else { 0 };
        if let EntityKind::Query(query) = &mut self.entities[id].kind {
            query.marks = marks;
            query.left_to_engine = left_to_engine;
            query.dependency_count = dependency_count;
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
