//! Requests for invokes, methods and existence checks.

use wardian_proto::resource_call_request::ArgumentDependencies;
use wardian_proto::{Dependencies, ExistsResourceRequest, Request, ResourceCallRequest, ResourceInvokeRequest};

use crate::contract::{EntityId, Identity, QueryKind, ResourceKind, Value};
use crate::entity::Subject;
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
        depends_on.retain(|urn| match self.entities.by_urn.get(urn).and_then(|id| self.entities[*id].resource()) {
            Some(resource) if resource.kind != ResourceKind::Remote => resource.kind != ResourceKind::Component,
            _ => self.entities[id].call.is_none(),
        });

        let sources =
            [submission.options.view().get("dependsOn"), submission.options.view().get("id"), Some(arguments)];
        let mut dependencies: Vec<_> = sources.iter().flatten().flat_map(|value| value.entities()).collect();
        dependencies.sort_unstable();
        dependencies.dedup();
        // A function must see the resources that it depends on, and a provider is never shown an unknown argument.
        let uncreated = |id: &EntityId| self.entities[*id].resource().is_some_and(|it| it.id == Identity::Unknown);
        let too_early = arguments.contains_unknown() || naming.expand(dependencies.clone()).iter().any(uncreated);
        let has_provider = !provider.is_empty();

        let request = match kind {
            QueryKind::Invoke => Request::Invoke(Box::new(ResourceInvokeRequest {
                args: Some(self.encode(arguments, naming, Dependencies::Drop)?),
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
            QueryKind::Exists => Request::Exists(Box::new(ExistsResourceRequest {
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

        // A method handles unknowns and secrets itself, and says what its results depend on.
        if let (Subject::Query(query), false) = (&mut self.entities[id].subject, kind == QueryKind::Method) {
            query.secret = sources.iter().flatten().any(|value| value.contains_secret());
            (query.dependencies, query.may_be_unconfigured) = (dependencies, has_provider);
            if too_early {
                self.answer_query(id, Value::unknown());
                return Ok(None);
            }
        }
        Ok(Some(request))
    }
}
