//! `count` resources: side by side when `shape` is `flat`, or each taking the last one's output when it is `chain`.
//!
//! The shape `stall` is a chain that waits for a value which is never set, beside two resources that do not.

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let config = stack.config();
    let count: usize = config.get("count")?.unwrap_or(100);
    let (chain, stall) = match config.get::<String>("shape")?.as_deref() {
        None | Some("flat") => (false, false),
        Some("chain") => (true, false),
        Some("stall") => (true, true),
        Some(other) => bail!("configuration `scale:shape` is `{other}`: set it to `flat`, `chain` or `stall`"),
    };

    let mut last: Option<Stash> = None;
    for index in 0..count {
        let name = format!("item-{index}");
        let stash = Stash::new(&name);
        last = Some(match last.filter(|_| chain) {
            Some(previous) => stash.input(previous.output::<Value>()).create(),
            None if stall => stash.input(Output::<String>::deferred().0).create(),
            None => {
                let tags = object! { "a" => "1", "b" => "2" };
                stash.input(object! { "index" => index, "name" => name, "tags" => tags }).create()
            }
        });
    }
    if stall {
        let bystander = Stash::new("bystander").input("waits for nothing").create();
        Stash::new("latecomer").input(bystander.input::<String>()).create();
    }
    if let Some(last) = last {
        stack.export("last", last.output::<Value>());
    }
    Ok(())
}
