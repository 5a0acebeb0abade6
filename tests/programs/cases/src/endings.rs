//! Three resources, and ways to stop after the first.

use std::hint::black_box;

use wardian::prelude::*;

pub async fn run(case: &str) -> Result<()> {
    let _ = Stash::new("a").input(1).create().urn().await;
    match case {
        "complete" => {}
        "error" => bail!("stopped on purpose"),
        "panic" => panic!("stopped on purpose"),
        "exit" => std::process::exit(0),
        "memory" => drop(black_box(vec![1_u8; 256 << 20])),
        "stall" => std::future::pending().await,
        "file" => drop(std::fs::read("/etc/passwd")?),
        "no-plugin" => {
            for package in ["first", "second", "third"] {
                Resource::custom(&format!("{package}:index:Thing"), package).create();
            }
            return Ok(());
        }
        "logged-error" => {
            log::error("stopped on purpose");
            return Ok(());
        }
        _ => bail!("there is no case `{case}`"),
    }
    Stash::new("b").input(2).create();
    Stash::new("c").input(3).create();
    Ok(())
}
