//! Resources that the stack reads and does not manage.

use wardian_proto::{
    CallError, ExistsResourceRequest, ExistsResourceResponse, ReadResourceRequest, ReadResourceResponse, Reply,
    Response, UNKNOWN,
};
use wardian_value::Urn;

use crate::deletion::Phase;
use crate::mock::Lock;
use crate::properties::{self, Accepts};
use crate::registration::{RegisterResult, Respond, check_type, check_urns};
use crate::resource_table::{Inherited, StepStatus};
use crate::{Mock, Op, Resource};

impl Mock {
    pub(crate) fn serve_read(
        &mut self,
        ticket: u64,
        request: ReadResourceRequest,
        injected_error: Option<&'static str>,
    ) {
        let accepts = Accepts {
            secrets: request.accept_secrets,
            resources: request.accept_resources,
            bytes: request.accepts_byte_string,
            output_values: false,
        };
        let respond = move |mock: &mut Mock, result: Result<RegisterResult, CallError>| {
            let reply = result.and_then(|RegisterResult { urn, id, outputs, code, unknown, .. }| {
                let properties = Some(mock.encode(outputs, accepts)?);
                Ok(Response::Read(ReadResourceResponse { urn, id, properties, result: code.into(), unknown }))
            });
            mock.reply(ticket, reply);
        };
        match self.external_resource(request) {
            Ok(resource) => {
                self.with_lock(Lock::MainLoop, move |mock| mock.read(resource, injected_error, Box::new(respond)))
            }
            Err(error) => self.reply(ticket, Err(error)),
        }
    }

    fn external_resource(&mut self, mut request: ReadResourceRequest) -> Result<Resource, CallError> {
        check_type(&request.r#type)?;
        if !request.parent.is_empty() {
            check_urns([&request.parent], "parent")?;
        }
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

    fn read(&mut self, mut resource: Resource, injected_error: Option<&'static str>, respond: Respond) {
        if !matches!(self.phase, Phase::Registering) {
            return;
        }
        let transforms =
            self.resources.registrations.get(&resource.parent).map(|parent| parent.inherited.transforms.clone());
        let inherited = Inherited { transforms: transforms.unwrap_or_default(), ..Inherited::default() };
        let old = match self.add_registration(&resource, &[], inherited) {
            Ok(_) if resource.id.is_empty() => return self.give_up(&resource.urn, "Expected an ID"),
            Ok(old) => old,
            Err(problem) => return self.give_up(&resource.urn, problem),
        };
        if let Some(error) = injected_error {
            return self.fail_step(resource, error.to_owned(), respond);
        }
        if self.resources.dependency_with_status(StepStatus::Failed, &resource).is_some() {
            self.resources.registration_mut(&resource.urn).status = StepStatus::Failed;
            let outputs = old.map(|old| self.resources.at(old).outputs.clone()).unwrap_or_default();
            let Resource { urn, id, .. } = resource;
            return self.deliver_result(
                RegisterResult { urn, id, outputs, unknown: old.is_none(), ..RegisterResult::default() },
                respond,
            );
        }

        let is_new = |urn| {
            self.resources
                .registrations
                .get(urn)
                .is_some_and(|registration| matches!(registration.op, Some(Op::Create | Op::Replace)))
        };
        let mut unknown = resource.id == UNKNOWN || self.setup.is_preview() && resource.dependencies.iter().any(is_new);
        if unknown {
            resource.id.clear();
        } else {
            match self.behavior().read(self, &resource, old.map(|old| self.resources.at(old))) {
                Ok(Some(outputs)) => resource.outputs = outputs,
                Ok(None) => unknown = true,
                Err(problem) => return self.fail_step(resource, problem, respond),
            }
        }
        let outcome = RegisterResult { unknown, ..self.complete(resource, Op::Read) };
        self.deliver_result(outcome, respond);
    }

    pub(crate) fn exists(&mut self, request: ExistsResourceRequest) -> Reply {
        check_type(&request.r#type)?;
        self.package(&request.package_ref)?;
        if request.id == UNKNOWN {
            return Ok(Response::Exists(ExistsResourceResponse { exists: false, unknown: true }));
        }
        let given = properties::without_dependencies(self.decode(request.properties.as_ref())?);
        self.behavior().exists(self, &request, given)
    }
}
