//! A run that a test can catch in the middle.

use wardian::prelude::*;

use crate::parts::*;

cases![waiting, sleeping, spinning];

async fn waiting(stack: Stack) -> Result<()> {
    let (started, until): (String, String) = (stack.config().require("started")?, stack.config().require("until")?);
    let created = (variant(&stack)? == "hook").then(|| announcer("created").register());
    let database = slow("database", 0).input("started", started).input("until", until);
    let database = database.options(|o| created.iter().fold(o, |o, hook| o.after_create(hook))).create();
    stack.export("address", value(&echo("app", value(&database)).create()));
    Ok(())
}

async fn sleeping(_: Stack) -> Result<()> {
    echo("first", 1).create().urn().await.known()?;
    log::info("going to sleep");
    std::thread::sleep(std::time::Duration::from_secs(3600));
    Ok(())
}

async fn spinning(_: Stack) -> Result<()> {
    echo("first", 1).create().urn().await.known()?;
    log::info("going to spin");
    loop {
        std::hint::black_box(());
    }
}
