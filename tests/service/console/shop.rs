//! The program of the console's demo. Its servers are files in the folder `cloud`, which the test provider keeps.

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let config = stack.config();
    let cloud: String = config.require("cloud")?;
    let release: String = config.require("release")?;
    let replicas: u32 = config.get("replicas")?.unwrap_or(2);
    let cache_generation: u32 = config.get("cache-generation")?.unwrap_or(1);
    let password = config.require_secret::<String>("password")?;
    let stored = |name: &str| server(name).input("folder", &cloud);

    Component::new("shop:index:Storage", "storage").create(|_| {
        stored("database").input("label", "postgres 17").input("password", &password).create();
        Ok(stored("cache").input("label", "valkey 8").input("generation", cache_generation).create())
    })?;
    Component::new("shop:index:Web", "web").create(|_| {
        for index in 0..replicas {
            stored(&format!("web-{index}")).input("label", format!("storefront:{release}")).create();
        }
        Ok(())
    })?;

    if config.get("tls")?.unwrap_or(false) {
        let (address, set_address) = Output::<String>::deferred();
        let certificate = server("certificate").input("domain", address).create();
        let balancer = server("balancer").input("certificate", certificate.id()).create();
        set_address.set(balancer.id());
        server("dns-record").input("target", balancer.id()).create();
    }

    println!("{replicas} replicas of storefront:{release}");
    stack.export("url", format!("https://{}.shop.example", stack.name()));
    stack.export("database-password", password);
    Ok(())
}

#[track_caller]
fn server(name: &str) -> wardian::ResourceBuilder {
    Resource::custom("test:index:Server", name)
}
