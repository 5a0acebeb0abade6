//! A program that misbehaves as the configuration key `case` says: a topic, a name, and that case's own words.
//!
//! With no case it declares `kept`. No case does, so `kept` is deleted if a run that should fail gets to delete.

mod engine;
mod files;
mod floods;
mod outside;
mod raw;
mod wire;

use wardian::prelude::*;

const ECHO: &str = "test:index:Echo";

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let case: Vec<String> = stack.config().get("case")?.unwrap_or_default();
    let case: Vec<&str> = case.iter().map(String::as_str).collect();
    let got = match case[..] {
        [] => Resource::custom(ECHO, "kept")
            .input("value", "here")
            .create()
            .output::<String>("value")
            .await
            .known()?
            .into_value(),
        ["files", ref words @ ..] => files::run(words)?,
        ["print", ref words @ ..] => return files::run(words).map(|found| println!("{found}")),
        ["flood", name] => floods::run(name).await?,
        ["raw", name] => raw::run(name)?,
        ["wire", ref words @ ..] => wire::run(words),
        ["engine", way, token] => engine::run(&stack, way, token)?,
        ref words => outside::run(&stack, words).await?,
    };
    stack.export("got", got);
    Ok(())
}
