//! Working with outputs: callbacks, tasks, timers and formatting.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use wardian::prelude::*;
use wardian::{sleep, spawn};

use crate::{echo, echoed, generator};

pub async fn run(stack: &Stack, case: &str) -> Result<()> {
    match case {
        "callbacks" => callbacks(stack),
        "tasks" => tasks(stack).await?,
        "recover" => recover(stack),
        "interpolate" => formats(stack),
        "late" | "late-error" => late(case == "late-error"),
        "logs" => logs(),
        _ => bail!("there is no case `{case}`"),
    }
    Ok(())
}

fn callbacks(stack: &Stack) {
    let (text, number) = (echoed("text", "12".to_owned()), echoed("number", 30));
    let parsed = text.try_map(|text| Ok(text.parse::<i32>()?));
    let sum = combine((&parsed, &number)).map(|(a, b)| a + b);
    echo("sum").input("value", &sum).input("constant", 1).input("text", &text).create();
    stack.export("list", combine([&number, &parsed, &sum]));
    stack.export("none", combine(Vec::<Output<u8>>::new()));

    let items = generator("gen").output::<Vec<String>>("items");
    let copies = items.then(|items| Ok(combine(Vec::from_iter(items.iter().map(|it| echoed(it, it.repeat(2)))))));
    stack.export("copies", copies.flatten());

    let (promised, setter) = Output::<i32>::deferred();
    stack.export("deferred", echo("early").input("value", promised).create().output::<i32>("value"));
    setter.set(echoed("late", 5));
}

async fn tasks(stack: &Stack) -> Result<()> {
    let source = generator("gen");
    let password = source.output::<String>("password");
    let known = (&password).await.known()?;
    stack.export("secrecy", (known.is_secret(), format!("{known:?}")));
    echo("kept").input("value", known.map(|password| password.len())).create();

    let number = source.output::<u32>("number");
    let doubled = spawn(async move { Ok(echoed("in-task", number.await.known()?.into_value() * 2)) });
    echo("after-task").input("value", doubled.flatten()).create();
    stack.export("spawned", spawn(async move { Ok(password.await.known()?.value().len()) }));

    let order = Rc::new(RefCell::new(Vec::new()));
    let (sender, receiver) = futures::channel::oneshot::channel();
    let seen = order.clone();
    spawn(async move {
        sleep(Duration::from_millis(20)).await;
        seen.borrow_mut().push("woke");
        sender.send(()).ok().context("nobody listens")
    });
    order.borrow_mut().push("waiting");
    // The sleep that loses must not hold the run up.
    futures::future::select(receiver, sleep(Duration::from_secs(3600))).await;
    stack.export("order", &*order.borrow());
    Ok(())
}

fn recover(stack: &Stack) {
    let parsed = echoed("text", "many".to_owned()).try_map(|text| Ok(text.parse::<u8>()?));
    stack.export("callback", parsed.map(|count| count.to_string()).recover(|error| Ok(error.to_string())));
    let found = Invoke::new("test:index:fail").call::<Value>();
    stack.export("invoke", found.recover(|error| Ok(error.to_string().contains("failed on purpose").into())));
    stack.export("untouched", echoed("fine", 1).recover(|_| Ok(2)));
}

fn formats(stack: &Stack) {
    let (host, port, ratio) = (echoed("host", "db".to_owned()), echoed("port", 255), echoed("ratio", 0.126));
    let (plain, borrowed, width) = ("plain", &&host, 6);
    let texts = [
        interpolate!("nothing"),
        interpolate!(""),
        interpolate!("{}:{}/{}", host, &port, plain,),
        interpolate!("{1}{0}{1}", host, port),
        interpolate!("{name}={value}", name = host, value = port.map(|port| port + 1)),
        interpolate!("{host}:{port} {plain} {borrowed}"),
        interpolate!("{port:#06x}|{host:>4}|{host:?}|{ratio:.2}|{:*^7}", 1 + 1),
        interpolate!("{{{host}}}\t\"\u{e9}\\{port}"),
        interpolate!(r#"{{"host": "\{host}"}}"#),
        interpolate!("{plain:>width$}{host:>width$}"),
        interpolate!("{}", interpolate!("<{host}>")),
    ];
    stack.export("texts", texts);
}

fn late(fails: bool) {
    let slow = Resource::custom("test:index:Slow", "slow").input("millis", 100).create();
    slow.id().try_map(move |id| {
        log::info(format_args!("the callback got {id}"));
        if fails { bail!("too late") } else { Ok(()) }
    });
}

fn logs() {
    let subject = echo("subject").create();
    log::debug("only for debugging");
    log::info("plain news");
    log::warn("mind the gap");
    log::warn_on(&subject, "about the subject");
    println!("to stdout: 100% {{é}}");
    eprintln!("to stderr");
    print!("no newline");
}
