//! The programs of `tests/replay`. The configuration key `case` picks one.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use wardian::prelude::*;
use wardian::{Asset, Command, Hook, ResourceBuilder, Transform, http};

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let case: String = stack.config().require("case")?;
    let first = echo("first", stack.config().require_secret::<String>("password")?).create();
    match case.as_str() {
        "world" => world(&stack).await?,
        "order" => order(),
        "callbacks" => callbacks(&stack, false),
        "failing-callback" => callbacks(&stack, true),
        "stall" => drop(echo("stuck", Output::<String>::deferred().0).create()),
        "panic" => panic!("the password is {}", first.output::<String>("value").await.known()?.value()),
        "denied" => denied(),
        "waiting" => {
            let (started, until): (String, String) =
                (stack.config().require("started")?, stack.config().require("until")?);
            let slow = Resource::custom("test:index:Slow", "slow").input("started", started).input("until", until);
            stack.export("slow", slow.create().urn());
        }
        #[allow(clippy::infinite_iter, reason = "it is to be stopped by a limit")]
        "spin" => stopped(&first, || (0..).for_each(|number: u64| _ = std::hint::black_box(number))).await?,
        "sleep" => stopped(&first, || thread::sleep(Duration::from_secs(3600))).await?,
        _ => edited(&stack, &case, &first)?,
    }
    Ok(())
}

#[track_caller]
fn echo(name: &str, value: impl serde::Serialize) -> ResourceBuilder {
    Resource::custom("test:index:Echo", name).input("value", value)
}

/// Prints and deploys all that differs from one run to the next.
async fn world(stack: &Stack) -> Result<()> {
    let started = Instant::now();
    // Replies come while the thread sleeps, and the host sends the rest of the chain.
    let link = echo("link-0", RandomState::new().hash_one(0).to_string()).create();
    echo("link-1", 1).options(|o| o.depends_on(&link)).create();
    thread::sleep(Duration::from_millis(30));
    wardian::sleep(Duration::from_millis(5)).await;
    println!("it is {:?}, after {:?}", SystemTime::now(), started.elapsed());

    let note = fs::read_to_string("note.txt")?;
    fs::write("out/copy.txt", &note)?;
    let url: String = stack.config().require("url")?;
    let page = http::get(url).text().await.known()?;
    let word = Command::new("cat").arg("note.txt").run().await.known()?;
    println!("read `{note}`, fetched `{}`, and was told `{}`", page.value(), word.value());
    let password = stack.config().require_secret::<String>("password")?.await.known()?;
    log::warn(format!("the password is {}", password.value()));
    stack.export("note", echo("note", Asset::Path("note.txt".into())).create().urn());
    order();
    callbacks(stack, false);
    Ok(())
}

/// Names resources after the order in which replies come.
fn order() {
    let arrivals = std::rc::Rc::new(std::cell::Cell::new(0));
    for index in 0..12 {
        let arrivals = arrivals.clone();
        echo(&format!("racer-{index}"), index).create().urn().then(move |_| {
            println!("racer {index} comes as number {}", arrivals.replace(arrivals.get() + 1));
            echo(&format!("place-{}", arrivals.get()), index).create();
            Ok(())
        });
    }
}

fn callbacks(stack: &Stack, fail: bool) {
    stack.transform(Transform::new(async move |resource| {
        if fail {
            bail!("no resource may pass");
        }
        resource.inputs.set("stamp", format!("{:?}", SystemTime::now())).set("owner", "platform");
        Ok(())
    }));
    let created = Hook::new("created", async |event| {
        log::info(format!("hook on {} at {:?}", event.name, SystemTime::now()));
        Ok(())
    });
    let created = created.register();
    echo("watched", 1).options(|o| o.after_create(&created)).create();
}

fn denied() {
    println!("{}", fs::read_to_string("../outside.txt").is_err());
    echo("leak", Asset::Path("linked.txt".into())).create();
}

async fn stopped(first: &Resource, for_ever: fn()) -> Result<()> {
    first.urn().await.known()?;
    println!("this is the last that is heard");
    echo("last", 1).create();
    for_ever();
    Ok(())
}

/// The tests change each of these in a copy.
fn edited(stack: &Stack, case: &str, first: &Resource) -> Result<()> {
    match case {
        "input" => drop(echo("web", object! { "ports" => [80, 443] }).create()),
        "secret" => drop(echo("web", first.output::<String>("value").map(|it| it[..2].to_owned())).create()),
        "option" => drop(echo("web", 1).options(|o| o.protect(true)).create()),
        "added" => ["a"].into_iter().for_each(|name| drop(echo(name, 1).create())),
        "removed" => ["c", "d"].into_iter().for_each(|name| stack.export(name, echo(name, 1).create().urn())),
        "export" => stack.export("size", 3),
        "file" => drop(fs::metadata("note.txt")),
        "answer" => stack.transform(Transform::new(async |resource| {
            resource.inputs.set("team", "blue");
            Ok(())
        })),
        "broken" => assert_eq!(case.len(), 6),
        _ => bail!("there is no case `{case}`"),
    }
    echo("tail", 1).create();
    Ok(())
}
