//! A part of the engine's reply, identified by its path. The part is read directly from the reply, so other parts of
//! the reply cannot make it unknown or secret.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::object::read_tolerantly;
use super::paths::Edge;
use super::{SchemaPaths, Shape, Structured};
use crate::boundary::host;
use crate::boundary::wit::{TaskKind, UnknownSource};
use crate::data::Data;
use crate::error::latch_misuse;
use crate::executor::{Activity, Site};
use crate::output::{Absence, Marks, OutputSource, Settled};
use crate::{Output, Resource};

#[derive(Clone)]
pub struct Part {
    root: PartRoot,
    path: Vec<PartSegment>,
    /// How many of the path's segments lead to the last item that was looked up in a list or a map, if there is one.
    item_depth: Option<usize>,
    /// Whether the schema requires the output that the path starts at. This is inferred from the first type that the
    /// part is read as: the output is required unless that type accepts null.
    is_required: Option<bool>,
    /// Whether the schema marks this part as secret. The engine cannot mark a value that a provider leaves out of a
    /// preview.
    is_secret: bool,
    /// The fields inside this part that the schema marks as secret.
    secrets: SchemaPaths,
}

/// The reply that a part's path starts from.
#[derive(Clone)]
enum PartRoot {
    Outputs(Resource),
    /// The token of a function or a method, and the reply to its call.
    Result(&'static str, Output<Data>),
}

#[derive(Clone)]
enum PartSegment {
    Key(String),
    Index(usize),
    /// The only entry of a map. A function whose result is not an object returns a map with one entry, whose key the
    /// provider chooses.
    Only,
}

impl Part {
    pub fn of(resource: &Resource, output: &str) -> Self {
        Self::at_root(PartRoot::Outputs(resource.clone())).field(output)
    }

    pub(super) fn result(token: &'static str, reply: Output<Data>) -> Self {
        Self::at_root(PartRoot::Result(token, reply))
    }

    fn at_root(root: PartRoot) -> Self {
        Self {
            root,
            path: Vec::new(),
            item_depth: None,
            is_required: None,
            is_secret: false,
            secrets: SchemaPaths::default(),
        }
    }

    pub fn secret(self) -> Self {
        Self { is_secret: true, ..self }
    }

    pub fn with_secrets(self, edges: &'static [Edge], states: &[u32]) -> Self {
        Self { secrets: SchemaPaths::new(edges, states), ..self }
    }

    pub fn field(&self, key: &str) -> Self {
        self.child(PartSegment::Key(key.into()))
    }

    pub fn only(&self) -> Self {
        self.child(PartSegment::Only)
    }

    pub(super) fn item(&self, index: usize) -> Self {
        Self { item_depth: Some(self.path.len() + 1), ..self.child(PartSegment::Index(index)) }
    }

    pub(super) fn entry(&self, key: &str) -> Self {
        Self { item_depth: Some(self.path.len() + 1), ..self.field(key) }
    }

    fn child(&self, segment: PartSegment) -> Self {
        let secrets = match &segment {
            PartSegment::Key(key) => self.secrets.below(key),
            PartSegment::Index(_) | PartSegment::Only => self.secrets.clone(),
        };
        let path = self.path.iter().cloned().chain([segment]).collect();
        Self { root: self.root.clone(), path, secrets, ..*self }
    }

    #[track_caller]
    pub fn structured<T: Shape>(self) -> Structured<T> {
        Structured::new(self.read_as::<T>())
    }

    fn read_as<T: DeserializeOwned>(mut self) -> Self {
        self.is_required.get_or_insert_with(|| T::deserialize(&Data::Null).is_err());
        self
    }

    #[track_caller]
    pub fn output<T: DeserializeOwned + 'static>(self) -> Output<T> {
        self.read_as::<T>().output_at(Site::caller())
    }

    #[track_caller]
    pub(super) fn output_at<T: DeserializeOwned + 'static>(self, site: Site) -> Output<T> {
        let reply = match &self.root {
            PartRoot::Outputs(resource) => resource.reply(),
            PartRoot::Result(_, reply) => reply.clone(),
        };
        let output = Output::unsettled(OutputSource::Constant);
        let cell = output.to_any();
        output.settle_by(Activity { kind: TaskKind::Relay, site }, async move {
            let read = |reply: &Settled<Data>| match &reply.value {
                Ok(data) => self.read(data, &cell.header().verbatim, site).marked(&reply.marks),
                Err(absence) => Settled { value: Err(absence.clone()), marks: reply.marks.clone() },
            };
            reply.with_settled(&self.label(), site, read).await
        });
        output
    }

    fn read<T: DeserializeOwned>(&self, reply: &Data, verbatim: &OnceCell<Data>, site: Site) -> Settled<T> {
        let (data, Settled { value, marks }) = self.find(reply);
        let value = value.and_then(|()| {
            if data.is_none() && T::deserialize(&Data::Null).is_err() {
                self.require_item(reply, site)?;
            }
            let data = data.unwrap_or(&Data::Null);
            data.walk(fetch_if_referenced);
            let mut value = read_tolerantly(data, &marks);
            if value.is_err() {
                // Pulumi's strings may hold any bytes. Such a value is read with empty strings as placeholders, which
                // the program never sees: once `verbatim` is set, the output can be passed on but not read.
                value = read_tolerantly(&without_bytes(data), &marks);
                if value.is_ok() {
                    _ = verbatim.set(data.clone());
                }
            }
            value.map_err(|mismatch| Absence::Failed(latch_misuse(mismatch.describe(&self.subject()), site)))
        });
        Settled { value, marks }
    }

    /// Fails if this part is a field of an item that its list or its map does not have.
    fn require_item(&self, reply: &Data, site: Site) -> Result<(), Absence> {
        let Some(depth) = self.item_depth else { return Ok(()) };
        let item = Self { path: self.path[..depth].to_vec(), ..Self::at_root(self.root.clone()) };
        if item.find(reply).0.is_some() {
            return Ok(());
        }
        // The update may add the item.
        if matches!(self.root, PartRoot::Outputs(_)) && host().current_deployment().preview {
            return Err(Absence::Unknown(None));
        }
        Err(Absence::Failed(latch_misuse(format!("{} does not exist", item.subject()), site)))
    }

    /// The data at this path, if there is any, with its marks and, if it cannot be read, the reason.
    fn find<'a>(&self, reply: &'a Data) -> (Option<&'a Data>, Settled<()>) {
        let mut marks = Marks::default();
        let mut data = Some(reply);
        let mut is_pending = false;
        if let PartRoot::Outputs(resource) = &self.root {
            marks = Marks::depending_on(resource.entity());
            data = reply.entry(resource.outputs_key(), &mut marks);
            let top_level_output = data.and_then(|outputs| self.path.first()?.select(outputs, &mut Marks::default()));
            if top_level_output.is_none() {
                // A provider that cannot preview an update leaves out the outputs that it would compute.
                is_pending = matches!(reply.entry("others", &mut Marks::default()), Some(Data::Absent(_)))
                    || (self.is_required == Some(true) && host().current_deployment().preview);
            }
        } else if matches!(reply.unmarked(&mut Marks::default()), Data::Map(map) if map.0.is_empty()) {
            // A provider whose own configuration is unknown answers every method with an empty map.
            is_pending = host().current_deployment().preview;
        }
        let data = self.path.iter().fold(data, |data, segment| segment.select(data?, &mut marks));
        let secret_parts = match data {
            Some(data) if self.is_secret => vec![data],
            Some(data) => self.secrets.found_in(data),
            None => Vec::new(),
        };
        if !marks.secret {
            for part in &secret_parts {
                conceal(part);
            }
        }
        marks.secret |= self.is_secret || !secret_parts.is_empty();
        let mut summary = match data {
            Some(data) => data.summary(),
            None if is_pending => Settled::unmarked(Err(Absence::Unknown(None))),
            None => Settled::unmarked(Ok(())),
        };
        if let (Err(Absence::Unknown(source @ None)), Some(entity)) = (&mut summary.value, self.entity()) {
            *source = Some(Rc::new(UnknownSource { entity, property: self.path_text() }));
        }
        (data, summary.marked(&marks))
    }

    fn entity(&self) -> Option<u32> {
        match &self.root {
            PartRoot::Outputs(resource) => resource.entity(),
            PartRoot::Result(_, reply) => match reply.to_any().header().source.get() {
                OutputSource::Entity(entity) => Some(entity),
                _ => None,
            },
        }
    }

    /// The path, as in `spec.ports[0]`.
    fn path_text(&self) -> String {
        let segments = self.path.iter().map(|segment| match segment {
            PartSegment::Key(key) => format!(".{key}"),
            PartSegment::Index(index) => format!("[{index}]"),
            PartSegment::Only => String::new(),
        });
        segments.collect::<String>().trim_start_matches('.').into()
    }

    fn label(&self) -> String {
        match self.root {
            PartRoot::Outputs(_) => format!("output `{}`", self.path_text()),
            PartRoot::Result(..) => String::new(),
        }
    }

    fn subject(&self) -> String {
        let path = self.path_text();
        match &self.root {
            PartRoot::Outputs(resource) => format!("output `{path}` of resource `{}`", resource.name()),
            PartRoot::Result(token, _) if path.is_empty() => format!("the result of `{token}`"),
            PartRoot::Result(token, _) => format!("`{path}` in the result of `{token}`"),
        }
    }
}

/// Tells the host about a value that the schema marks as secret, unless the engine has marked it already.
fn conceal(data: &Data) {
    let mut marks = Marks::default();
    let bare = data.unmarked(&mut marks);
    if !marks.secret {
        host().conceal(bare.clone().into_nodes());
    }
}

/// Other languages' SDKs fetch a resource's state as soon as they see a reference to it, which adds the built-in
/// provider to the stack. Doing the same keeps a stack unchanged when its program moves between languages.
fn fetch_if_referenced(data: &Data) {
    if let Data::Resource(resource) = data {
        resource.reply();
    }
}

/// Copies the data, and replaces each byte string with an empty string.
fn without_bytes(data: &Data) -> Data {
    let mut copy = data.clone();
    copy.walk_mut(|data| {
        if matches!(data, Data::Bytes(_)) {
            *data = Data::Text(String::new());
        }
    });
    copy
}

impl PartSegment {
    /// The child of `data` that this segment names. Every part of an unknown is unknown.
    fn select<'a>(&self, data: &'a Data, marks: &mut Marks) -> Option<&'a Data> {
        match (self, data.unmarked(marks)) {
            (_, absent @ Data::Absent(_)) => Some(absent),
            (PartSegment::Key(key), Data::Map(map)) => map.0.get(key),
            (PartSegment::Only, Data::Map(map)) => map.0.values().next(),
            (PartSegment::Index(index), Data::List(items)) => items.get(*index),
            _ => None,
        }
    }
}
