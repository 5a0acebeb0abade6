//! Secrets that lose their marks on the way, and failures that come of secrets.

use std::collections::BTreeMap;

use serde::Deserialize;
use wardian::prelude::*;

use crate::parts::*;

cases![unmarked, named, alike, copied, revealed, structured, recovered, failed, exporter, reader];

fn password(stack: &Stack) -> Result<Output<String>> {
    stack.config().require_secret("password")
}

async fn unmarked(stack: Stack) -> Result<()> {
    let made = generated("made").create().output::<String>("password");
    let exports = stack.clone();
    password(&stack)?.then(move |text| {
        Stash::new("app").input(format!("pg://u:{text}@h")).create();
        echo("nested", object! { "public" => "in the clear", "url" => [format!("pg://u:{text}@h")] }).create();
        echo("encoded", serde_json::json!({ "password": text }).to_string()).create();
        exports.export("url", format!("pg://u:{text}@h"));
        Ok(())
    });
    echo("awaited", format!("<{}>", made.await.known()?.into_value())).create();
    Ok(())
}

async fn named(stack: Stack) -> Result<()> {
    let text = password(&stack)?.await.known()?.into_value();
    match variant(&stack)?.as_str() {
        "export" => stack.export(&text, 1),
        "option" => _ = echo("user", 1).options(|o| o.ignore_changes([&text])).create(),
        _ => _ = echo(format!("db-{text}"), 1).create(),
    }
    Ok(())
}

async fn alike(stack: Stack) -> Result<()> {
    let user = echo("password", value(&generated("source").create())).input("password", password(&stack)?);
    let user = user.options(|o| o.additional_secret_outputs(["password"])).create();
    stack.export("password", user.output::<String>("password"));
    Ok(())
}

async fn copied(stack: Stack) -> Result<()> {
    let found = |text: &str| lookup(text).call::<Found>().map(|found| found.value);
    let passed_on = found("only-passed-on");
    stack.export("secret", passed_on.to_secret());
    stack.export("plain", combine((&passed_on, found("later"))).map(|(text, _)| text));
    found("taken-as-text").to_secret().then(|text| Ok(echo("taken", text).create()));
    Ok(())
}

async fn revealed(stack: Stack) -> Result<()> {
    let shown = password(&stack)?.to_plain();
    echo("direct", &shown).create();
    stack.export("formatted", interpolate!("<{shown}>"));
    Ok(())
}

async fn structured(stack: Stack) -> Result<()> {
    #[derive(Clone, Deserialize)]
    struct Database {
        name: String,
        password: String,
    }
    let is_misnamed = variant(&stack)? == "misnamed";
    stack.config().require_secret::<Database>("database")?.then(move |Database { name, password }| {
        let title = if is_misnamed { &password } else { &name };
        echo(title, &name).input("password", &password).create();
        Ok(())
    });
    Ok(())
}

async fn recovered(stack: Stack) -> Result<()> {
    let number = generated("made").create().output::<u32>("password");
    stack.export("mistyped", number.map(|number| number.to_string()).recover(|error| Ok(error.to_string())));
    let reversed = password(&stack)?.try_map(|text| -> Result<String> { bail!("{}", text.to_uppercase()) });
    stack.export("failed", reversed.recover(|error| Ok(error.to_string())));
    Ok(())
}

async fn failed(stack: Stack) -> Result<()> {
    let config = stack.config();
    match variant(&stack)?.as_str() {
        "panic" => _ = password(&stack)?.map(|text| text[..1000].to_owned()),
        "error" => _ = password(&stack)?.try_map(|text| -> Result<()> { bail!("bad: {}", text.to_uppercase()) }),
        "awaited" => bail!("bad: {}", password(&stack)?.await.known()?.into_value().to_uppercase()),
        "map" => stack.export("map", config.require_secret::<BTreeMap<String, u32>>("password")?),
        _ => stack.export("number", config.require_secret::<u8>("password")?),
    }
    Ok(())
}

async fn exporter(stack: Stack) -> Result<()> {
    stack.export("logins", Output::secret(BTreeMap::from([("app".to_owned(), "shared-secret".to_owned())])));
    stack.export("zone", "north");
    Ok(())
}

async fn reader(stack: Stack) -> Result<()> {
    let name: String = stack.config().require("other")?;
    let other = StackReference::new(&name).create();
    match variant(&stack)?.as_str() {
        "plain" => stack.export("zone", other.output::<String>("zone")),
        "twice" => _ = StackReference::new(&name).create(),
        _ => stack.export("logins", other.output::<BTreeMap<String, String>>("logins")),
    }
    Ok(())
}
