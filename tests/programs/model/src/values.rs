//! Values that must come out the same in each run, and as they went in.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use wardian::prelude::*;

use crate::parts::*;

cases![hashed, digits, serialized, indexed, updated];

async fn hashed(stack: Stack) -> Result<()> {
    let names = || (0..20).map(|number| format!("name-{number}"));
    let order = move || Vec::from_iter(HashMap::<_, _>::from_iter(names().zip(0..)).into_values());
    generated("set").input("names", HashSet::<String>::from_iter(names())).create();
    generated("loop").input("order", order()).create();
    // Which of these callbacks runs first differs between the stages.
    for (name, millis) in [("first", 300 * stage(&stack)? % 600), ("second", 300 * (stage(&stack)? - 1))] {
        let waited = wardian::spawn(async move {
            wardian::sleep(std::time::Duration::from_millis(millis.into())).await;
            Ok(())
        });
        generated(name).input("order", waited.map(move |()| order())).create();
    }
    stack.export("random", getrandom::u64().ok().context("there is no randomness")?.to_string());
    Ok(())
}

async fn digits(stack: Stack) -> Result<()> {
    #[derive(Deserialize)]
    struct Chat<T> {
        channel: T,
    }
    let config = stack.config();
    stack.export("text", config.require::<Chat<String>>("chat")?.channel);
    stack.export("number", config.require::<Chat<u64>>("chat")?.channel.to_string());
    stack.export("lone", config.require::<u64>("channel")?.to_string());
    Ok(())
}

async fn serialized(stack: Stack) -> Result<()> {
    stack.export(
        "json",
        serde_json::to_string(&object! { "n" => 5, "list" => ["a"], "inner" => object! { "x" => 0.5 } })?,
    );
    let with_output = serde_json::to_string(&object! { "n" => value(&generated("source").create()) });
    stack.export("refused", with_output.is_err());
    Ok(())
}

async fn indexed(stack: Stack) -> Result<()> {
    let list = echo("list", Vec::from_iter(0..8000)).create().output::<Vec<u32>>("value");
    let items = combine(Vec::from_iter((0..8000).map(|index| list.at(index))));
    stack.export("sum", items.map(|items| items.into_iter().flatten().sum::<u32>()));
    Ok(())
}

async fn updated(stack: Stack) -> Result<()> {
    let europe = provider("europe", "eu");
    let changing = echo("changing", stage(&stack)?).options(|o| o.provider(&europe)).create();
    let steady = echo("steady", 1).options(|o| o.provider(&europe)).create();
    for (name, resource) in [("changing", changing), ("steady", steady)] {
        let computed = resource.output::<Option<String>>("prefix");
        computed.map(move |prefix| log::info(format!("{name} has the prefix {prefix:?}")));
        resource.output::<Option<String>>("absent").map(move |it| log::info(format!("{name} lacks {it:?}")));
    }
    Ok(())
}
