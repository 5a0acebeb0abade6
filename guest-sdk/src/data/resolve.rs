//! Waits for the outputs in an input, and replaces each output with its value.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Data;
use crate::Output;
use crate::boundary::wit::TaskKind;
use crate::error::latch_misuse;
use crate::executor::{Activity, Exposure, Site};
use crate::output::{Absence, AnyOutput, Failure, Marks, Settled, WaitFuture, check_in_needs};

impl<T: DeserializeOwned + 'static> Output<T> {
    /// Waits for every output in a list, a map or a struct, at any depth, and then deserializes the whole into a `T`.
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
    /// Turns this data, which may hold outputs, into one output. `what` names the data in reports.
    #[track_caller]
    pub(super) fn gathered<T: DeserializeOwned + 'static>(mut self, what: String) -> Output<T> {
        let activity = Activity::here(TaskKind::Relay);
        Output::from_task(activity, async move {
            let pass = |resolver: &mut InputResolver| resolver.resolve_value(&mut self, String::new);
            match InputResolver::resolve_all(activity.site, pass).await {
                Ok(()) => self.decode_or_fail(&Marks::default(), || what, activity.site),
                Err(failure) => Settled::failed(failure),
            }
        })
    }
}

/// One pass over some inputs. It replaces the outputs that have settled, and collects the outputs that have not.
pub(crate) struct InputResolver {
    site: Site,
    unsettled: Vec<(Rc<dyn AnyOutput>, Rc<str>)>,
    failure: Option<Failure>,
}

impl InputResolver {
    pub fn new(site: Site) -> Self {
        Self { site, unsettled: Vec::new(), failure: None }
    }

    /// Resolves each entry of a map, under a label such as "input `key`". Data that is not a map is labelled `noun`.
    pub fn resolve_entries(&mut self, data: &mut Data, noun: &str) {
        match data {
            Data::Map(map) => {
                for (key, value) in &mut map.0 {
                    self.resolve_value(value, || format!("{noun} `{key}`"));
                }
            }
            other => self.resolve_value(other, || noun.into()),
        }
    }

    /// Replaces each settled output in `data` with its value, and then resolves any outputs in that value.
    pub fn resolve_value(&mut self, data: &mut Data, label: impl Fn() -> String) {
        let mut shared_label = None;
        // Each part that is still to be visited, and whether it is inside a secret.
        let mut pending = vec![(data, false)];
        while let Some((data, is_secret)) = pending.pop() {
            match data {
                Data::List(items) => pending.extend(items.iter_mut().rev().map(|item| (item, is_secret))),
                Data::Map(map) | Data::ArchiveOf(map) => {
                    pending.extend(map.0.values_mut().rev().map(|value| (value, is_secret)));
                }
                Data::Marked(marks, inner) => pending.push((inner, is_secret || marks.secret)),
                Data::Absent(Absence::Failed(failure)) => {
                    self.failure.get_or_insert_with(|| failure.clone());
                }
                Data::Invalid(problem) => {
                    let problem = problem.clone().redacted_if(is_secret || Exposure::current().has_secret);
                    let failure = latch_misuse(format!("{} cannot be sent: {problem}", label()), self.site);
                    *data = Data::Absent(Absence::Failed(failure));
                    pending.push((data, is_secret));
                }
                Data::Pending(output) => {
                    let settled_value = match check_in_needs(&**output, self.site) {
                        Ok(()) => output.to_data(),
                        Err(failure) => Some(Data::Absent(Absence::Failed(failure))),
                    };
                    match settled_value {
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

    /// Returns the outcome if every output has settled, and otherwise the future to await before the next pass.
    ///
    /// A failure counts only once every output has settled, so that the order of replies does not decide which of
    /// several failures is returned.
    pub fn finish(self) -> Result<Result<(), Failure>, WaitFuture> {
        if self.unsettled.is_empty() {
            Ok(self.failure.map_or(Ok(()), Err))
        } else {
            Err(WaitFuture::for_all(self.unsettled))
        }
    }

    /// Makes passes until every output has settled.
    pub async fn resolve_all(site: Site, mut pass: impl FnMut(&mut InputResolver)) -> Result<(), Failure> {
        loop {
            let mut resolver = InputResolver::new(site);
            pass(&mut resolver);
            match resolver.finish() {
                Ok(outcome) => return outcome,
                Err(waiting) => waiting.await,
            }
        }
    }
}
