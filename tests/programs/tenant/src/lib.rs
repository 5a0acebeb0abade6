//! The program of `tests/service`. Each key of its configuration adds one thing to what it does.

mod changes;
mod faults;
mod local;

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let config = stack.config();
    if let Some(word) = config.get::<String>("word")? {
        let count = config.get("count")?.unwrap_or(1);
        let echo = |index| Resource::custom("test:index:Echo", format!("echo-{index}")).input("value", &word).create();
        let last = Vec::from_iter((0..count).map(echo)).pop().context("`count` must not be 0")?;
        stack.export("word", interpolate!("{} in {}", last.output::<String>("value"), stack.name()));
    }
    if let Some(password) = config.get_secret::<String>("password")? {
        let vault = Resource::custom("test:index:Echo", "vault").input("value", &password).create();
        stack.export("password", vault.output::<String>("value"));
        password.map(|password| println!("the password is {password}"));
    }
    if let Some(name) = config.get::<String>("variable")? {
        println!("{name} is {:?}", stack.env(&name)?);
    }
    // The provider creates `held` until the file `until` appears.
    if let Some(until) = config.get::<String>("until")? {
        if config.get("pause")?.unwrap_or(false) {
            std::fs::write(config.require::<String>("started")?, "")?;
            while !std::fs::exists(&until)? {
                wardian::sleep(std::time::Duration::from_millis(50)).await;
            }
        }
        let held = Resource::custom("test:index:Slow", "held").input("started", config.get::<String>("started")?);
        let held = held.input("until", until).create();
        Resource::custom("test:index:Echo", "after").input("value", held.id()).create();
    }
    if let Some(kind) = config.get::<String>("type")? {
        Resource::custom(&kind, "typed").input("message", config.get_secret::<String>("password")?).create();
    }
    if let Some(other) = config.get::<String>("other")? {
        stack.export("theirs", StackReference::new(other).create().output::<String>("password"));
    }
    for other in config.get::<Vec<String>>("others")?.unwrap_or_default() {
        stack.export(&other, StackReference::new(&other).create().output::<String>("password"));
    }
    if let Some(owner) = config.get::<String>("owner")? {
        let tagger = Resource::remote("tagger:index:Tagger", "tags").input("owner", owner).create();
        stack.export("tags", tagger.output::<Value>("tags"));
    }
    if let Some(password) = config.get::<String>("plain-password")? {
        Resource::custom("test:index:Echo", "user").input("password", password).create();
    }
    if let Some(url) = config.get::<String>("fetch")? {
        stack.export("fetched", wardian::http::get(url).text());
    }
    if let Some(path) = config.get::<String>("probe")? {
        println!("it exists: {:?}", std::fs::exists(path).map_err(|error| error.kind()));
    }
    if config.get("spell")?.unwrap_or(false) {
        let password = Resource::custom("test:index:Gen", "made").create().output::<String>("password");
        password.map(|password| println!("{:?}", Vec::from_iter(password.chars())));
    }
    if let Some(keys) = config.get::<Vec<String>>("show")? {
        keys.iter().try_for_each(|key| config.require::<String>(key).map(|text| stack.export(key, text)))?;
    }
    for line in 0..config.get("lines")?.unwrap_or(0) {
        println!("{line:60}");
    }
    changes::run(&stack)?;
    local::run(&stack)?;
    config.get::<String>("fault")?.map_or(Ok(()), |fault| faults::commit(&fault))
}
