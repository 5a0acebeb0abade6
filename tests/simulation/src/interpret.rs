//! Carries out a plan with the SDK, as the same program written by hand would.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Duration;

use wardian::prelude::*;
use wardian::{Hook, InvokeTransform, Options, Setter, Transform};
use wardian_proto::UNKNOWN_MARKERS;

use crate::generate::CONSTANT;
use crate::plan::{Id, Kind, Links, SECRET, Step};
use crate::plant::plant;

pub const RECOVERED: &str = "test:index:reject";

struct Env {
    stack: Stack,
    broken: bool,
    values: BTreeMap<Id, Output<String>>,
    resources: BTreeMap<Id, Resource>,
    setters: BTreeMap<Id, Setter<String>>,
}

pub async fn interpret(stack: Stack, steps: Vec<Step>, broken: bool) -> Result<()> {
    let values = BTreeMap::from([(CONSTANT, Output::from("constant"))]);
    let mut env = Env { stack, broken, values, resources: BTreeMap::new(), setters: BTreeMap::new() };
    for step in &steps {
        match step {
            Step::Await { from } => drop(seen((&env.values[from]).await.known()?.into_value())),
            step => env.step(step)?,
        }
    }
    Ok(())
}

/// Every value that reaches the user's code passes through here.
fn seen(text: String) -> String {
    assert!(!UNKNOWN_MARKERS.iter().any(|marker| text.contains(marker)), "an unknown was given as a value");
    // Joins would otherwise double it at every step. What comes of a secret is also like no plain text.
    format!("{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(text))
}

fn lookup(value: &Output<String>) -> Output<String> {
    let result = Invoke::new("test:index:lookup").input("value", value).call::<BTreeMap<String, Value>>();
    result.map(|result| seen(format!("{:?}{:?}", result.get("value"), result.get("transformed"))))
}

impl Env {
    fn block(&mut self, steps: &[Step]) -> Result<()> {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &Step) -> Result<()> {
        let (id, value) = match step {
            Step::Map { id, from } => (id, self.values[from].map(seen)),
            Step::Join { id, from: [a, b] } => (id, interpolate!("{}+{}", self.values[a], self.values[b]).map(seen)),
            Step::Secret { id, from } => {
                let tag = format!("{SECRET}-{id}");
                let secret = self.values[from].map(move |text| format!("{tag}-{}", seen(text))).to_secret();
                secret.map(|text| log::info(format!("it is {text}")));
                (id, secret)
            }
            Step::Unmark { id, from } => {
                let name = format!("r{id}");
                let declare = move |text| {
                    let resource = Resource::custom("test:index:Echo", name).input("value", format!("<{text}>"));
                    Ok(resource.create().output("value"))
                };
                (id, self.values[from].then(declare).flatten())
            }
            Step::Method { id, of, from } => {
                let call =
                    self.resources[of].method("test:index:Remote/shout").input("text", self.values[from].map(seen));
                (id, call.call::<BTreeMap<String, String>>().map(|result| seen(result["result"].clone())))
            }
            Step::Invoke { id, from } => (id, lookup(&self.values[from])),
            Step::Recover { id } => (id, Invoke::new(RECOVERED).call().recover(|_| Ok("spare".into()))),
            Step::Spawn { id, from } => {
                let value = self.values[from].clone();
                let task = async move {
                    wardian::sleep(Duration::from_secs(1)).await;
                    Ok(seen(value.await.known()?.into_value()))
                };
                (id, wardian::spawn(task))
            }
            Step::Then { id, from, body, result } => {
                let (mut inner, body, result) = (self.fork(body), body.clone(), *result);
                let run = move |text| {
                    let text = seen(text);
                    inner.block(&body)?;
                    // Were a secret result like a plain text, timing would decide whether that text is made secret too.
                    Ok(inner.values[&result].map(move |result| seen(text + &result)))
                };
                (id, self.values[from].then(run).flatten())
            }
            Step::Defer { id } => {
                let (value, setter) = Output::deferred();
                self.setters.insert(*id, setter);
                (id, value)
            }
            Step::Plant { id, fault, from } => (id, plant(*fault, &self.values[from], self.broken)?),
            _ => return self.effect(step),
        };
        self.values.insert(*id, value);
        Ok(())
    }

    fn effect(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Resource { id, kind, links } => self.resource(*id, *kind, links),
            Step::Component { id, links, body, export } => {
                let component = Component::new("sim:index:Comp", format!("r{id}")).input("inputs", self.inputs(links));
                component.options(|o| self.options(o, *id, links)).create(|component| {
                    self.resources.insert(*id, component.as_ref().clone());
                    self.block(body)?;
                    export.iter().for_each(|value| component.export("value", &self.values[value]));
                    Ok(())
                })?;
            }
            Step::Set { deferred, to } => self.setters.remove(deferred).unwrap().set(&self.values[to]),
            Step::Export { id, from } => self.stack.export(format!("e{id}"), &self.values[from]),
            Step::StackTransform { id, needs, invokes } => {
                let (key, value, invokes) = (format!("t{id}"), self.values[needs].clone(), *invokes);
                let transform = Transform::new(async move |resource| {
                    if resource.type_token == "test:index:Echo" {
                        resource.inputs.set(&key, if invokes { lookup(&value) } else { value.clone() });
                    }
                    Ok(())
                });
                self.stack.transform(transform.needs(&self.values[needs]));
            }
            Step::InvokeTransform => self.stack.transform_invokes(InvokeTransform::new(async |invoke| {
                invoke.inputs.set("transformed", true);
                Ok(())
            })),
            other => unreachable!("{other:?} is out of place"),
        }
        Ok(())
    }

    fn resource(&mut self, id: Id, kind: Kind, links: &Links) {
        let name = format!("r{id}");
        let builder = match kind {
            Kind::Echo => Resource::custom("test:index:Echo", &name),
            Kind::Gen => Resource::custom("test:index:Gen", &name),
            Kind::Read => Resource::read("test:index:Echo", &name, "found"),
            Kind::Remote => Resource::remote("test:index:Remote", &name),
            Kind::Provider => Resource::provider("test", &name),
        };
        let value = links.inputs.first().map_or_else(|| name.into(), |value| self.values[value].clone());
        let builder = builder.input("value", value).input("inputs", self.inputs(links));
        let resource = builder.options(|o| self.options(o, id, links)).create();
        if kind != Kind::Provider {
            self.values.insert(id, resource.output("value"));
        }
        self.resources.insert(id, resource);
    }

    fn inputs(&self, links: &Links) -> Vec<Output<String>> {
        links.inputs.iter().map(|value| self.values[value].clone()).collect()
    }

    fn options<'a>(&self, options: &'a mut Options, id: Id, links: &Links) -> &'a mut Options {
        links.depends_on.iter().fold(&mut *options, |o, resource| o.depends_on(&self.resources[resource]));
        links.parent.iter().fold(&mut *options, |o, parent| o.parent(&self.resources[parent]));
        links.provider.iter().fold(&mut *options, |o, provider| o.provider(&self.resources[provider]));
        if links.transform {
            options.transform(Transform::new(async move |resource| {
                resource.inputs.set(format!("own{id}"), true);
                Ok(())
            }));
        }
        if links.hook {
            let pause = async |_: &_| {
                wardian::sleep(Duration::from_secs(1)).await;
                Ok(())
            };
            let hook = Hook::new(format!("h{id}"), pause).register();
            options.after_create(&hook).before_delete(&hook);
        }
        options
    }

    /// What a closure with this body captures. It takes the setters that it uses with it.
    fn fork(&mut self, body: &[Step]) -> Env {
        let (mut setters, mut pending) = (BTreeMap::new(), Vec::from_iter(body));
        while let Some(step) = pending.pop() {
            match step {
                Step::Set { deferred, .. } => setters.extend(self.setters.remove_entry(deferred)),
                Step::Component { body, .. } | Step::Then { body, .. } => pending.extend(body),
                _ => {}
            }
        }
        let (values, resources) = (self.values.clone(), self.resources.clone());
        Env { stack: self.stack.clone(), broken: self.broken, values, resources, setters }
    }
}
