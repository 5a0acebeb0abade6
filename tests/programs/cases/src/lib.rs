//! The programs of `tests/deploy`. The configuration key `case` picks one, as `TOPIC/NAME`.

mod components;
mod config;
mod endings;
mod host_calls;
mod outputs;
mod sandbox;
mod shapes;
mod stacks;
mod unknowns;
mod values;

use wardian::ResourceBuilder;
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let Some(case) = stack.config().get::<String>("case")? else {
        stack.export("name", Stash::new("name").input(stack.name()).create().output::<String>());
        return Ok(());
    };
    match case.split_once('/').context("a case is written `TOPIC/NAME`")? {
        ("components", name) => components::run(&stack, name),
        ("config", name) => config::run(&stack, name),
        ("endings", name) => endings::run(name).await,
        ("host-calls", name) => host_calls::run(&stack, name),
        ("outputs", name) => outputs::run(&stack, name).await,
        ("sandbox", name) => sandbox::run(&stack, name),
        ("shapes", name) => shapes::run(&stack, name),
        ("stacks", name) => stacks::run(&stack, name),
        ("unknowns", name) => unknowns::run(&stack, name),
        ("values", name) => values::run(&stack, name),
        (topic, _) => bail!("there is no topic `{topic}`"),
    }
}

/// A resource whose outputs are its inputs.
#[track_caller]
fn echo(name: &str) -> ResourceBuilder {
    Resource::custom("test:index:Echo", name)
}

/// A resource whose `value`, `number`, `items` and secret `password` are unknown until it is created.
#[track_caller]
fn generator(name: &str) -> Resource {
    Resource::custom("test:index:Gen", name).create()
}

/// An output that comes from the engine, and is known in a preview too.
#[track_caller]
fn echoed<T: serde::Serialize + serde::de::DeserializeOwned + 'static>(name: &str, value: T) -> Output<T> {
    echo(name).input("value", value).create().output("value")
}
