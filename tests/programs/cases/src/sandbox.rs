//! What a program shares with other runs.

use std::sync::atomic::{AtomicU32, Ordering};

use wardian::prelude::*;

use crate::echoed;

pub fn run(stack: &Stack, case: &str) -> Result<()> {
    let config = stack.config();
    match case {
        "own" => {
            static RUNS: AtomicU32 = AtomicU32::new(0);
            let word: String = config.require("word")?;
            println!("the word is {word}");
            stack.export("runs", RUNS.fetch_add(1, Ordering::Relaxed) + 1);
            let fails = word == "fail";
            let word = echoed("held", word).map(move |word| if fails { panic!("this run fails") } else { word });
            stack.export("word", interpolate!("{word} in {}", stack.name()));
        }
        _ => bail!("there is no case `{case}`"),
    }
    Ok(())
}
