//! Programs that fail, or die.

use std::io::Write;

use wardian::prelude::*;
use wardian::spawn;

use crate::parts::*;

cases![
    unreadable_stack,
    callback,
    task,
    logged,
    swallowed,
    invoke,
    rejected_invoke,
    twice,
    mistyped,
    declared_in_map,
    panicking,
    out_of_bounds,
    aborting,
    overflowing,
    exiting,
    greedy,
    indiscreet,
    secretly_named,
];

async fn unreadable_stack(_: Stack) -> Result<()> {
    let network = StackReference::new("organization/model/network").create();
    for index in 0..100 {
        echo(format!("user-{index:02}"), network.output::<String>("region")).create();
    }
    Ok(())
}

async fn callback(_: Stack) -> Result<()> {
    let port = value(&echo("source", "eighty").create()).try_map(|text| {
        let port: u16 = text.parse().context("the port is no number")?;
        Ok(port.to_string())
    });
    let a = echo("a", port).create();
    echo("b", value(&a)).create();
    Ok(())
}

async fn task(_: Stack) -> Result<()> {
    spawn::<()>(async { bail!("nobody awaits this") });
    Ok(())
}

async fn logged(_: Stack) -> Result<()> {
    log::error("the quota is used up");
    echo("after", 1).create();
    Ok(())
}

async fn swallowed(_: Stack) -> Result<()> {
    let _ = group("site").create::<()>(|_| bail!("half of the site is missing"));
    Ok(())
}

async fn invoke(_: Stack) -> Result<()> {
    echo("user", Invoke::new("test:index:fail").call::<Value>()).create();
    Ok(())
}

async fn rejected_invoke(_: Stack) -> Result<()> {
    Invoke::new("test:index:reject").call::<Value>();
    Ok(())
}

async fn twice(_: Stack) -> Result<()> {
    echo("twin", 1).create();
    echo("twin", 2).create();
    Ok(())
}

async fn mistyped(stack: Stack) -> Result<()> {
    stack.export("port", echo("source", "eighty").create().output::<u16>("value"));
    Ok(())
}

async fn declared_in_map(_: Stack) -> Result<()> {
    Output::new(1).map(|number| echo("hidden", number).create());
    Ok(())
}

async fn panicking(_: Stack) -> Result<()> {
    let source = value(&echo("source", "eighty").create());
    let port = source.map(|text| {
        let port: u16 = text.parse().expect("a port");
        port + 1
    });
    echo("user", port).create();
    Ok(())
}

/// The panic's own place is in the standard library.
async fn out_of_bounds(stack: Stack) -> Result<()> {
    let zones = Vec::<u64>::with_capacity(usize::MAX / stage(&stack)? as usize);
    stack.export("zones", std::hint::black_box(zones));
    Ok(())
}

async fn aborting(_: Stack) -> Result<()> {
    std::process::abort()
}

async fn overflowing(stack: Stack) -> Result<()> {
    fn depth(level: u64) -> u64 {
        if std::hint::black_box(level) == u64::MAX { 0 } else { std::hint::black_box(depth(level + 1)) + 1 }
    }
    stack.export("depth", depth(0));
    Ok(())
}

async fn exiting(_: Stack) -> Result<()> {
    echo("first", 1).create().urn().await.known()?;
    std::process::exit(0)
}

async fn greedy(_: Stack) -> Result<()> {
    std::hint::black_box(vec![1_u8; 200 << 20]);
    Ok(())
}

async fn indiscreet(stack: Stack) -> Result<()> {
    let (configured, variant) = (stack.config().require_secret::<String>("token")?, variant(&stack)?);
    let generated = generated("vault").create().output::<String>("password");
    combine((configured, generated)).then::<()>(move |(token, password)| {
        let (head, tail) = password.split_at(7);
        print!("printed {head}");
        std::io::stdout().flush()?;
        println!("{tail} in two");
        eprintln!("complained of {token}");
        log::warn(format!("logged {password}"));
        if variant == "panic" {
            panic!("choked on {token} and {password}");
        }
        bail!("refused {token} and {password}")
    });
    Ok(())
}

async fn secretly_named(_: Stack) -> Result<()> {
    let password = generated("vault").create().output::<String>("password");
    password.then(|password| Ok(echo(password, Output::<String>::deferred().0).create()));
    Ok(())
}
