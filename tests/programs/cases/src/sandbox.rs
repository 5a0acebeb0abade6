//! What a program can reach outside itself, and what it shares with other runs.

use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;
use std::{env, fs};

use wardian::prelude::*;

use crate::echoed;

pub fn run(stack: &Stack, case: &str) -> Result<()> {
    let config = stack.config();
    match case {
        "reach" => {
            let (file, listener): (String, SocketAddr) = (config.require("file")?, config.require("listener")?);
            let reached = object! {
                "relative file" => fs::read("Pulumi.yaml").is_ok(),
                "absolute file" => fs::read(&file).is_ok(),
                "new file" => fs::write(format!("{file}.copy"), "").is_ok(),
                "variable" => env::var_os("PULUMI_STACK").is_some(),
                "any variable" => env::vars_os().next().is_some(),
                "listener" => TcpStream::connect_timeout(&listener, Duration::from_secs(5)).is_ok(),
            };
            stack.export("reached", reached);
        }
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
