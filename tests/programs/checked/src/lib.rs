//! The programs of `tests/check`. The configuration key `case` picks one.

mod cases;
mod shop;
#[cfg(test)]
mod tests;

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    match stack.config().get::<String>("case")?.as_deref().unwrap_or("shop") {
        "shop" => shop::run(stack).await,
        "config" => cases::config(&stack),
        "deployed" => cases::deployed(&stack),
        "needs" => cases::needs(&stack),
        "stalls" => cases::stalls(),
        "race" => cases::race().await,
        "clock" => cases::clock(),
        "rude" => cases::rude(&stack),
        "heavy" => cases::heavy().await,
        "refused" => cases::refused(),
        other => bail!("there is no case `{other}`"),
    }
}
