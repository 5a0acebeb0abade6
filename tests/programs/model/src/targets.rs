//! Updates that leave something out, by choice or because a step fails.

use wardian::prelude::*;

use crate::parts::*;

cases![partial, branches, crowded, recovering, team, unknown_option];

/// The second stage adds a Gen, which an update can then leave out.
async fn partial(stack: Stack) -> Result<()> {
    let stage = stage(&stack)?;
    echo("chosen", stage).create();
    if stage == 1 {
        echo("item", 1).create();
        return Ok(());
    }
    let source = value(&generated("source").create());
    stack.export("length", source.map(|text| text.len()));
    if variant(&stack)? == "then" {
        source.then(|_| Ok(echo("item", 1).create()));
    } else {
        echo("item", 1).create();
    }
    Ok(())
}

/// At the second stage a step fails, and at the third a callback does.
async fn branches(stack: Stack) -> Result<()> {
    let stage = stage(&stack)?;
    let source = if stage == 2 { failing("broken").create() } else { echo("sound", "sound").create() };
    let checked = value(&source).try_map(move |text| if stage == 3 { bail!("`{text}` will not do") } else { Ok(text) });
    echo("dependant", &checked).input("stage", stage).create();
    echo("independent", value(&slow("delay", 200).input("stage", stage).create())).input("stage", stage).create();
    if stage == 1 {
        echo("obsolete", 1).create();
    }
    stack.export("checked", checked);
    stack.export("stage", stage);
    Ok(())
}

async fn recovering(stack: Stack) -> Result<()> {
    let risky = match variant(&stack)?.as_str() {
        "step" => value(&failing("broken").create()),
        "invoke" => Invoke::new("test:index:fail").call::<Found>().map(|found| found.value),
        _ => Output::new(1).try_map(|_| bail!("no luck")),
    };
    echo("user", risky.recover(|_| Ok("fallback".into()))).create();
    Ok(())
}

async fn team(_: Stack) -> Result<()> {
    let team = group("team").create(|team| {
        team.export("broken", value(&failing("broken").create()));
        team.export("sound", value(&echo("sound", "sound").create()));
        Ok(team.clone())
    })?;
    echo("outsider", 1).options(|o| o.depends_on(&team)).create();
    Ok(())
}

async fn unknown_option(_: Stack) -> Result<()> {
    let is_precious = value(&generated("source").create()).map(|text| !text.is_empty());
    echo("user", 1).options(|o| o.retain_on_delete(is_precious)).create();
    Ok(())
}

/// The Fail fails while one step is in flight, and while many others wait for that step.
async fn crowded(_: Stack) -> Result<()> {
    let database = slow("database", 600).create();
    for number in 0..30 {
        echo(format!("app-{number}"), 1).options(|o| o.depends_on(&database)).create();
    }
    failing("broken").options(|o| o.depends_on(slow("delay", 100).create())).create();
    Ok(())
}
