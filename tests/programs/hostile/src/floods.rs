//! Takes ever more of one thing, through the SDK.

use std::collections::BTreeMap;
use std::future::pending;
use std::hint::black_box;
use std::time::Duration;

use wardian::prelude::*;

use crate::ECHO;

const YEAR: Duration = Duration::from_secs(365 * 24 * 3_600);

pub async fn run(name: &str) -> Result<String> {
    let megabyte = "x".repeat(1 << 20);
    let nested = |depth| (0..depth).fold(Value::Null, |inner, _| Value::Map(BTreeMap::from([("in".into(), inner)])));
    for n in 0_u64.. {
        match name {
            "spin" => _ = black_box(n),
            "turns" => wardian::sleep(Duration::ZERO).await,
            "block" => std::thread::sleep(YEAR),
            "wait" => wardian::sleep(YEAR).await,
            "memory" => std::mem::forget(black_box(megabyte.clone())),
            "stack" => _ = recurse(n),
            "tasks" => _ = wardian::spawn(pending::<Result<()>>()),
            "resources" => _ = Resource::custom(ECHO, n.to_string()).create(),
            "calls" => _ = Invoke::new("test:index:lookup").input("value", n).call::<Value>(),
            "timers" => std::mem::forget(wardian::sleep(YEAR)),
            "log" => log::info(&megabyte[..1_000]),
            "empty-lines" => println!(),
            "one-line" => print!("{megabyte}"),
            "errors" => log::error(format_args!("{n} {}", &megabyte[..10_000])),
            "large-value" => return echo(Value::String(megabyte.repeat(2))).await,
            "deep-value" => return echo(nested(100)).await,
            // These two stay within their limits, and take far longer than the CPU time that they are given.
            "nap" => return Ok(format!("{:?}", std::thread::sleep(Duration::from_millis(600)))),
            "slow-provider" => {
                let slow = Resource::custom("test:index:Slow", "slow").input("millis", 600).input("value", "done");
                return Ok(slow.create().output::<String>("value").await.known()?.into_value());
            }
            _ => break,
        }
    }
    bail!("there is no flood `{name}`")
}

async fn echo(value: Value) -> Result<String> {
    Ok(Resource::custom(ECHO, "made").input("value", value).create().id().await.known()?.into_value())
}

fn recurse(depth: u64) -> u64 {
    let frame = black_box([depth; 64]);
    if black_box(true) { recurse(depth + 1) + frame[1] } else { 0 }
}
