//! Components, providers, invokes, and the options that place a resource in the graph.

use wardian::prelude::*;

use crate::{echo, echoed};

pub fn run(stack: &Stack, case: &str) -> Result<()> {
    match case {
        "nested" => nested(),
        "providers" => providers(stack),
        "protected" | "unprotected" => {
            let vault = Component::new("cases:index:Vault", "vault").options(|o| o.protect(case == "protected"));
            vault.create(|_| {
                echo("inherits").create();
                echo("opts-out").options(|o| o.protect(false)).create();
                Ok(())
            })
        }
        _ => bail!("there is no case `{case}`"),
    }
}

fn nested() -> Result<()> {
    let outer = Component::new("cases:index:Outer", "outer").input("size", 2).create(|outer| {
        let leaf = Component::new("cases:index:Inner", "inner").create(|inner| {
            let leaf = echoed("leaf", 1);
            inner.export("leaf", &leaf);
            Ok(leaf)
        })?;
        outer.export("total", echo("branch").input("value", &leaf).create().output::<i32>("value").map(|n| n + 1));
        leaf.then(|_| Ok(echo("sprout").create()));
        Ok(outer.clone())
    })?;
    let free = echo("free").create();
    echo("adopted").options(|o| o.parent(&free)).create();
    echo("after").options(|o| o.depends_on(&outer).depends_on([&free])).create();
    Ok(())
}

fn providers(stack: &Stack) -> Result<()> {
    let east = Resource::provider("test", "east").input("prefix", echoed("prefix", "east".to_owned())).create();
    let west = Resource::provider("test", "west").input("prefix", "west").create();
    let lookup = || Invoke::new("test:index:lookup").input("key", 1);

    let explicit = echo("explicit").options(|o| o.provider(&east)).create();
    echo("child").options(|o| o.parent(&explicit)).create();
    stack.export("default", lookup().call::<Value>());
    stack.export("explicit", lookup().options(|o| o.provider(&east)).call::<Value>());
    stack.export("secret", lookup().input("key", Output::secret("secret-argument")).call::<Value>());

    Component::new("cases:index:Outer", "outer").options(|o| o.providers([&west])).create(|_| {
        Component::new("cases:index:Inner", "inner").create(|_| {
            echo("inherited").create();
            echo("overridden").options(|o| o.provider(&east)).create();
            stack.export("inherited", lookup().call::<Value>());
            Ok(())
        })
    })
}
