//! A correct program for a provider that is not there, with one of everything that needs an answer.

use std::collections::BTreeMap;

use wardian::object;
use wardian::prelude::*;

pub async fn run(stack: Stack) -> Result<()> {
    let replicas: u32 = stack.config().require("replicas")?;
    let password = stack.config().get_secret::<String>("password")?;
    stack.require_pulumi_version(">=3.0.0");

    let europe = Resource::provider("cloud", "europe").input("region", "eu").options(|o| o.version("2.1.0")).create();
    let image = Invoke::new("cloud:index:getImage").input("name", "debian").call::<BTreeMap<String, u32>>();
    let subnet = StackReference::new("acme/network/prod").create().output::<String>("subnet");
    let zone = Resource::read("cloud:dns:Zone", "zone", "Z1").create();

    let address = Component::new("shop:index:Site", "site").create(|_| {
        let server = Resource::custom("cloud:compute:Server", "server")
            .input("image", image.map(|image| image["number"]))
            .input("replicas", replicas)
            .input("subnet", subnet)
            .input("password", password)
            .input("tags", object! { "stack" => stack.name() })
            .options(|o| o.provider(&europe).protect(true))
            .create();
        // The provider adds this tag, so an echo of the inputs would fail here.
        stack.export("owner", server.output::<BTreeMap<String, String>>("tags").map(|tags| tags["owner"].clone()));
        stack.export("replicas", server.output::<u32>("replicas"));
        Ok(server.output::<String>("address"))
    })?;
    Resource::custom("cloud:dns:Record", "www")
        .input("zone", zone.output::<String>("name"))
        .input("value", &address)
        .create();

    let cluster = Resource::remote("kube:index:Cluster", "cluster").input("nodes", 3).create();
    stack.export("endpoint", cluster.output::<String>("endpoint"));
    let login = cluster.method("kube:index:Cluster/login").call::<BTreeMap<String, String>>();
    stack.export("token", login.map(|login| login["token"].clone()));
    stack.export("legacy", Resource::exists("cloud:compute:Server", "i-1").call::<bool>());
    stack.export("url", interpolate!("https://{address}"));
    Ok(())
}
