//! The untyped builders that generated builders wrap.

use serde::{Serialize, Serializer};

use super::defaults::{FromEnvironment, Primitive};
use super::input_table::{self, InputTable};
use super::part::Part;
use super::paths::Edge;
use super::plugin::Plugin;
use super::{Input, IntoInput, SchemaPaths};
use crate::data::{Data, serialize_data};
use crate::executor::Site;
use crate::output::Marks;
use crate::{Alias, Invoke, InvokeOptions, Options, Output, Properties, Resource, ResourceBuilder};

/// The inputs of a resource, a call or an object.
#[derive(Clone, Default)]
pub struct Inputs {
    given: Properties,
    from_environment: Vec<FromEnvironment>,
    configures_provider: bool,
}

impl Inputs {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn set<T>(&mut self, key: &str, value: impl IntoInput<T>) {
        self.insert(key, value.to_input().0, false);
    }

    pub fn set_secret<T>(&mut self, key: &str, value: impl IntoInput<T>) {
        let mut data = value.to_input().0;
        // The whole value is marked secret, so its secret fields need no second mark. Other languages' SDKs do not mark
        // them either.
        data.walk_mut(|part| {
            if let Data::Marked(marks, _) = part {
                marks.secret = false;
            }
        });
        self.insert(key, data, true);
    }

    /// A plain `None` leaves the input as it is, so that its default still applies.
    fn insert(&mut self, key: &str, data: Data, secret: bool) {
        if !matches!(data, Data::Null) {
            self.from_environment.retain(|default| default.key != key);
            self.given.0.insert(key.into(), data.marked(&Marks { secret, ..Marks::default() }));
        }
    }

    /// Sets a default or a constant.
    pub fn preset(&mut self, key: &str, value: impl Serialize) {
        self.set::<()>(key, Input::untyped(value));
    }

    /// Sets a default that comes from the first of these environment variables that is set. It overrides a fixed
    /// default.
    #[track_caller]
    pub fn preset_from(&mut self, key: &'static str, variables: &'static [&str], read_as: Primitive, is_secret: bool) {
        self.from_environment.push(FromEnvironment { key, variables, read_as, is_secret, site: Site::caller() });
    }
}

impl Serialize for Inputs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut inputs = self.given.clone();
        for default in &self.from_environment {
            default.apply(&mut inputs, self.configures_provider);
        }
        serialize_data(Data::Map(inputs), serializer)
    }
}

/// What the schema says about one resource type.
pub struct Kind {
    pub plugin: &'static Plugin,
    pub token: &'static str,
    pub is_component: bool,
    pub aliases: &'static [&'static str],
    pub secret_outputs: &'static [&'static str],
    pub replace_on_changes: &'static [&'static str],
}

pub struct Declaration {
    builder: ResourceBuilder,
    pub inputs: Inputs,
}

impl Kind {
    #[track_caller]
    pub fn declare(&self, name: String) -> Declaration {
        let builder =
            if self.is_component { Resource::remote(self.token, name) } else { Resource::custom(self.token, name) };
        self.with_plugin(builder.options(|options| {
            for token in self.aliases {
                options.alias(Alias::new().type_token(token));
            }
            options.replace_on_changes(self.replace_on_changes)
        }))
    }

    #[track_caller]
    pub fn read(&self, name: String, id: Input<String>) -> Declaration {
        self.with_plugin(Resource::read(self.token, name, id))
    }

    #[track_caller]
    fn with_plugin(&self, builder: ResourceBuilder) -> Declaration {
        let mut plugin = Properties::new();
        self.plugin.select(&mut plugin);
        let builder = builder.options(|options| {
            options.0.0.append(&mut plugin.0);
            // The engine accepts this option only for custom resources. A component marks its own outputs.
            options.additional_secret_outputs(if self.is_component { &[] } else { self.secret_outputs })
        });
        let configures_provider = self.token.starts_with("pulumi:providers:");
        Declaration { builder, inputs: Inputs { configures_provider, ..Inputs::default() } }
    }
}

impl Declaration {
    pub fn options(self, set: impl FnOnce(&mut Options) -> &mut Options) -> Self {
        Self { builder: self.builder.options(set), ..self }
    }

    /// Lets transforms ask about the inputs of the package's types.
    pub fn with_inputs(self, table: InputTable) -> Self {
        input_table::register(table);
        self
    }

    /// Records where the schema has optional constants in the inputs. Such a constant is sent only if the program sets
    /// it.
    pub fn with_constants(mut self, edges: &'static [Edge], states: &[u32]) -> Self {
        self.builder.draft.constants = SchemaPaths::new(edges, states);
        self
    }

    pub fn finish(self) -> Resource {
        self.builder.inputs(self.inputs).create()
    }
}

/// A call of a function or a method.
pub struct Call {
    invoke: Invoke,
    token: &'static str,
    pub inputs: Inputs,
}

impl Call {
    #[track_caller]
    pub fn function(plugin: &'static Plugin, token: &'static str) -> Self {
        Self::with_plugin(Invoke::new(token), plugin, token)
    }

    #[track_caller]
    pub fn method(plugin: &'static Plugin, token: &'static str, receiver: &Resource) -> Self {
        Self::with_plugin(receiver.method(token), plugin, token)
    }

    #[track_caller]
    fn with_plugin(invoke: Invoke, plugin: &'static Plugin, token: &'static str) -> Self {
        let mut selection = Properties::new();
        plugin.select(&mut selection);
        let invoke = invoke.options(|options| {
            options.0.0.append(&mut selection.0);
            options
        });
        Self { invoke, token, inputs: Inputs::default() }
    }

    pub fn options(self, set: impl FnOnce(&mut InvokeOptions) -> &mut InvokeOptions) -> Self {
        Self { invoke: self.invoke.options(set), ..self }
    }

    /// Makes the call, whose result is an object.
    pub fn finish(self) -> Part {
        Part::result(self.token, self.invoke.inputs(self.inputs).submit())
    }

    /// Makes a call that returns nothing.
    #[track_caller]
    pub fn finish_empty(self) -> Output<()> {
        self.invoke.inputs(self.inputs).call::<serde::de::IgnoredAny>().map(drop)
    }
}
