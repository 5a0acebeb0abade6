//! Resources of any provider, with their builders, options, packages and invokes.

mod builder;
mod component;
mod draft;
mod invoke;
mod options;
mod package;
mod stack_reference;
mod stash;

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

pub use builder::ResourceBuilder;
pub use component::{Component, ComponentBuilder};
pub(crate) use draft::{Draft, InputLabels, export};
pub use invoke::Invoke;
pub use options::{Alias, InvokeOptions, Options, Timeout};
pub use package::{Package, PackageBuilder};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
pub use stack_reference::{StackReference, StackReferenceBuilder};
pub use stash::{Stash, StashBuilder};

use crate::Output;
use crate::boundary::host;
use crate::boundary::wit::{self, TaskKind};
use crate::data::{Data, serialize_data};
use crate::error::latch_misuse;
use crate::executor::Activity;
use crate::output::{Absence, Marks, Settled};

/// A resource of any type. It is cheap to clone, and dropping it cancels nothing.
///
/// Passing a resource as an input sends a reference to the resource. An output that holds such a reference can be read
/// as a `Resource`.
///
/// ```no_run
/// # use wardian::prelude::*;
/// let network = Resource::custom("aws:ec2/vpc:Vpc", "main").input("cidrBlock", "10.0.0.0/16").create();
/// let subnet = Resource::custom("aws:ec2/subnet:Subnet", "public")
///     .input("vpcId", network.id())
///     .input("tags", object! { "tier" => "public" })
///     .create();
/// let arn: Output<String> = subnet.output("arn");
/// ```
#[derive(Clone)]
pub struct Resource(Rc<ResourceInner>);

enum ResourceInner {
    Declared {
        entity: u32,
        name: String,
        reply: Output<Data>,
    },
    /// A resource that came from the engine as a reference. Its state is fetched when it is first needed.
    Referenced {
        reference: wit::Reference,
        reply: OnceCell<Output<Data>>,
    },
}

impl Resource {
    /// The resource's URN.
    #[track_caller]
    pub fn urn(&self) -> Output<String> {
        match &*self.0 {
            ResourceInner::Referenced { reference, .. } => Output::new(reference.urn.clone()),
            ResourceInner::Declared { .. } => self.output_at_path(&["urn"], "URN".into()),
        }
    }

    /// The ID that the provider gave the resource. It is unknown until the resource is created. A component has no ID.
    #[track_caller]
    pub fn id(&self) -> Output<String> {
        match &*self.0 {
            // The engine's state has an empty ID for a resource whose ID is unknown, so the state is not read.
            ResourceInner::Referenced { reference: wit::Reference { id: wit::Identity::Unknown, .. }, .. } => {
                Output::constant(Settled::unmarked(Err(Absence::Unknown(None))))
            }
            _ => self.output_at_path(&["id"], "ID".into()),
        }
    }

    /// One of the resource's outputs, deserialized into a `T`. Use an `Option` for `T` if the output may be absent.
    #[track_caller]
    pub fn output<T: DeserializeOwned + 'static>(&self, name: &str) -> Output<T> {
        self.output_at_path(&[self.outputs_key(), name], format!("output `{name}`"))
    }

    /// All of the resource's outputs as one value, which is unknown if any output is unknown, and secret if any is
    /// secret.
    #[track_caller]
    pub fn outputs<T: DeserializeOwned + 'static>(&self) -> Output<T> {
        self.output_at_path(&[self.outputs_key()], "outputs".into())
    }

    /// Declares a call to one of the resource's methods, such as `eks:index:Cluster/getKubeconfig`.
    #[track_caller]
    pub fn method(&self, token: &str) -> Invoke {
        Invoke::declare(wit::QueryKind::Method, token).input("__self__", self)
    }

    /// Declares a call that asks the provider whether a resource of this type and ID exists. Finish it with
    /// `call::<bool>()`.
    #[track_caller]
    pub fn exists(type_token: &str, id: impl Serialize) -> Invoke {
        Invoke::declare(wit::QueryKind::Exists, type_token).options(|options| options.set("id", id))
    }

    pub(crate) fn declared(entity: u32, name: String) -> Self {
        Self(Rc::new(ResourceInner::Declared { entity, name, reply: Output::reply_to(entity) }))
    }

    pub(crate) fn referenced(reference: wit::Reference) -> Self {
        Self(Rc::new(ResourceInner::Referenced { reference, reply: OnceCell::new() }))
    }

    pub(crate) fn entity(&self) -> Option<u32> {
        match &*self.0 {
            ResourceInner::Declared { entity, .. } => Some(*entity),
            ResourceInner::Referenced { .. } => None,
        }
    }

    pub(crate) fn to_node(&self) -> wit::Node {
        match &*self.0 {
            ResourceInner::Declared { entity, .. } => wit::Node::Entity(*entity),
            ResourceInner::Referenced { reference, .. } => wit::Node::Reference(reference.clone()),
        }
    }

    pub(crate) fn name(&self) -> &str {
        match &*self.0 {
            ResourceInner::Declared { name, .. } => name,
            ResourceInner::Referenced { reference, .. } => &reference.urn,
        }
    }

    pub(crate) fn outputs_key(&self) -> &'static str {
        if self.entity().is_some() { "outputs" } else { "state" }
    }

    #[track_caller]
    pub(crate) fn reply(&self) -> Output<Data> {
        match &*self.0 {
            ResourceInner::Declared { reply, .. } => reply.clone(),
            ResourceInner::Referenced { reference, reply } => match reply.get() {
                Some(reply) => reply.clone(),
                None => {
                    // The URN is passed as plain text. If the call depended on the resource, the engine would withhold
                    // what a preview knows of the resource.
                    let fetch = Invoke::new("pulumi:pulumi:getResource").input("urn", &reference.urn);
                    reply.get_or_init(|| fetch.submit()).clone()
                }
            },
        }
    }

    /// An output for the part of the engine's reply at `path`. `what` names that part in reports.
    #[track_caller]
    pub(crate) fn output_at_path<T: DeserializeOwned + 'static>(&self, path: &[&str], what: String) -> Output<T> {
        let resource = self.clone();
        let reply = self.reply();
        let activity = Activity::here(TaskKind::Relay);
        let path: Vec<String> = path.iter().map(|key| (*key).into()).collect();
        Output::from_task(activity, async move {
            let read = |reply: &Settled<Data>| match &reply.value {
                Ok(reply) => resource.read_part(reply, &path, &what, activity),
                Err(absence) => Settled::unmarked(Err(absence.clone())),
            };
            reply.with_settled(&what, activity.site, read).await
        })
    }

    fn read_part<T: DeserializeOwned>(
        &self,
        reply: &Data,
        path: &[String],
        what: &str,
        activity: Activity,
    ) -> Settled<T> {
        let mut marks = Marks::depending_on(self.entity());
        let found = path.iter().try_fold(reply, |data, key| data.entry(key, &mut marks));
        // `others` is the value of every output that the reply does not list.
        let others = reply.entry("others", &mut Marks::default());
        let unknown = || Settled::unmarked(Err(Absence::Unknown(None)));
        let subject = || format!("{what} of resource `{}`", self.name());
        let mut settled = match found {
            // A preview may lack outputs that are yet to be computed.
            Some(_) if path == ["outputs"] && matches!(others, Some(Data::Absent(_))) => unknown(),
            Some(Data::Null) if path == ["id"] => {
                let message = format!("resource `{}` is a component, and has no ID\nhelp: use its URN", self.name());
                Settled::failed(latch_misuse(message, activity.site))
            }
            Some(data) if is_undecrypted::<T>(reply, data) => {
                let message = format!(
                    "{} could not be decrypted, or is a secret that is empty\n\
                     help: give both stacks the same passphrase or key, or export the value in the clear",
                    subject()
                );
                Settled::failed(latch_misuse(message, activity.site))
            }
            Some(data) => data.decode_or_fail(&marks, subject, activity.site),
            None => others.unwrap_or(&Data::Null).decode(&marks).unwrap_or_else(|_| {
                // A provider that cannot preview an update leaves out the outputs that it would compute.
                if path.len() == 2 && host().current_deployment().preview {
                    return unknown();
                }
                let message = format!("there is no {}\nhelp: {}", subject(), help_for_missing(reply, path));
                Settled::failed(latch_misuse(message, activity.site))
            }),
        };
        if let (Err(Absence::Unknown(source @ None)), Some(entity)) = (&mut settled.value, self.entity()) {
            *source = Some(Rc::new(wit::UnknownSource { entity, property: path.last().cloned().unwrap_or_default() }));
        }
        settled.marked(&marks)
    }
}

impl AsRef<Resource> for Resource {
    fn as_ref(&self) -> &Resource {
        self
    }
}

impl Serialize for Resource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_data(Data::Resource(self.clone()), serializer)
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        (self.entity(), self.name()) == (other.entity(), other.name())
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Resource").field(&self.name()).finish()
    }
}

/// Lets a type that wraps a [`Resource`] in its field `0` be used wherever a `Resource` can.
macro_rules! wraps_resource {
    ($wrapper:ty) => {
        impl AsRef<$crate::Resource> for $wrapper {
            fn as_ref(&self) -> &$crate::Resource {
                &self.0
            }
        }

        impl serde::Serialize for $wrapper {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.0.serialize(serializer)
            }
        }
    };
}
use wraps_resource;

/// Whether reading `data` as a `T` needs a secret of another stack that the engine could not decrypt and has left out.
fn is_undecrypted<T: DeserializeOwned>(reply: &Data, data: &Data) -> bool {
    if reply.entry("undecrypted", &mut Marks::default()).is_none() || !data.summary().marks.secret {
        return false;
    }
    let mut readable = data.clone();
    readable.walk_mut(|part| {
        if matches!(part, Data::Marked(marks, _) if marks.secret) {
            *part = Data::invalid("it could not be decrypted");
        }
    });
    readable.decode::<T>(&Marks::default()).is_err()
}

/// The help for a missing output. It lists the outputs that do exist, unless their names are secret.
fn help_for_missing(reply: &Data, path: &[String]) -> String {
    const MOST_NAMED: usize = 20;
    let mut marks = Marks::default();
    let parent = path[..path.len() - 1].iter().try_fold(reply, |data, key| data.entry(key, &mut marks));
    match parent.map(|parent| parent.unmarked(&mut marks)) {
        Some(Data::Map(outputs)) if !marks.secret && (1..=MOST_NAMED).contains(&outputs.0.len()) => {
            let names = Vec::from_iter(outputs.0.keys().map(|name| format!("`{name}`"))).join(", ");
            format!("it has {names}; check the name, or ask for an `Option`")
        }
        _ => "check the name, or ask for an `Option`".into(),
    }
}
