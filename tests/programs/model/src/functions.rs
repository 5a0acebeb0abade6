//! Reads, invokes, remote components, methods and references.

use serde::Deserialize;
use wardian::prelude::*;

use crate::parts::*;

cases![reads, missing, invokes, remotes, methodless, unbuildable];

#[derive(Clone, Deserialize)]
struct Shouted {
    result: String,
}

async fn reads(stack: Stack) -> Result<()> {
    let (east, source) = (provider("east", "east"), generated("source").create());
    let fixed = Resource::read(ECHO, "fixed", "fixed-id")
        .input("hint", "a-private-hint")
        .options(|o| o.provider(&east).additional_secret_outputs(["hint"]))
        .create();
    let late = Resource::read(ECHO, "late", source.id()).create();
    echo("user", value(&late)).create();
    stack
        .export("fixed", (fixed.id(), value(&fixed), fixed.output::<String>("prefix"), fixed.output::<String>("hint")));
    stack.export("there", Resource::exists(ECHO, "fixed-id").call::<bool>());
    stack.export("gone", Resource::exists(ECHO, "missing").options(|o| o.provider(&east)).call::<bool>());
    stack.export("made", Resource::exists(ECHO, source.id()).call::<bool>().map(|it| log::info(format!("made: {it}"))));
    Ok(())
}

async fn missing(_: Stack) -> Result<()> {
    let absent = Resource::read(ECHO, "absent", "missing").create();
    echo("user", value(&absent)).create();
    Ok(())
}

async fn invokes(_: Stack) -> Result<()> {
    let (east, source) = (provider("east", "east"), generated("source").create());
    let unconfigured = provider("unconfigured", value(&source));
    let home = group("home").options(|o| o.provider(&east)).create(|home| {
        slow("member", 50).create();
        Ok(home.clone())
    })?;
    let calls = [
        ("plain", lookup("a")),
        ("provider", lookup("b").options(|o| o.provider(&east))),
        ("parent", lookup("c").options(|o| o.parent(&home))),
        ("version", lookup("d").options(|o| o.version("1.0.0"))),
        ("after", lookup("e").options(|o| o.depends_on(&home))),
        ("secret", lookup(Output::secret("a-private-argument"))),
        ("unconfigured", lookup("f").options(|o| o.provider(&unconfigured))),
    ];
    for (name, call) in calls {
        let found = call.call::<Found>();
        found.map(move |_| log::info(format!("{name} is known")));
        echo(name, found).create();
    }
    Ok(())
}

async fn remotes(stack: Stack) -> Result<()> {
    let source = generated("source").create();
    let built = remote("built", value(&source)).options(|o| o.retain_on_delete(true)).create();
    let hidden = remote("hidden", source.output::<String>("password")).create();
    echo("user", value(&built)).create();
    echo("after", 1).options(|o| o.depends_on(&built)).create();

    let shout = |text: Output<String>| built.method("test:index:Remote/shout").input("text", text).call::<Shouted>();
    echo("shouted", shout(value(&source)).map(|it| it.result)).create();
    stack.export("whispered", shout(value(&hidden)).map(|it| it.result));

    let child = built.output::<Resource>("child");
    stack.export("child", child.map(|child| combine((child.id(), value(&child)))).flatten());
    let holder = echo("holder", &source).create();
    stack.export("held", holder.output::<Resource>("value").map(|source| source.output::<u32>("number")).flatten());
    Ok(())
}

async fn methodless(stack: Stack) -> Result<()> {
    let built = remote("built", 1).create();
    stack.export("result", built.method("test:index:Remote/shout").call::<Value>());
    Ok(())
}

async fn unbuildable(_: Stack) -> Result<()> {
    let built = Resource::remote("test:index:Nothing", "built").create();
    echo("user", value(&built)).create();
    Ok(())
}
