//! Waits for the outputs in an input, and puts their values in their places.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Data;
use crate::Output;
use crate::boundary::wit::TaskKind;
use crate::error::misuse;
use crate::executor::{Activity, Exposure, Site};
use crate::output::{Absence, Failure, Marks, Settled, Waiting, Watched, check_listed};

impl<T: DeserializeOwned + 'static> Output<T> {
    /// Waits for every output in a list, a map or a struct, at any depth, and reads the whole as any type that it fits.
    ///
    /// ```no_run
    /// # use wardian::prelude::*;
    /// # let bucket = Output::new("logs");
    /// let policy = Output::<Value>::gather(object! { "Effect" => "Allow", "Resource" => [&bucket] });
    /// ```
    #[track_caller]
    pub fn gather(parts: impl Serialize) -> Self {
        Data::from_input(&parts).gathered("what is gathered".into())
    }
}

impl Data {
    /// This as one output, which a report calls `what`.
    #[track_caller]
    pub(super) fn gathered<T: DeserializeOwned + 'static>(mut self, what: String) -> Output<T> {
        let activity = Activity::here(TaskKind::Relay);
        Output::from_task(activity, async move {
            match Gathering::complete(activity.site, |pass| pass.whole(&mut self, String::new)).await {
                Ok(()) => self.decode_or_fail(&Marks::default(), || what, activity.site),
                Err(failure) => Settled::failed(failure),
            }
        })
    }
}

/// One pass over some inputs.
pub(crate) struct Gathering {
    site: Site,
    unsettled: Vec<(Rc<dyn Watched>, Rc<str>)>,
    failure: Option<Failure>,
}

impl Gathering {
    pub fn new(site: Site) -> Self {
        Self { site, unsettled: Vec::new(), failure: None }
    }

    /// Fills in the entries of a map, each under a label such as "input `key`". Anything else is labelled `noun`.
    pub fn entries(&mut self, data: &mut Data, noun: &str) {
        match data {
            Data::Map(map) => map.0.iter_mut().for_each(|(key, value)| self.whole(value, || format!("{noun} `{key}`"))),
            other => self.whole(other, || noun.into()),
        }
    }

    /// Fills in the outputs that have settled. Their values may hold further outputs.
    pub fn whole(&mut self, data: &mut Data, label: impl Fn() -> String) {
        let mut shared_label = None;
        // Each part, with whether it lies in a secret.
        let mut pending = vec![(data, false)];
        while let Some((data, is_secret)) = pending.pop() {
            match data {
                Data::List(items) => pending.extend(items.iter_mut().rev().map(|item| (item, is_secret))),
                Data::Map(map) | Data::ArchiveOf(map) => {
                    pending.extend(map.0.values_mut().rev().map(|value| (value, is_secret)));
                }
                Data::Marked(marks, inner) => pending.push((inner, is_secret || marks.secret)),
                Data::Absent(Absence::Failed(failure)) => drop(self.failure.get_or_insert_with(|| failure.clone())),
                Data::Invalid(problem) => {
                    let problem = problem.clone().withheld_if(is_secret || Exposure::current().has_secret);
                    let failure = misuse(format!("{} cannot be sent: {problem}", label()), self.site);
                    *data = Data::Absent(Absence::Failed(failure));
                    pending.push((data, is_secret));
                }
                Data::Pending(output) => {
                    let checked = check_listed(&**output, self.site);
                    match checked
                        .map_or_else(|failure| Some(Data::Absent(Absence::Failed(failure))), |()| output.to_data())
                    {
                        Some(value) => {
                            *data = value;
                            pending.push((data, is_secret));
                        }
                        None => {
                            let label: &Rc<str> = shared_label.get_or_insert_with(|| label().into());
                            self.unsettled.push((output.clone(), label.clone()));
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// The outcome, or else what to wait for before the next pass.
    ///
    /// A failure counts only once all has settled, so that the order of replies does not choose among several.
    pub fn finish(self) -> Result<Result<(), Failure>, Waiting> {
        if self.unsettled.is_empty() {
            Ok(self.failure.map_or(Ok(()), Err))
        } else {
            Err(Waiting::for_all(self.unsettled))
        }
    }

    /// Makes passes until every output has settled.
    pub async fn complete(site: Site, mut pass: impl FnMut(&mut Gathering)) -> Result<(), Failure> {
        loop {
            let mut gathering = Gathering::new(site);
            pass(&mut gathering);
            match gathering.finish() {
                Ok(outcome) => return outcome,
                Err(waiting) => waiting.await,
            }
        }
    }
}
