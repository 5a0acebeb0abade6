//! Three resources, and six ways to lose one. Deploy it with `case` set to `none`, then try the others: each fails with
//! one report, and deletes nothing.

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let case: String = stack.config().get("case")?.unwrap_or_else(|| "none".into());
    let network = Stash::new("network").input("10.0.0.0/16").create();

    let (address, set_address) = Output::<String>::deferred();
    let server = Stash::new("server").input(address).create();
    let record = Stash::new("record").input(server.output::<String>());

    match case.as_str() {
        "none" | "abandoned" => set_address.set(network.output()),
        "never-resolved" => {}
        "cycle" => set_address.set(server.output()),
        "error" => bail!("the network has no free address"),
        "panic" => panic!("the network has no free address"),
        "exit" => std::process::exit(0),
        _ => bail!("`case` must be none, never-resolved, cycle, abandoned, error, panic or exit, not `{case}`"),
    }

    if case != "abandoned" {
        stack.export("address", record.create().output::<String>());
    }
    Ok(())
}
