//! A place in the engine's reply. It is read from the reply itself, so it is unknown or secret only if that place is.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::object::read_tolerantly;
use super::places::Edge;
use super::{Places, Shape, Structured};
use crate::boundary::host;
use crate::boundary::wit::{TaskKind, UnknownSource};
use crate::data::Data;
use crate::error::misuse;
use crate::executor::{Activity, Site};
use crate::output::{Absence, Marks, Settled, Source};
use crate::{Output, Resource};

#[derive(Clone)]
pub struct Part {
    whole: Whole,
    path: Vec<Step>,
    /// Whether the schema requires the output that the path starts at. The first type that is asked for decides.
    is_required: Option<bool>,
    /// Whether the schema calls it secret. The engine cannot mark what a provider leaves out of a preview.
    is_secret: bool,
    /// The fields in it that the schema calls secret.
    secrets: Places,
}

#[derive(Clone)]
enum Whole {
    Outputs(Resource),
    Result(&'static str, Output<Data>),
}

#[derive(Clone)]
enum Step {
    Key(String),
    Index(usize),
    /// A function that returns no object returns a map of one entry, whose key is the provider's to choose.
    Only,
}

impl Part {
    pub fn of(resource: &Resource, output: &str) -> Self {
        Self::all_of(Whole::Outputs(resource.clone())).field(output)
    }

    pub(super) fn result(token: &'static str, reply: Output<Data>) -> Self {
        Self::all_of(Whole::Result(token, reply))
    }

    fn all_of(whole: Whole) -> Self {
        Self { whole, path: Vec::new(), is_required: None, is_secret: false, secrets: Places::default() }
    }

    pub fn secret(self) -> Self {
        Self { is_secret: true, ..self }
    }

    pub fn with_secrets(self, edges: &'static [Edge], states: &[u32]) -> Self {
        Self { secrets: Places::new(edges, states), ..self }
    }

    pub fn field(&self, key: &str) -> Self {
        self.then(Step::Key(key.into()))
    }

    pub fn only(&self) -> Self {
        self.then(Step::Only)
    }

    pub(super) fn item(&self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    fn then(&self, step: Step) -> Self {
        let secrets = match &step {
            Step::Key(key) => self.secrets.below(key),
            Step::Index(_) | Step::Only => self.secrets.clone(),
        };
        Self { whole: self.whole.clone(), path: self.path.iter().cloned().chain([step]).collect(), secrets, ..*self }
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
        let reply = match &self.whole {
            Whole::Outputs(resource) => resource.reply(),
            Whole::Result(_, reply) => reply.clone(),
        };
        let output = Output::unsettled(Source::Constant);
        let cell = output.watched();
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
            let data = data.unwrap_or(&Data::Null);
            data.walk(fetch_if_referenced);
            // Pulumi's strings may hold any bytes. Nothing can look at the value that stands in for those.
            let stand_in =
                |_| read_tolerantly(&without_bytes(data), &marks).inspect(|_| drop(verbatim.set(data.clone())));
            let value = read_tolerantly(data, &marks).or_else(stand_in);
            value.map_err(|mismatch| Absence::Failed(misuse(mismatch.about(&self.subject()), site)))
        });
        Settled { value, marks }
    }

    /// The data at this place, if there is any, with its marks and the reason why it cannot be read.
    fn find<'a>(&self, reply: &'a Data) -> (Option<&'a Data>, Settled<()>) {
        let mut marks = Marks::default();
        let (mut data, mut is_pending) = (Some(reply), false);
        if let Whole::Outputs(resource) = &self.whole {
            marks = Marks::depending_on(resource.entity());
            data = reply.entry(resource.outputs_key(), &mut marks);
            if data.and_then(|outputs| self.path.first()?.take(outputs, &mut Marks::default())).is_none() {
                // A provider that cannot preview an update leaves out what it would compute.
                is_pending = matches!(reply.entry("others", &mut Marks::default()), Some(Data::Absent(_)))
                    || (self.is_required == Some(true) && host().current_deployment().preview);
            }
        } else if matches!(reply.unmarked(&mut Marks::default()), Data::Map(map) if map.0.is_empty()) {
            // A provider whose own configuration is unknown answers every method with nothing.
            is_pending = host().current_deployment().preview;
        }
        let data = self.path.iter().fold(data, |data, step| step.take(data?, &mut marks));
        let secret_parts = match data {
            Some(data) if self.is_secret => vec![data],
            Some(data) => self.secrets.found_in(data),
            None => Vec::new(),
        };
        if !marks.secret {
            secret_parts.iter().for_each(|part| conceal(part));
        }
        marks.secret |= self.is_secret || !secret_parts.is_empty();
        let mut outline = match data {
            Some(data) => data.outline(),
            None => Settled::unmarked(if is_pending { Err(Absence::Unknown(None)) } else { Ok(()) }),
        };
        if let (Err(Absence::Unknown(source @ None)), Some(entity)) = (&mut outline.value, self.entity()) {
            *source = Some(Rc::new(UnknownSource { entity, property: self.place() }));
        }
        (data, outline.marked(&marks))
    }

    fn entity(&self) -> Option<u32> {
        match &self.whole {
            Whole::Outputs(resource) => resource.entity(),
            Whole::Result(_, reply) => match reply.watched().header().source.get() {
                Source::Entity(entity) => Some(entity),
                _ => None,
            },
        }
    }

    /// The path, as in `spec.ports[0]`.
    fn place(&self) -> String {
        let steps = self.path.iter().map(|step| match step {
            Step::Key(key) => format!(".{key}"),
            Step::Index(index) => format!("[{index}]"),
            Step::Only => String::new(),
        });
        steps.collect::<String>().trim_start_matches('.').into()
    }

    fn label(&self) -> String {
        match self.whole {
            Whole::Outputs(_) => format!("output `{}`", self.place()),
            Whole::Result(..) => String::new(),
        }
    }

    fn subject(&self) -> String {
        match (&self.whole, self.place()) {
            (Whole::Outputs(resource), place) => format!("output `{place}` of resource `{}`", resource.name()),
            (Whole::Result(token, _), place) if place.is_empty() => format!("the result of `{token}`"),
            (Whole::Result(token, _), place) => format!("`{place}` in the result of `{token}`"),
        }
    }
}

/// Tells the host of a value that only the schema calls secret.
fn conceal(data: &Data) {
    let mut marks = Marks::default();
    let bare = data.unmarked(&mut marks);
    if !marks.secret {
        host().conceal(bare.clone().into_nodes());
    }
}

/// Other languages' SDKs fetch a resource's state as soon as they meet a reference to it. That puts the built-in
/// provider in the stack, so doing the same keeps a stack unchanged when it moves between languages.
fn fetch_if_referenced(data: &Data) {
    if let Data::Resource(resource) = data {
        resource.reply();
    }
}

/// A copy with an empty string for each byte string.
fn without_bytes(data: &Data) -> Data {
    let mut copy = data.clone();
    copy.change_each(|data| {
        if matches!(data, Data::Bytes(_)) {
            *data = Data::Text(String::new());
        }
    });
    copy
}

impl Step {
    /// Every part of an unknown is unknown.
    fn take<'a>(&self, data: &'a Data, marks: &mut Marks) -> Option<&'a Data> {
        match (self, data.unmarked(marks)) {
            (_, absent @ Data::Absent(_)) => Some(absent),
            (Step::Key(key), Data::Map(map)) => map.0.get(key),
            (Step::Only, Data::Map(map)) => map.0.values().next(),
            (Step::Index(index), Data::List(items)) => items.get(*index),
            _ => None,
        }
    }
}
