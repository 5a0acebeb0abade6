//! Resources that the stack only looks at.

use wardian_proto::{
    CallError, ExistsResourceRequest, ExistsResourceResponse, ReadResourceRequest, ReadResourceResponse, Reply,
    Response, UNKNOWN,
};
use wardian_value::Urn;

use crate::deletion::Phase;
use crate::faults::INJECTED;
use crate::ledger::{Legacy, Standing};
use crate::mock::{Lock, refusal};
use crate::properties::{self, Accepts};
use crate::registration::{Answer, Settled, check_type, check_urns};
use crate::{Mock, Op, Properties, Resource, stand_in};

impl Mock {
    pub(crate) fn serve_read(&mut self, ticket: u64, request: ReadResourceRequest, sabotaged: bool) {
        let accepts = Accepts {
            secrets: request.accept_secrets,
            resources: request.accept_resources,
            bytes: request.accepts_byte_string,
            output_values: false,
        };
        let answer = move |mock: &mut Mock, result: Result<Settled, CallError>| {
            let reply = result.and_then(|Settled { urn, id, outputs, verdict, unknown, .. }| {
                let properties = Some(mock.encode(outputs, accepts)?);
                Ok(Response::Read(ReadResourceResponse { urn, id, properties, result: verdict.into(), unknown }))
            });
            mock.reply(ticket, reply);
        };
        match self.external(request) {
            Ok(resource) => {
                self.with_lock(Lock::MainLoop, move |mock| mock.read(resource, sabotaged, Box::new(answer)))
            }
            Err(error) => self.reply(ticket, Err(error)),
        }
    }

    fn external(&mut self, mut request: ReadResourceRequest) -> Result<Resource, CallError> {
        check_type(&request.r#type)?;
        check_urns(Some(&request.parent).filter(|parent| !parent.is_empty()), "parent")?;
        check_urns(&request.dependencies, "dependency")?;
        self.package(&request.package_ref)?;
        request.dependencies.sort();
        Ok(Resource {
            urn: Urn::of_child(&self.setup.stack, &self.setup.project, &request.parent, &request.r#type, &request.name),
            kind: request.r#type,
            name: request.name,
            custom: true,
            external: true,
            id: request.id,
            parent: request.parent,
            provider: request.provider,
            inputs: properties::without_dependencies(self.decode(request.properties.as_ref())?),
            dependencies: request.dependencies,
            additional_secret_outputs: request.additional_secret_outputs,
            ..Resource::default()
        })
    }

    fn read(&mut self, mut resource: Resource, sabotaged: bool, answer: Answer) {
        if !matches!(self.phase, Phase::Registering) {
            return;
        }
        let transforms = self.ledger.entries.get(&resource.parent).map(|parent| parent.legacy.transforms.clone());
        let legacy = Legacy { transforms: transforms.unwrap_or_default(), ..Legacy::default() };
        let old = match self.admit(&resource, &[], legacy) {
            Ok(_) if resource.id.is_empty() => return self.give_up(&resource.urn, "Expected an ID"),
            Ok(old) => old,
            Err(problem) => return self.give_up(&resource.urn, problem),
        };
        if sabotaged {
            return self.fail_step(resource, INJECTED.to_owned(), answer);
        }
        if self.ledger.need_that_is(Standing::Failed, &resource).is_some() {
            self.ledger.entry(&resource.urn).standing = Standing::Failed;
            let outputs = old.map(|old| self.ledger.at(old).outputs.clone()).unwrap_or_default();
            let Resource { urn, id, .. } = resource;
            return self.settle(Settled { urn, id, outputs, unknown: old.is_none(), ..Settled::default() }, answer);
        }

        let is_new =
            |urn| self.ledger.entries.get(urn).is_some_and(|entry| matches!(entry.op, Some(Op::Create | Op::Replace)));
        let mut unknown = resource.id == UNKNOWN || self.setup.is_preview() && resource.dependencies.iter().any(is_new);
        if unknown {
            resource.id.clear();
        } else if let Some(stand_in) = &self.setup.stand_in {
            match stand_in.read(&resource, old.map(|old| self.ledger.at(old))) {
                Ok(Some(outputs)) => resource.outputs = outputs,
                Ok(None) => unknown = true,
                Err(problem) => return self.fail_step(resource, problem, answer),
            }
        } else {
            match self.look_up(&resource.provider, &resource.kind, &resource.id, &resource.inputs) {
                Ok(Some(outputs)) => resource.outputs = outputs,
                Ok(None) => {
                    let problem = format!("resource '{}' does not exist", resource.id);
                    return self.fail_step(resource, problem, answer);
                }
                Err(problem) => return self.fail_step(resource, problem, answer),
            }
        }
        let settled = Settled { unknown, ..self.complete(resource, Op::Read) };
        self.settle(settled, answer);
    }

    pub(crate) fn exists(&mut self, request: ExistsResourceRequest) -> Reply {
        check_type(&request.r#type)?;
        self.package(&request.package_ref)?;
        if request.id == UNKNOWN {
            return Ok(Response::Exists(ExistsResourceResponse { exists: false, unknown: true }));
        }
        let given = properties::without_dependencies(self.decode(request.properties.as_ref())?);
        if let Some(stand_in) = &self.setup.stand_in {
            return stand_in::exists(&**stand_in, &request.r#type, &request.id, given);
        }
        let found = self.look_up(&request.provider, &request.r#type, &request.id, &given);
        let found = found.map_err(|problem| refusal(format!("reading resource '{}': {problem}", request.id)))?;
        let unknown = found.as_ref().is_some_and(Properties::is_empty);
        Ok(Response::Exists(ExistsResourceResponse { exists: found.is_some() && !unknown, unknown }))
    }

    fn look_up(&self, provider: &str, kind: &str, id: &str, given: &Properties) -> Result<Option<Properties>, String> {
        self.instance(provider)?.read(&self.setup, kind, id, given)
    }
}
