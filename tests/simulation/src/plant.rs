//! The faults that are planted, each with the repaired form that a program's sound twin has.

use futures::channel::oneshot;
use wardian::prelude::*;
use wardian::{Hook, ResourceBuilder, Transform};

use crate::plan::{Plant, SECRET, Through};

fn echo(name: &str, value: &Output<String>) -> ResourceBuilder {
    Resource::custom("test:index:Echo", name).input("value", value)
}

fn value_of(builder: ResourceBuilder) -> Output<String> {
    builder.create().output("value")
}

/// Declares the resource `planted`, and whatever else the fault takes. Returns a value that comes after the fault.
pub fn plant(fault: Plant, input: &Output<String>, broken: bool) -> Result<Output<String>> {
    let through = |value: Output<String>| value_of(echo("planted", &value));
    Ok(match fault {
        Plant::Cycle(edge) => cycle(edge, input, broken)?,
        Plant::SetterDropped | Plant::SetterDroppedWithVictims => {
            let (value, setter) = Output::deferred();
            if !broken {
                setter.set(input);
            }
            let planted = through(value);
            if fault == Plant::SetterDropped { planted } else { victims(&planted) }
        }
        _ if !broken => through(input.clone()),
        Plant::Abandoned => {
            drop(echo("planted", input));
            input.clone()
        }
        Plant::ForeignFuture => through(wardian::spawn(std::future::pending())),
        Plant::MapFails => through(input.try_map(|_| bail!("planted"))),
        Plant::Bail => bail!("planted"),
        // Unlike `panic!`, this does not print.
        Plant::Panic => through(input.map(|_| std::panic::resume_unwind(Box::new("planted")))),
        Plant::TransformFails | Plant::TransformStuck => {
            let transform = Transform::new(async move |_| match fault {
                Plant::TransformFails => bail!("planted"),
                _ => std::future::pending().await,
            });
            value_of(echo("planted", input).options(|o| o.transform(transform)))
        }
        Plant::HookFails => {
            let hook = Hook::new("planted", async |_| bail!("planted")).register();
            through(value_of(echo("planted-new", input).options(|o| o.before_create(&hook))))
        }
        Plant::InvokeFails => through(Invoke::new("test:index:fail").input("value", input).call()),
        Plant::MethodRecovered => {
            let call = Resource::remote("test:index:Remote", "planted-new").create().method("test:index:Remote/shout");
            through(call.call().recover(|_| Ok("spare".into())))
        }
        Plant::SecretFails => through(Output::secret(SECRET).try_map(|text| bail!("{}", text.to_uppercase()))),
        Plant::StepFails => {
            through(value_of(Resource::custom("test:index:Fail", "planted-new").input("message", "no")))
        }
    })
}

/// A deferred value and a channel that only a callback on `value` would fill.
fn victims(value: &Output<String>) -> Output<String> {
    let ((deferred, setter), (sender, receiver)) = (Output::deferred(), oneshot::channel());
    value.map(move |text| {
        setter.set(text.clone());
        sender.send(text)
    });
    let received = wardian::spawn(async { Ok(receiver.await?) });
    interpolate!("{}{received}", value_of(echo("planted-victim", &deferred)))
}

fn cycle(edge: Through, input: &Output<String>, broken: bool) -> Result<Output<String>> {
    let (start, setter) = Output::deferred();
    let first = || echo("planted", &start).create();
    let second = || echo("planted-second", input);
    let end = value_of(match edge {
        Through::Input => echo("planted-second", &first().output("value")),
        Through::Parent => second().options(|o| o.parent(first())),
        Through::DependsOn => second().options(|o| o.depends_on(first())),
        Through::Provider => {
            second().options(|o| o.provider(Resource::provider("test", "planted").input("value", &start).create()))
        }
        Through::Member => {
            let component = Component::new("sim:index:Comp", "planted-component").create(|component| {
                first();
                Ok(component.clone())
            })?;
            second().options(|o| o.depends_on(component))
        }
    });
    setter.set(if broken { &end } else { input });
    Ok(end)
}
