//! Transforms of resources and of invokes.

use std::time::Duration;

use wardian::prelude::*;
use wardian::{Alias, InvokeTransform, Transform};

use crate::parts::*;

cases![
    layers,
    capable,
    invoking,
    invoking_on_a_parent,
    tagged,
    failing_on_a_member,
    misbehaving,
    needing_a_later_resource,
    needing_an_unknown
];

/// Adds a letter to the input `trail` of each Echo.
#[track_caller]
fn signing(letter: char) -> Transform {
    Transform::new(async move |resource| {
        if resource.type_token == ECHO {
            let trail: String = resource.inputs.get("trail")?.unwrap_or_default();
            resource.inputs.set("trail", format!("{trail}{letter}"));
        }
        Ok(())
    })
}

async fn layers(stack: Stack) -> Result<()> {
    // This one reaches the engine long after the stack transforms do.
    echo("earlier", value(&slow("delay", 100).create())).create();
    stack.transform(signing('s'));
    echo("between", 1).create();
    stack.transform(signing('t'));
    remote("remote", 1).options(|o| o.transform(signing('r'))).create();
    group("outer").options(|o| o.transform(signing('g'))).create(|_| {
        group("inner").options(|o| o.transform(signing('p'))).create(|_| {
            echo("leaf", 1).options(|o| o.transform(signing('a')).transform(signing('b'))).create();
            Ok(())
        })
    })
}

async fn capable(stack: Stack) -> Result<()> {
    let (east, anchor) = (provider("east", "east"), generated("anchor").create());
    let (password, owner) = (anchor.output::<String>("password"), value(&anchor));
    let created = announcer("created").register();
    let needs = (east.clone(), anchor.clone(), password.clone(), owner.clone(), created.clone());
    let transform = Transform::new(async move |resource| {
        let (inputs, options) = (&mut resource.inputs, &mut resource.options);
        match resource.name.as_str() {
            "looked-up" => drop(inputs.set("value", lookup("found").call::<Found>().await.known()?.map(|it| it.value))),
            "rested" => {
                wardian::sleep(Duration::from_millis(5)).await;
                inputs.set("value", "awake");
            }
            "owned" => drop(inputs.set("value", &owner).set("password", &password)),
            "derived" => drop(inputs.set("value", inputs.output::<String>("value").map(|it| it.to_uppercase()))),
            "moved" | "moved-group" | "moved-remote" => drop(options.provider(&east)),
            "anchored" => drop(options.depends_on(&anchor)),
            "freed" => drop(options.remove("dependsOn").remove("protect")),
            "hooked" => drop(options.after_create(&created)),
            _ => {}
        }
        Ok(())
    });
    stack.transform(transform.needs(&needs));
    for name in ["looked-up", "rested", "owned", "anchored", "hooked"] {
        echo(name, 1).create();
    }
    echo("derived", &needs.2).create();
    echo("untouched", &needs.3).input("password", &needs.2).input("reference", &needs.1).create();
    echo("freed", 1).options(|o| o.depends_on(&needs.1).protect(true)).create();
    let moved = echo("moved", 1).create();
    echo("child-of-moved", 1).options(|o| o.parent(&moved)).create();
    remote("moved-remote", 1).create();
    group("moved-group").create(|_| Ok(echo("member", 1).create())).map(drop)
}

async fn invoking(stack: Stack) -> Result<()> {
    let east = provider("east", "east");
    stack.export("earlier", lookup(value(&slow("delay", 100).create())).call::<Found>());
    let needed = east.clone();
    let transform = InvokeTransform::new(async move |invoke| {
        invoke.inputs.set("value", interpolate!("{}!", invoke.inputs.output::<String>("value")));
        invoke.options.provider(&needed);
        Ok(())
    });
    stack.transform_invokes(transform.needs(&east));
    stack.export("later", lookup("later").call::<Found>());
    stack.export("secret", lookup(Output::secret("a-private-argument")).call::<Found>());
    let asking = Transform::new(async |resource| {
        resource.inputs.set("value", lookup("nested").call::<Found>());
        Ok(())
    });
    echo("asking", 1).options(|o| o.transform(asking)).create();
    Ok(())
}

/// The engine holds an invoke that depends on a component until that component's children are registered.
async fn invoking_on_a_parent(_: Stack) -> Result<()> {
    let asking = Transform::new(async |resource| {
        let asked = lookup(resource.inputs.output::<String>("value")).call::<Found>();
        resource.inputs.set("asked", asked);
        Ok(())
    });
    let built = remote("remote", "given").create();
    echo("adopted", value(&built)).options(|o| o.parent(&built).transform(asking.clone())).create();
    group("group").create(|group| {
        echo("member", group.urn()).options(|o| o.transform(asking)).create();
        Ok(())
    })
}

/// A tagger and a record. The record has an alias unless the variant is `go-without-alias`.
async fn tagged(stack: Stack) -> Result<()> {
    let variant = variant(&stack)?;
    if variant == "local" {
        Component::new("test:index:Tagger", "tagger").create(|_| {
            stack.transform(Transform::new(async |resource| {
                if resource.custom && !resource.type_token.starts_with("pulumi:") {
                    resource.inputs.set("tags", object! { "owner" => "platform" });
                }
                Ok(())
            }));
            Ok(())
        })?;
    } else {
        Resource::remote("test:index:Tagger", "tagger").create().urn().await.known()?;
    }
    let alias = Alias::new().type_token("test:legacy:Echo");
    echo("record", 1).options(|o| if variant == "go-without-alias" { o } else { o.alias(alias) }).create();
    Ok(())
}

async fn failing_on_a_member(stack: Stack) -> Result<()> {
    stack.transform(Transform::new(async |resource| {
        if resource.type_token == ECHO {
            bail!("no tags are allowed");
        }
        Ok(())
    }));
    group("pair").create(|_| {
        let a = echo("a", "a").create();
        echo("b", value(&a)).create();
        Ok(())
    })
}

async fn misbehaving(stack: Stack) -> Result<()> {
    let (variant, east) = (variant(&stack)?, provider("east", "east"));
    let settled = value(&echo("settled", "settled").create());
    settled.clone().await.known()?;
    if variant == "invoke-in-invoke" {
        stack
            .transform_invokes(InvokeTransform::new(async |_| lookup("inner").call::<Found>().await.known().map(drop)));
        stack.export("outer", lookup("outer").call::<Found>());
        return Ok(());
    }
    let (own, set_own) = Output::<String>::deferred();
    let listed = echo("listed", 1).create();
    let needs = listed.clone();
    let transform = Transform::new(async move |resource| {
        match variant.as_str() {
            "declare" => drop(echo("extra", 1).create()),
            "await-settled" => drop(settled.clone().await.known()?),
            "await-own" => drop(own.clone().await.known()?),
            "use-output" => drop(resource.inputs.set("value", &settled)),
            "use-provider" => drop(resource.options.provider(&east)),
            "wait-for-ever" => std::future::pending().await,
            "reparent" => drop(resource.options.parent(&listed)),
            _ => panic!("the transform gives up"),
        }
        Ok(())
    });
    set_own.set(value(&echo("victim", "victim").options(|o| o.transform(transform.needs(needs))).create()));
    Ok(())
}

async fn needing_a_later_resource(stack: Stack) -> Result<()> {
    let (owner, set_owner) = Output::<String>::deferred();
    stack.transform(signing('s').needs(&owner));
    set_owner.set(value(&echo("owner", "me").create()));
    Ok(())
}

async fn needing_an_unknown(stack: Stack) -> Result<()> {
    let (owner, variant) = (value(&generated("source").create()), variant(&stack)?);
    let needs = owner.clone();
    let transform = Transform::new(async move |resource| {
        match variant.as_str() {
            "await" => drop(resource.inputs.set("value", owner.clone().await.known()?)),
            _ => drop(resource.options.protect(owner.map(|name| name.is_empty()))),
        }
        Ok(())
    });
    echo("record", 1).options(|o| o.transform(transform.needs(needs))).create();
    Ok(())
}
