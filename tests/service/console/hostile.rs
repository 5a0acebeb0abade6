//! A program whose names, values, logs and source all hold markup and a terminal's escapes.

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let text: String = stack.config().require("text")?;
    println!("{text}");
    let echo = |name: &str| Resource::custom("test:index:Echo", format!("{name}{text}"));
    echo("named").input(&text, &text).input("value", format!("{text}\nsecond line")).create();
    stack.export(&text, &text);
    if stack.config().get("stall")?.unwrap_or(false) {
        let (never, _setter) = Output::<String>::deferred(); // </pre><img src=x onerror=alert(1)>
        echo("stuck").input(&text, never).create().id().await.known()?;
    }
    Ok(())
}
