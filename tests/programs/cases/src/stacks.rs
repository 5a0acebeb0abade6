//! What the engine has built in: stack references and Stash.

use wardian::prelude::*;

pub fn run(stack: &Stack, case: &str) -> Result<()> {
    let other = || Result::<_>::Ok(StackReference::new(stack.config().require::<String>("other")?).create());
    match case {
        "exporter" => {
            stack.export("network", object! { "ports" => [80, 443] });
            stack.export("password", Output::secret("shared-secret"));
        }
        "reader" => {
            let other = other()?;
            stack.export(
                "network",
                Stash::new("copy").input(other.output::<Value>("network")).create().output::<Value>(),
            );
            stack.export("password", other.output::<String>("password"));
            stack.export("absent", other.output::<Option<String>>("absent").map(|absent| absent.is_none()));
        }
        "misspelt" => stack.export("network", other()?.output::<String>("netwrok")),
        "stash" => {
            let stash = Stash::new("stash").input(stack.config().require::<String>("value")?).create();
            stack.export("first", stash.output::<String>());
            stack.export("latest", stash.input::<String>());
        }
        _ => bail!("there is no case `{case}`"),
    }
    Ok(())
}
