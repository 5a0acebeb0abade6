//! Calls to a provider's functions and methods.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Draft, InputLabels, InvokeOptions};
use crate::Output;
use crate::boundary::Host;
use crate::boundary::wit::{self, QueryKind, TaskKind};
use crate::data::{Data, Properties};
use crate::executor::{Activity, Site};
use crate::output::{Absence, Marks, Settled};

/// A builder for a call to one of a provider's functions, or to a resource's method.
///
/// A function call waits for the resources that its arguments depend on. Its result is unknown while any of those
/// resources has not been created. The provider decides which parts of the result are secret.
///
/// ```no_run
/// # use wardian::prelude::*;
/// let zone = Invoke::new("aws:route53/getZone:getZone").input("name", "example.com").call::<Value>();
/// let id = zone.try_map(|zone| zone.at("zoneId")?.to::<String>());
/// ```
#[must_use = "finish it with `.call()`: a call that is declared and dropped fails the run"]
pub struct Invoke {
    draft: Draft,
    token: String,
    pub(crate) inputs: Properties,
    options: InvokeOptions,
}

impl Invoke {
    /// Declares a call to a function, such as `aws:index/getRegion:getRegion`.
    #[track_caller]
    pub fn new(token: &str) -> Self {
        Self::declare(QueryKind::Invoke, token)
    }

    #[track_caller]
    pub(crate) fn declare(kind: QueryKind, token: &str) -> Self {
        let declare = |host: &dyn Host, origin| host.declare_query(kind, token, origin);
        let mut draft = match kind {
            // A provider may declare resources while it serves a method.
            QueryKind::Method => Draft::new(Site::caller(), declare),
            _ => Draft::skippable(Site::caller(), declare),
        };
        draft.is_query = true;
        Self { draft, token: token.into(), inputs: Properties::new(), options: InvokeOptions::default() }
    }

    /// Sets one argument to a plain value, an output, or anything that holds outputs.
    pub fn input(mut self, name: impl Into<String>, value: impl Serialize) -> Self {
        self.inputs.set(name, value);
        self
    }

    /// Sets an argument for each field of a struct, or for each entry of a map.
    pub fn inputs(mut self, inputs: impl Serialize) -> Self {
        self.inputs.extend(inputs);
        self
    }

    /// Sets options, as in `.options(|o| o.provider(&europe))`.
    pub fn options(mut self, set: impl FnOnce(&mut InvokeOptions) -> &mut InvokeOptions) -> Self {
        set(&mut self.options);
        self
    }

    /// Makes the call, and deserializes its result into a `T`.
    pub fn call<T: DeserializeOwned + 'static>(self) -> Output<T> {
        self.call_for(None)
    }

    /// Makes the call, and reads the whole result, or only its entry under `key`.
    pub(crate) fn call_for<T: DeserializeOwned + 'static>(mut self, key: Option<&'static str>) -> Output<T> {
        let entity = self.draft.id;
        let site = self.draft.site;
        let token = std::mem::take(&mut self.token);
        self.submit().derive(Activity { kind: TaskKind::Relay, site }, move |reply| {
            let mut result = match &reply.value {
                Ok(data) => {
                    let mut marks = Marks::default();
                    let part = key.and_then(|key| data.entry(key, &mut marks));
                    part.unwrap_or(data).decode_or_fail(&marks, || format!("the result of `{token}`"), site)
                }
                Err(absence) => Settled::unmarked(Err(absence.clone())),
            };
            if let Err(Absence::Unknown(source)) = &mut result.value {
                *source = Some(Rc::new(wit::UnknownSource { entity, property: String::new() }));
            }
            result
        })
    }

    pub(crate) fn submit(self) -> Output<Data> {
        let reply = Output::reply_to(self.draft.id);
        self.draft.submit(Data::Map(self.inputs), self.options.0, InputLabels::ByKey);
        reply
    }
}
