use std::cell::RefCell;
use std::rc::Rc;
use std::time::SystemTime;

use wardian::prelude::*;
use wardian::{Alias, Asset, Command, ResourceBuilder};

#[track_caller]
fn echo(name: &str) -> ResourceBuilder {
    Resource::custom("test:index:Echo", name)
}

/// Exports the text of each key in the list `keys`, secret or not.
pub fn config(stack: &Stack) -> Result<()> {
    for key in stack.config().require::<Vec<String>>("keys")? {
        let value = stack.config().require_secret::<String>(&key)?;
        stack.export(
            &key,
            value.map(|text| text.bytes().map(|byte| format!("{byte:02x}")).collect::<String>()).to_plain(),
        );
    }
    Ok(())
}

/// A stack that the real CLI deploys, and that is then edited.
pub fn deployed(stack: &Stack) -> Result<()> {
    let edit = stack.config().get::<String>("edit")?.unwrap_or_default();
    let edited = edit == "all";

    let generated = Resource::custom("test:index:Gen", "generated").create();
    echo("same").input("value", generated.output::<String>("value")).input("file", Asset::Text("text".into())).create();
    echo("secret").input("value", Output::secret("hunter2")).create();
    let changed = echo("changed").input("value", if edited { 2 } else { 1 }).input("other", [1, 2]).create();
    echo("follows").input("value", changed.output::<u32>("value")).create();
    let downstream = echo("downstream").input("value", changed.id()).create();
    echo("further").input("value", downstream.id()).create();
    echo("replaced").input("value", edited).options(|o| o.replace_on_changes(["value"])).create();
    let provider = Resource::provider("test", "explicit").input("prefix", "p").create();
    echo("provided").options(|o| o.provider(&provider)).create();
    Resource::remote("test:index:Remote", "remote").input("value", "v").create();

    let group = if edited { "team" } else { "group" };
    Component::new("shop:index:Group", group).options(|o| o.alias(Alias::new().name("group"))).create(|_| {
        echo(&format!("{group}-member")).input("value", 1).create();
        Ok(())
    })?;
    echo(if edited { "added" } else { "removed" }).create();
    match edit.as_str() {
        "unprotected" => {}
        "skipped" => {
            drop(echo("new").create().id().then(|_| Ok(echo("guarded").options(|o| o.protect(true)).create())))
        }
        _ => drop(echo("guarded").options(|o| o.protect(true)).create()),
    }
    Ok(())
}

pub fn needs(stack: &Stack) -> Result<()> {
    let url: String = stack.config().require("url")?;
    stack.export("page", wardian::http::get(url).text());
    stack.export("touched", Command::new("touch").arg("touched").run());
    stack.export("file", std::fs::read_to_string(stack.config().require::<String>("file")?).ok());
    stack.export("variable", stack.env("SHOP_MODE").ok());
    Ok(())
}

pub fn stalls() -> Result<()> {
    let (address, _set_address) = Output::<String>::deferred();
    echo("www").input("value", address).create();
    Ok(())
}

/// Takes its servers in the order in which they are answered.
pub async fn race() -> Result<()> {
    let order = Rc::new(RefCell::new(Vec::new()));
    let noted = ["a", "b", "c"].map(|name| {
        let order = order.clone();
        echo(name).create().urn().map(move |_| order.borrow_mut().push(name))
    });
    combine(Vec::from(noted)).await.known()?;
    echo("balancer").input("servers", order.take()).create();
    Ok(())
}

pub fn clock() -> Result<()> {
    echo("stamp").input("value", format!("{:?}", SystemTime::now())).create();
    Ok(())
}

/// Holds little at any one time, and leaves much with the engine.
pub async fn heavy() -> Result<()> {
    for index in 0.. {
        echo(&format!("file-{index}")).input("lines", ["x".repeat(1 << 20)]).create().urn().await.known()?;
    }
    Ok(())
}

/// Says the same text wherever a program can.
pub fn rude(stack: &Stack) -> Result<()> {
    let text: String = stack.config().require("text")?;
    Component::new(&format!("shop:index:{text}"), &text).input(&text, &text).create(|_| Ok(()))?;
    stack.export(&text, &text);
    println!("{text}");
    log::error(&text);
    Ok(())
}

/// Only the engine knows that this is wrong.
pub fn refused() -> Result<()> {
    Resource::custom("pulumi:index:Stash", "odd").input("inptu", 1).create();
    Ok(())
}
