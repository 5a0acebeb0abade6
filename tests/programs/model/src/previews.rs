//! Programs of which a preview can show only a part.

use std::collections::BTreeMap;

use futures::channel::oneshot;
use wardian::prelude::*;

use crate::parts::*;

cases![channel, one_an_item, harmless, deferred, leaking, random];

async fn channel(stack: Stack) -> Result<()> {
    let (sender, receiver) = oneshot::channel();
    // A second owner keeps the channel open when the callback is dropped, as the sender of a queue would.
    let sender = std::rc::Rc::new(std::cell::Cell::new(Some(sender)));
    let _spare = (variant(&stack)? == "kept-open").then(|| sender.clone());
    value(&generated("source").create()).map(move |text| sender.take().map(|sender| sender.send(text)));
    echo("after", receiver.await?).create();
    Ok(())
}

async fn one_an_item(stack: Stack) -> Result<()> {
    let source = generated("source").input("stage", stage(&stack)?).create();
    source.output::<Vec<String>>("items").then(|items| {
        for item in items {
            echo(format!("item-{item}"), item).create();
        }
        Ok(())
    });
    Ok(())
}

async fn harmless(_: Stack) -> Result<()> {
    echo("user", value(&generated("source").create()).map(|text| text.len())).create();
    Ok(())
}

async fn deferred(_: Stack) -> Result<()> {
    let (address, set_address) = Output::<String>::deferred();
    echo("user", address).create();
    value(&generated("source").create()).map(move |text| set_address.set(text));
    Ok(())
}

/// A real leak, beside a gap that does not excuse it.
async fn leaking(_: Stack) -> Result<()> {
    value(&generated("source").create()).then(|name| Ok(echo(name, 1).create()));
    echo("leaked", Output::<String>::deferred().0).create();
    Ok(())
}

/// Unknowns of several types from a real provider: bare, in a list, in a map and in a secret.
async fn random(stack: Stack) -> Result<()> {
    let config = stack.config();
    let (base, version): (String, String) = (config.require("base")?, config.require("version")?);
    let package = Package::new("terraform-provider")
        .version(&base)
        .parameterized("random", &version, config.require::<Vec<u8>>("parameters")?)
        .register();
    let make = |kind: &str, name: &str, inputs| {
        // Only the schema says that an unknown password will be secret, and a generated SDK passes that on.
        let secret = (name == "password").then_some("result");
        let resource = Resource::custom(&format!("random:index/{kind}"), name).inputs(inputs);
        resource.options(|o| o.package(&package).additional_secret_outputs(secret)).create()
    };
    let number = make("integer:Integer", "number", object! { "min" => 5, "max" => 5 }).output::<u32>("result");
    let password = make("password:Password", "password", object! { "length" => 20 }).output::<String>("result");
    let list = make("shuffle:Shuffle", "list", object! { "inputs" => ["a"] }).output::<Vec<String>>("results");
    let text = make("pet:Pet", "pet", object! {}).id();
    let keeper = make("pet:Pet", "keeper", object! { "keepers" => object! { "pet" => &text, "fixed" => "a" } });
    let map = keeper.output::<BTreeMap<String, String>>("keepers");

    fn seen<T>(what: &'static str) -> impl FnOnce(T) -> T {
        move |value| {
            log::info(format!("a callback saw the {what}"));
            value
        }
    }
    echo("user", number.map(seen("number")))
        .input("text", text.map(seen("text")))
        .input("list", list.map(seen("list")))
        .input("map", map.map(seen("map")))
        .input("password", password.map(seen("password")))
        .create();
    if let Resolved::Unknown(unknown) = password.await {
        log::info(format!("the unknown password is secret: {}", unknown.is_secret()));
    }
    Ok(())
}
