//! A guest that makes any call with any arguments, and keeps its own record of what it has done.

use std::collections::BTreeSet;

use arbitrary::{Result, Unstructured};
use wardian_grants::{Denial, Grant};
use wardian_run::contract::*;
use wardian_run::{Run, Stream, Violation};

use super::{SECRET, WORDS};
use crate::values::{some, text, tree};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "parent", "provider", "providers", "dependsOn", "transforms", "hooks", "beforeCreate", "package", "id", "aliases",
    "deletedWith", "replaceWith", "protect", "import", "ignoreChanges", "customTimeouts", "create", "version", "name",
    "replacementTrigger", "stateMigrations", "envVarMappings", "ignoreErrors", "parameterization", "pluginChecksums",
    "__self__", "__internal", "inputs", "options", "retry", "resources", "successors", "url", "method", "program",
];

const TYPES: &[&str] = &["a:b:C", "pulumi:providers:a", "pulumi:pulumi:StackReference", "http", "command", ""];

#[derive(Default)]
pub struct Guest {
    pub drafts: Vec<EntityId>,
    pub calls: Vec<CallId>,
    pub resources: usize,
    /// The failures that it knows of, and has done nothing to clear.
    pub failures: BTreeSet<FailureId>,
    cleared: BTreeSet<FailureId>,
    entities: u32,
}

impl Guest {
    pub fn receive(&mut self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::Call { id, .. } => self.calls.push(id),
                Event::Reply { outcome: Err((failure, _)), .. } if !self.cleared.contains(&failure) => {
                    self.failures.insert(failure);
                }
                Event::Reply { .. } => {}
            }
        }
    }

    pub fn import(&mut self, run: &mut Run, input: &mut Unstructured) -> Result<Result<(), Violation>> {
        use CallbackKind::*;
        let declared = match input.int_in_range(0..=19)? {
            0..=2 => {
                let kinds = [ResourceKind::Custom, ResourceKind::Component, ResourceKind::Remote, ResourceKind::Read];
                let (kind, token) = (*input.choose(&kinds)?, text(input, TYPES)?);
                let declared = run.declare_resource(kind, token, text(input, WORDS)?, self.origin(input)?);
                self.resources += usize::from(declared.is_ok());
                declared
            }
            3 => {
                let kind =
                    *input.choose(&[QueryKind::Invoke, QueryKind::Method, QueryKind::Exists, QueryKind::Host])?;
                run.declare_query(kind, text(input, TYPES)?, self.origin(input)?)
            }
            4 => {
                let kinds = [Transform, StackTransform, InvokeTransform, Hook, ErrorHook, StateMigration];
                run.declare_callback(*input.choose(&kinds)?, text(input, WORDS)?, self.origin(input)?)
            }
            5 => run.declare_export(text(input, WORDS)?, self.origin(input)?),
            6 => run.declare_package(text(input, WORDS)?, self.origin(input)?),
            7..=12 => return self.finish_draft(run, input),
            _ => return self.other_import(run, input),
        };
        Ok(declared.map(|draft| {
            self.drafts.push(draft);
            self.entities = draft.0 + 1;
        }))
    }

    /// The component model sees to it that a guest hands over only the drafts that it holds.
    fn finish_draft(&mut self, run: &mut Run, input: &mut Unstructured) -> Result<Result<(), Violation>> {
        let Ok(index) = input.choose_index(self.drafts.len()) else { return Ok(Ok(())) };
        let draft = self.drafts.remove(index);
        Ok(match input.int_in_range(0..=9)? {
            8 => run.withdraw(draft, self.gap(input)?),
            9 => run.drop_draft(draft),
            _ => run.submit(draft, self.value(input)?, self.value(input)?),
        })
    }

    fn other_import(&mut self, run: &mut Run, input: &mut Unstructured) -> Result<Result<(), Violation>> {
        match input.int_in_range(0..=14)? {
            0 | 1 => return Ok(run.seal(self.entity(input)?, maybe(input, failure)?)),
            2 | 3 => {
                let (call, failed) = (self.calls.pop().unwrap_or(CallId(0)), maybe(input, failure)?);
                // A hook may be one whose errors are ignored.
                failed.into_iter().for_each(|failure| self.clear(failure));
                return Ok(run.answer(call, failed.map_or(Ok(self.value(input)?), Err)));
            }
            4 => {
                let failure = failure(input)?;
                return Ok(run.recover(failure).map(|()| self.clear(failure)));
            }
            5 => return Ok(run.start_timer(input.arbitrary()?, self.origin(input)?).map(drop)),
            6 => return Ok(run.skipped(activity(input)?, self.gap(input)?)),
            7 => return Ok(run.log(Severity::Info, &text(input, WORDS)?, Some(self.entity(input)?))),
            8 => run.cancel_timer(self.entity(input)?),
            9 => drop(self.failures.insert(run.fail(text(input, WORDS)?, site(input)?, activity(input)?))),
            10 => run.crashing(text(input, WORDS)?, site(input)?, maybe(input, activity)?),
            11 => return Ok(run.tasks_peaked(input.arbitrary::<u8>()?.into(), site(input)?)),
            12 => return Ok(run.variable(&text(input, WORDS)?, site(input)?).map(drop)),
            13 => run.denied(Denial::new(Grant::Read, text(input, WORDS)?), Vec::new()),
            _ => {
                run.conceal(&self.value(input)?);
                let (head, tail) = SECRET.split_at(input.choose_index(SECRET.len())?);
                for piece in [head, tail, &text(input, &["\n"])?] {
                    run.guest_wrote(Stream::Stdout, piece.as_bytes());
                }
            }
        }
        Ok(Ok(()))
    }

    fn clear(&mut self, failure: FailureId) {
        self.failures.remove(&failure);
        self.cleared.insert(failure);
    }

    pub fn entity(&self, input: &mut Unstructured) -> Result<EntityId> {
        input.int_in_range(0..=self.entities + 1).map(EntityId)
    }

    fn origin(&self, input: &mut Unstructured) -> Result<Origin> {
        let owner = maybe(input, |input| self.entity(input))?.unwrap_or(EntityId(0));
        let call = maybe(input, |_| Ok(self.calls.last().copied().unwrap_or(CallId(0))))?;
        Ok(Origin { site: site(input)?, owner, call })
    }

    fn gap(&self, input: &mut Unstructured) -> Result<Gap> {
        let source = maybe(input, |input| Ok(UnknownSource { entity: self.entity(input)?, property: "a".into() }))?;
        Ok(maybe(input, failure)?.map_or(Gap::Unknown(source), Gap::Failure))
    }

    /// Mostly a map of the keys that mean something.
    fn value(&self, input: &mut Unstructured) -> Result<Vec<Node>> {
        let keys = some(input, 2, |input| text(input, KEYS))?;
        let mut nodes = vec![Node::Map(keys.clone())];
        for _ in keys {
            nodes.extend(match input.int_in_range(0..=4)? {
                4 => vec![Node::Text(text(input, WORDS)?)],
                0 => vec![Node::Entity(self.entity(input)?)],
                1 => vec![Node::List(1), Node::Entity(self.entity(input)?)],
                2 => tree(input, WORDS, self.entities + 1)?,
                _ => tree(input, KEYS, self.entities + 1)?,
            });
        }
        match input.arbitrary::<u8>()? {
            253 => nodes = tree(input, WORDS, self.entities + 1)?,
            254 => drop(nodes.pop()),
            255 => nodes.push(Node::List(u32::MAX)),
            _ => {}
        }
        Ok(nodes)
    }

    pub fn snapshot(&self, input: &mut Unstructured) -> Result<Snapshot> {
        let number = |input: &mut Unstructured| input.int_in_range(0..=5);
        let wait = |input: &mut Unstructured| {
            let (id, entity) = (number(input)?, self.entity(input)?);
            let target =
                *input.choose(&[WaitTarget::Task(id), WaitTarget::Deferred(id), WaitTarget::Entity(entity)])?;
            Ok(Wait { target, label: text(input, WORDS)?, site: maybe(input, site)? })
        };
        let task = |input: &mut Unstructured| {
            let submits = maybe(input, |input| self.entity(input))?;
            Ok(Task { id: number(input)?, activity: activity(input)?, submits, waits: some(input, 2, wait)? })
        };
        let deferred = |input: &mut Unstructured| {
            let setters = [Setter::Held(maybe(input, number)?), Setter::Dropped, Setter::DroppedAfterGap];
            Ok(Deferred { id: number(input)?, site: site(input)?, setter: *input.choose(&setters)? })
        };
        Ok(Snapshot { tasks: some(input, 5, task)?, deferreds: some(input, 3, deferred)? })
    }
}

fn maybe<T>(input: &mut Unstructured, one: impl FnOnce(&mut Unstructured) -> Result<T>) -> Result<Option<T>> {
    (input.int_in_range(0..=3)? == 3).then(|| one(input)).transpose()
}

fn failure(input: &mut Unstructured) -> Result<FailureId> {
    input.int_in_range(0..=3).map(FailureId)
}

fn site(input: &mut Unstructured) -> Result<Site> {
    let (numbers, choice) = ([0, 1, 2, 3, 4, 5, 40, u32::MAX], input.arbitrary::<u8>()? as usize);
    let file = ["src/lib.rs", "src/lib.rs", "/rustc/lib.rs", ""][choice >> 6].into();
    Ok(Site { file, line: numbers[choice & 7], column: numbers[choice >> 3 & 7] })
}

fn activity(input: &mut Unstructured) -> Result<Activity> {
    use TaskKind::*;
    Ok(Activity { kind: *input.choose(&[Main, Spawned, Map, Then, Relay, Callback])?, site: site(input)? })
}
