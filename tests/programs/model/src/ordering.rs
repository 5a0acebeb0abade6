//! Sound programs that tempt a wrong verdict, through the order of replies or through their size.

use wardian::Transform;
use wardian::prelude::*;

use crate::parts::*;

cases![network, tenant, own_ancestor, silent_transform, chain, nest];

async fn network(stack: Stack) -> Result<()> {
    stack.export("region", "east");
    Ok(())
}

async fn tenant(stack: Stack) -> Result<()> {
    let network = StackReference::new("organization/model/network").create();
    let cloud = provider("cloud", network.output::<String>("region"));
    echo("record", stack.name()).options(|o| o.provider(&cloud)).create();
    if variant(&stack)? == "leak" {
        echo("leaked", Output::<String>::deferred().0).create();
    }
    Ok(())
}

async fn own_ancestor(_: Stack) -> Result<()> {
    let team = group("team").create(|team| {
        let a = echo("a", "a").options(|o| o.depends_on(team)).create();
        echo("b", value(&a)).create();
        Ok(team.clone())
    })?;
    echo("outsider", 1).options(|o| o.depends_on(&team)).create();
    Ok(())
}

async fn silent_transform(stack: Stack) -> Result<()> {
    stack.transform(Transform::new(async |resource| {
        resource.inputs.set("value", "transformed");
        Ok(())
    }));
    echo("record", "original").create();
    Ok(())
}

async fn chain(stack: Stack) -> Result<()> {
    let (start, set_start) = Output::<String>::deferred();
    let end = (0..10_000).fold(start, |last, index| value(&echo(format!("link-{index}"), last).create()));
    match variant(&stack)?.as_str() {
        "unset" => {}
        "loop" => set_start.set(&end),
        "failed" => set_start.set(Output::new(1).try_map(|_| bail!("the first link broke"))),
        _ => set_start.set("passed on"),
    }
    stack.export("end", end);
    Ok(())
}

async fn nest(_: Stack) -> Result<()> {
    fn level(depth: u32) -> Result<Component> {
        Component::new("m:i:N", format!("level-{depth}")).create(|component| {
            if depth == 1000 {
                echo("core", 1).create();
            } else {
                level(depth + 1)?;
            }
            Ok(component.clone())
        })
    }
    let outermost = level(1)?;
    echo("outsider", 1).options(|o| o.depends_on(&outermost)).create();
    Ok(())
}
