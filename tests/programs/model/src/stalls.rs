//! Programs that can never finish.

use std::time::Duration;

use futures::channel::oneshot;
use wardian::prelude::*;
use wardian::{sleep, spawn};

use crate::parts::*;

cases![
    input_cycle,
    parent_cycle,
    provider_cycle,
    dependency_cycle,
    member_cycle,
    never_set,
    never_needed,
    failed_before_set,
    held_setter,
    setter_behind_a_foreign_future,
    held_sender,
    foreign_future,
    endless_sleep,
    blocking_sleep,
    dropped_builder,
    forgotten_builder,
    held_builder,
    two_causes,
];

async fn input_cycle(_: Stack) -> Result<()> {
    let (late, set_late) = Output::<String>::deferred();
    let a = echo("a", "a").input("peer", late).create();
    let b = echo("b", value(&a)).create();
    set_late.set(b.id());
    echo("bystander", value(&b)).create();
    Ok(())
}

async fn parent_cycle(_: Stack) -> Result<()> {
    let (late, set_late) = Output::<String>::deferred();
    let parent = echo("elder", late).create();
    let child = echo("child", "a").options(|o| o.parent(&parent)).create();
    set_late.set(value(&child));
    Ok(())
}

async fn provider_cycle(_: Stack) -> Result<()> {
    let (late, set_late) = Output::<String>::deferred();
    let cloud = provider("cloud", late);
    let token = echo("token", "a").options(|o| o.provider(&cloud)).create();
    set_late.set(value(&token));
    Ok(())
}

async fn dependency_cycle(_: Stack) -> Result<()> {
    let (late, set_late) = Output::<Resource>::deferred();
    let a = echo("a", "a").options(|o| o.depends_on(late)).create();
    let b = echo("b", "b").options(|o| o.depends_on(&a)).create();
    set_late.set(b);
    Ok(())
}

async fn member_cycle(_: Stack) -> Result<()> {
    let (late, set_late) = Output::<String>::deferred();
    let team = group("team").create(|team| {
        echo("member", late).create();
        Ok(team.clone())
    })?;
    let outsider = echo("outsider", "a").options(|o| o.depends_on(&team)).create();
    set_late.set(value(&outsider));
    Ok(())
}

async fn never_set(stack: Stack) -> Result<()> {
    let (address, _unused) = Output::<String>::deferred();
    let www = echo("www", address.map(|text| text.to_lowercase())).create();
    for index in 0..56 {
        echo(format!("user-{index:02}"), value(&www)).create();
    }
    stack.export("www", www.id());
    Ok(())
}

async fn never_needed(_: Stack) -> Result<()> {
    let (_address, _unused) = Output::<String>::deferred();
    echo("www", 1).create();
    Ok(())
}

async fn failed_before_set(stack: Stack) -> Result<()> {
    let (address, set_address) = Output::<String>::deferred();
    echo("www", address).create();
    set_address.set(stack.config().require::<String>("address")?);
    Ok(())
}

async fn held_setter(_: Stack) -> Result<()> {
    let (address, set_address) = Output::<String>::deferred();
    let www = echo("www", address).create();
    www.id().map(move |id| set_address.set(id));
    Ok(())
}

async fn setter_behind_a_foreign_future(_: Stack) -> Result<()> {
    let (address, set_address) = Output::<String>::deferred();
    echo("www", address).create();
    spawn(async move {
        set_address.set(std::future::pending::<String>().await);
        Ok(())
    });
    Ok(())
}

async fn held_sender(_: Stack) -> Result<()> {
    let (address, _) = Output::<String>::deferred();
    let (sender, receiver) = oneshot::channel();
    echo("www", address).create().id().map(move |id| sender.send(id).is_ok());
    echo("after", receiver.await?).create();
    Ok(())
}

async fn foreign_future(_: Stack) -> Result<()> {
    let address = spawn(std::future::pending::<Result<String>>());
    echo("www", address).create();
    Ok(())
}

async fn endless_sleep(_: Stack) -> Result<()> {
    value(&echo("www", "a").create()).then(|_| {
        Ok(spawn(async {
            sleep(Duration::MAX).await;
            Ok(())
        }))
    });
    Ok(())
}

async fn blocking_sleep(_: Stack) -> Result<()> {
    std::thread::sleep(Duration::MAX);
    Ok(())
}

async fn dropped_builder(_: Stack) -> Result<()> {
    drop(echo("dropped", 1));
    Ok(())
}

async fn forgotten_builder(_: Stack) -> Result<()> {
    std::mem::forget(echo("forgotten", 1));
    Ok(())
}

async fn held_builder(_: Stack) -> Result<()> {
    let (address, _) = Output::<String>::deferred();
    let held = echo("held", 1);
    held.input("address", address.await.known()?).create();
    Ok(())
}

async fn two_causes(_: Stack) -> Result<()> {
    let (address, _) = Output::<String>::deferred();
    echo("www", address).create();
    let (late, set_late) = Output::<String>::deferred();
    set_late.set(value(&echo("selfish", late).create()));
    Ok(())
}
