//! A provider with every kind of input, a method, and a component that goes wrong as it is told to.

use std::collections::{BTreeMap, HashMap};

use wardian::prelude::*;
use wardian::provider::{Construct, Provider, Schema};
use wardian::{Archive, Asset, Hook};

/// Pages behind one address.
///
/// Each page is a resource of its own.
#[derive(Schema)]
pub struct Site {
    /// Where it is served.
    pub url: Output<String>,
    #[schema(secret)]
    pub(crate) admin_token: Output<String>,
    tier: Tier,
    note: Option<String>,
}

#[derive(Schema)]
pub struct SiteArgs {
    /// The name in its address.
    host: Output<String>,
    #[schema(default = 443)]
    port: u16,
    tier: Option<Tier>,
    pages: Vec<Page>,
    #[schema(secret, rename = "key")]
    signing_key: Output<Option<String>>,
    limits: Option<Output<Limits>>,
    headers: Option<HashMap<String, Output<Vec<String>>>>,
    logo: Option<Asset>,
    files: Option<Output<Archive>>,
    r#type: Option<Output<Value>>,
}

/// How much a site may cost.
#[derive(Schema, Clone, Copy)]
enum Tier {
    /// Nothing.
    Free,
    PayAsYouGo,
    #[schema(rename = "FLAT")]
    Flat,
}

#[derive(Schema)]
struct Page {
    path: String,
    body: Output<String>,
    below: Option<Vec<Page>>,
}

#[derive(Schema, Clone)]
struct Limits {
    ratio: f64,
    strict: Option<bool>,
    by_path: BTreeMap<String, i64>,
}

impl Construct for Site {
    const TYPE: &str = "workshop:web/site:Site";
    type Args = SiteArgs;

    fn construct(_: &Stack, name: &str, args: SiteArgs) -> Result<Self> {
        let farewell = Hook::new(format!("{name}-farewell"), async |event| {
            log::info(format!("taking down {}", event.name));
            Ok(())
        });
        let farewell = farewell.register();
        for page in &args.pages {
            echo(format!("{name}-{}", page.path)).inputs(page).options(|o| o.before_delete(&farewell)).create();
        }
        let server = echo(format!("{name}-server"))
            .input("host", args.host)
            .input("settings", object! { "key" => args.signing_key, "limits" => args.limits, "logo" => args.logo })
            .create();
        Ok(Self {
            url: interpolate!("https://{}:{}", server.output::<String>("host"), args.port),
            admin_token: Output::new(format!("{name}-token")),
            tier: args.tier.unwrap_or(Tier::Free),
            note: None,
        })
    }
}

#[track_caller]
fn echo(name: String) -> wardian::ResourceBuilder {
    Resource::custom("test:index:Echo", name)
}

#[derive(Schema)]
struct LinkArgs {
    path: Output<String>,
}

#[derive(Schema)]
struct Link {
    href: Output<String>,
}

#[derive(Schema)]
struct Faulty;

#[derive(Schema)]
struct FaultyArgs {
    fault: String,
}

impl Construct for Faulty {
    const TYPE: &str = "workshop:index:Faulty";
    type Args = FaultyArgs;

    fn construct(stack: &Stack, name: &str, args: FaultyArgs) -> Result<Self> {
        let (value, set_value) = Output::<String>::deferred();
        Resource::custom("test:index:Echo", format!("{name}-part")).input("value", value).create();
        match args.fault.as_str() {
            "stall" => {}
            "panic" => panic!("the lathe is on fire"),
            "snoop" => set_value.set(std::fs::read_to_string(stack.config().require::<String>("file")?)?),
            _ => set_value.set("sound".to_owned()),
        }
        Ok(Self)
    }
}

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    Provider::new("workshop", "1.2.3")
        .description("Components for tests.")
        .component::<Site>()
        .method("workshop:web/site:Site/link", "The address of a page.", |site, args: LinkArgs| {
            Ok(Link { href: interpolate!("{}/{}", site.output::<String>("url"), args.path) })
        })
        .component::<Faulty>()
        .serve()
}
