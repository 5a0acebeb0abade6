//! Runs that do one job for a plugin, in place of deploying a stack. They register no root, and never signal shutdown.

use std::collections::{BTreeMap, HashMap, HashSet};

use wardian_grants::Permission;
use wardian_proto::register_resource_request::{CustomTimeouts, ResourceHooksBinding};
use wardian_proto::{
    CallRequest, CallResponse, ConstructRequest, ConstructResponse, DecodeError, Dependencies, Struct,
    TransformResourceOptions, call_response, construct_response,
};

use crate::contract::{EntityId, Identity, Node, Reference, Value};
use crate::driver::Settings;
use crate::entity::STACK;
use crate::failure::Rejection;
use crate::options::describe_options;
use crate::permissions::Permissions;
use crate::run::Run;

#[derive(Debug, Clone)]
pub enum Assignment {
    Construct(Box<ConstructRequest>),
    Call(Box<CallRequest>),
    /// Anything that needs no resource monitor. The guest gets the value as it is.
    Question(Value),
}

/// The result of an [`Assignment`], with one variant for each of its variants.
#[derive(Debug, Clone)]
pub enum AssignmentOutcome {
    Constructed(ConstructResponse),
    Called(CallResponse),
    Answered(Value),
}

#[derive(Default)]
pub(crate) struct AssignmentState {
    /// The assignment as the guest gets it.
    pub given: Option<Value>,
    /// The assets in what was given. They come from the calling program, and may be passed on unchecked.
    pub assets: HashSet<Permission>,
    /// Each component's outputs, since any of them may turn out to be the one that was asked for.
    pub outputs: HashMap<EntityId, Value>,
    pub outcome: Option<AssignmentOutcome>,
}

/// The [`Settings`] that say which stack a request is about. Several of the engine's requests have these six fields.
#[macro_export]
macro_rules! stack_settings {
    ($request:expr) => {
        $crate::Settings {
            organization: $request.organization.clone(),
            project: $request.project.clone(),
            stack: $request.stack.clone(),
            preview: $request.dry_run,
            config: $request.config.clone(),
            secret_keys: $request.config_secret_keys.iter().cloned().collect(),
            has_real_engine: true,
            ..Default::default()
        }
    };
}

impl Settings {
    /// Takes the stack's identity and configuration from the request, if it has them.
    pub fn for_assignment(assignment: Assignment) -> Self {
        let settings = match &assignment {
            Assignment::Construct(request) => stack_settings!(request),
            Assignment::Call(request) => stack_settings!(request),
            Assignment::Question(_) => Settings::default(),
        };
        Settings { assignment: Some(assignment), ..settings }
    }
}

impl Run {
    /// What the guest is to do, or `None` if it is to deploy a stack.
    pub fn assignment(&self) -> Option<Value> {
        self.assignment.given.clone()
    }

    pub(crate) fn is_question(&self) -> bool {
        matches!(self.settings.assignment, Some(Assignment::Question(_)))
    }

    pub(crate) fn read_assignment(&mut self) -> Result<(), DecodeError> {
        let given = match self.settings.assignment.clone() {
            None => return Ok(()),
            Some(Assignment::Question(value)) => value,
            Some(Assignment::Construct(request)) => self.read_construct(*request)?,
            Some(Assignment::Call(request)) => {
                let dependencies = request.arg_dependencies.into_iter().map(|(key, list)| (key, list.urns)).collect();
                let inputs = self.read_inputs(request.args, dependencies)?;
                Value::map([("kind", "call".into()), ("token", request.tok.into()), ("inputs", inputs)])
            }
        };
        let mut assets = Permissions::default();
        assets.add_assets(given.view());
        // The calling program has chosen the name, so its text is in the state already.
        if let Some(name) = given.view().get("name").and_then(|name| name.as_str()) {
            self.secrets.learn_public(name);
        }
        self.assignment.given = Some(self.secrets.receive(given));
        self.assignment.assets = assets.0.into_iter().collect();
        Ok(())
    }

    fn read_inputs(
        &mut self,
        inputs: Option<Struct>,
        urns: BTreeMap<String, Vec<String>>,
    ) -> Result<Value, DecodeError> {
        let inputs = inputs.unwrap_or_default().decode(&mut self.entities)?;
        Ok(self.mark_dependencies(inputs, urns))
    }

    fn read_construct(&mut self, request: ConstructRequest) -> Result<Value, DecodeError> {
        let dependencies = request.input_dependencies.into_iter().map(|(key, list)| (key, list.urns)).collect();
        let inputs = self.read_inputs(request.inputs, dependencies)?;
        let options = TransformResourceOptions {
            depends_on: request.dependencies,
            protect: request.protect,
            ignore_changes: request.ignore_changes,
            replace_on_changes: request.replace_on_changes,
            aliases: request.aliases,
            custom_timeouts: request.custom_timeouts.map(|timeouts| CustomTimeouts {
                create: timeouts.create,
                update: timeouts.update,
                delete: timeouts.delete,
                read: timeouts.read,
            }),
            retain_on_delete: request.retain_on_delete,
            deleted_with: request.deleted_with,
            delete_before_replace: request.delete_before_replace,
            additional_secret_outputs: request.additional_secret_outputs,
            providers: request.providers,
            hooks: request.resource_hooks.map(|hooks| ResourceHooksBinding {
                before_create: hooks.before_create,
                after_create: hooks.after_create,
                before_update: hooks.before_update,
                after_update: hooks.after_update,
                before_delete: hooks.before_delete,
                after_delete: hooks.after_delete,
                on_error: hooks.on_error,
            }),
            replace_with: request.replace_with,
            replacement_trigger: request.replacement_trigger,
            ..Default::default()
        };
        let parent = if request.parent.is_empty() {
            Value::empty_map()
        } else {
            let reference = Reference { urn: request.parent, id: Identity::Absent, package_version: String::new() };
            Value::map([("parent", reference.into())])
        };
        Ok(Value::map([
            ("kind", "construct".into()),
            ("type", request.r#type.into()),
            ("name", request.name.into()),
            ("inputs", inputs),
            ("options", describe_options(options, &mut self.entities)?.merged(parent)),
        ]))
    }

    /// Builds the assignment's outcome from what the guest has exported on the root.
    pub(crate) fn assignment_outcome(&mut self, body: EntityId) -> Result<AssignmentOutcome, Rejection> {
        let exports = self.take_exports(body);
        let naming = self.naming(body, STACK);
        let encode = |outputs: &Value| {
            let encoded = self.encode(outputs.view(), naming, Dependencies::Drop)?;
            let urns = outputs.view().entries().map(|(key, value)| (key.to_owned(), naming.dependencies(value, true)));
            Ok::<_, Rejection>((Some(encoded), Vec::from_iter(urns)))
        };
        match &self.settings.assignment {
            Some(Assignment::Construct(_)) => {
                let component = exports.view().get("resource").and_then(|export| match export.unmarked().root() {
                    Node::Entity(id) => Some((self.entities[*id].urn()?, self.assignment.outputs.get(id))),
                    _ => None,
                });
                let help = "export the component as `resource`";
                let (urn, outputs) =
                    component.ok_or_else(|| Rejection::invalid("no component was constructed", help))?;
                let (state, urns) = encode(outputs.unwrap_or(&Value::empty_map()))?;
                let urns = urns.into_iter().map(|(key, urns)| (key, construct_response::PropertyDependencies { urns }));
                let response = ConstructResponse { urn: urn.into(), state, state_dependencies: urns.collect() };
                Ok(AssignmentOutcome::Constructed(response))
            }
            Some(Assignment::Call(_)) => {
                let (r#return, urns) = encode(&exports)?;
                let urns = urns.into_iter().map(|(key, urns)| (key, call_response::ReturnDependencies { urns }));
                Ok(AssignmentOutcome::Called(CallResponse {
                    r#return,
                    return_dependencies: urns.collect(),
                    failures: vec![],
                }))
            }
            _ => Ok(AssignmentOutcome::Answered(exports)),
        }
    }
}
