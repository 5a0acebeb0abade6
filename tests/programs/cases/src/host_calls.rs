//! What the host does for a program that is granted it: HTTP, commands, variables and the check of the CLI's version.

use std::collections::BTreeMap;

use wardian::prelude::*;
use wardian::{Command, Hook, http};

use crate::{echo, generator};

pub fn run(stack: &Stack, case: &str) -> Result<()> {
    let config = stack.config();
    let url = |path: &str| Ok::<_, Error>(format!("http://{}{path}", config.require::<String>("server")?));
    match case {
        "granted" => {
            stack.require_pulumi_version(">=3.0.0");
            stack.export("variable", (stack.env("COLOUR")?, std::env::var("COLOUR").ok(), stack.env("COLOUR_UNSET")?));
            stack.export("file", std::fs::read_to_string("note.txt")?);

            let token = Output::secret("hunter2".to_owned());
            let posted = http::post(url("/echo")?).header("X-Token", &token).json_body(object! { "size" => 3 });
            stack.export("posted", posted.json::<BTreeMap<String, Value>>());
            stack.export("moved", http::get(url("/moved")?).text());
            let missing = http::get(url("/missing")?).send();
            stack.export("missing", missing.map(|it| (it.status(), it.header("Content-Length").map(str::to_owned))));
            let fallback = http::get(url("/missing")?).text().recover(|error| Ok(error.to_string()));
            stack.export("recovered", fallback);

            let late = generator("late").output::<String>("value");
            let printed = Command::new("printf").arg("%s|%s").arg("$HOME; `x`").arg(&late).run();
            stack.export("printed", combine((printed, late)).map(|(printed, late)| printed.replace(&late, "LATE")));
            let hook = Hook::new("mark", async |event| {
                Command::new("touch").arg(format!("{} made", event.name)).run().await.known()?;
                Ok(())
            });
            let hook = hook.register();
            echo("hooked").options(|o| o.after_create(&hook)).create();
        }
        "failing" => {
            let secret = Output::secret("hunter2".to_owned());
            stack.export("listed", Command::new("ls").arg(&secret).run());
            stack.export("absent", Command::new("no-such-program").run());
            stack.export("no URL", http::get("example").text());
            stack.export("not JSON", http::get(url("/text")?).json::<Value>());
        }
        "version" => drop(stack.require_pulumi_version("<3.0.0")),
        _ => bail!("there is no case `{case}`"),
    }
    Ok(())
}
