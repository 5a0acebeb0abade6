//! Uses components and meets policies. The configuration key `case` picks how.

use tagger_component::{Tagger, TaggerArgs};
use wardian::prelude::*;
use wardian::provider::Construct;
use wardian::{Alias, Asset, ResourceBuilder};

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    match stack.config().require::<String>("case")?.as_str() {
        "site" => site(&stack),
        "faulty" => faulty(&stack),
        "local" => local(&stack),
        "governed" => governed(&stack),
        other => bail!("there is no case `{other}`"),
    }
}

fn echo(name: &str) -> ResourceBuilder {
    Resource::custom("test:index:Echo", name)
}

fn site(stack: &Stack) -> Result<()> {
    let generated = Resource::custom("test:index:Gen", "gen").create();
    let pages = [
        object! { "path" => "home", "body" => "Hello" },
        object! { "path" => "admin", "body" => generated.output::<String>("password") },
    ];
    let site = Resource::remote("workshop:web/site:Site", "www")
        .input("host", generated.output::<String>("value"))
        .input("tier", "payAsYouGo")
        .input("pages", pages)
        .input("key", "given-in-the-clear")
        .input("limits", object! { "ratio" => 0.5, "byPath" => object! { "home" => 3 } })
        .input("logo", Asset::Path("logo.svg".into()))
        .create();
    let link = site.method("workshop:web/site:Site/link").input("path", "home").call::<Value>();
    stack.export("link", link);
    stack.export("token", site.output::<String>("adminToken"));
    Ok(())
}

fn faulty(stack: &Stack) -> Result<()> {
    let fault: String = stack.config().require("fault")?;
    let component = Resource::remote("workshop:index:Faulty", "machine").input("fault", fault);
    echo("after").options(|o| o.depends_on(component.create())).create();
    Ok(())
}

fn local(stack: &Stack) -> Result<()> {
    let owner = echo("team").input("name", "storage").create().output("name");
    let tagger = Tagger::declare("tags", TaggerArgs { owner, tags: None }).options(|o| o.protect(true)).create()?;
    echo("record").options(|o| o.depends_on(&tagger).alias(Alias::new().type_token("test:legacy:Echo"))).create();
    stack.export("owner", &tagger.tags["owner"]);
    Ok(())
}

fn governed(stack: &Stack) -> Result<()> {
    let generated = Resource::custom("test:index:Gen", "generated").create();
    let tags = object! { "id" => generated.output::<String>("value"), "budget" => Output::secret("classified") };
    echo("database").input("password", generated.output::<String>("password")).input("tags", tags).create();
    if let Some(password) = stack.config().get::<String>("password")? {
        echo("cache").input("password", password).create();
    }
    Ok(())
}
