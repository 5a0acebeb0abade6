//! `count` resources: side by side when `shape` is `flat`, or each taking the last one's output when it is `chain`.

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let config = stack.config();
    let count: usize = config.get("count")?.unwrap_or(100);
    let chain = match config.get::<String>("shape")?.as_deref() {
        None | Some("flat") => false,
        Some("chain") => true,
        Some(other) => bail!("configuration `scale:shape` is `{other}`: set it to `flat` or `chain`"),
    };

    let mut last: Option<Stash> = None;
    for index in 0..count {
        let name = format!("item-{index}");
        let stash = Stash::new(&name);
        last = Some(match last.filter(|_| chain) {
            Some(previous) => stash.input(previous.output::<Value>()).create(),
            None => {
                let tags = object! { "a" => "1", "b" => "2" };
                stash.input(object! { "index" => index, "name" => name, "tags" => tags }).create()
            }
        });
    }
    if let Some(last) = last {
        stack.export("last", last.output::<Value>());
    }
    Ok(())
}
