//! A program that uses much of the SDK. Each release keeps a copy, with all that it stored.

use std::collections::HashSet;
use std::time::{Duration, Instant, SystemTime};

use pulumi_test::{Disk, Echo, Tier, look_up};
use wardian::prelude::*;
use wardian::{Asset, Hook, Transform};

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let config = stack.config();
    let password = config.require_secret::<String>("password")?;
    stack.transform(Transform::new(async |resource| {
        if resource.name == "server"
            && let Some(tags) = resource.inputs.map_mut("tags")
        {
            tags.set("owner", "shop");
        }
        Ok(())
    }));
    let greet = Hook::new("greet", async |event| {
        log::info(format!("made {}", event.name));
        Ok(())
    });
    let greet = greet.register();

    let (address, set_address) = Output::<String>::deferred();
    let server = Component::new("shop:index:Site", "site").create(|site| {
        let server = Echo::new("server")
            .text(interpolate!("https://{}", &address))
            .key(&password)
            .disks([Disk::new().size(8).tier(Tier::Hot)])
            .tags(map! { "kind" => "web" })
            .options(|o| o.after_create(&greet).ignore_changes(["nothing"]))
            .create();
        site.export("url", server.text());
        Ok(server)
    })?;
    let untyped = Resource::custom("test:index:Echo", "untyped")
        .input("page", Asset::Text("<h1>Shop</h1>".into()))
        .input("numbers", object! { "whole" => 1, "half" => 0.5, "list" => [true, false] })
        .options(|o| o.depends_on(&server))
        .create();
    let size = server.disks().at(0).size();
    size.then(|size| Ok(Stash::new(format!("disk-{size}")).input(size).create()));

    stack.export("url", server.text().map(|url| url.to_uppercase()));
    stack.export("password", server.key());
    stack.export("found", look_up().name(untyped.id()).call().found());

    wardian::sleep(Duration::from_millis(1)).await;
    if config.get("touches-wasi")?.unwrap_or(false) {
        touch_wasi()?;
    }
    if !config.get("forgets")?.unwrap_or(false) {
        set_address.set("shop.example".to_owned());
    }
    Ok(())
}

/// Makes each kind of call that a recording has to answer.
fn touch_wasi() -> Result<()> {
    let (began, _) = (Instant::now(), SystemTime::now());
    std::thread::sleep(Duration::from_millis(1));
    std::fs::create_dir("out/new")?;
    std::fs::write("out/new/note", "written")?;
    std::fs::rename("out/new/note", "out/note")?;
    let names: HashSet<_> = std::fs::read_dir("out")?.flatten().map(|entry| entry.file_name()).collect();
    let (text, size) = (std::fs::read_to_string("out/note")?, std::fs::metadata("out/note")?.len());
    std::fs::remove_file("out/note")?;
    log::info(format!("{} names, and {size} bytes {text}: {}", names.len(), began.elapsed() > Duration::ZERO));
    Ok(())
}

#[test]
fn the_url_is_exported() {
    let test = wardian::testing::Test::new().secret_config("password", "hunter2");
    let outcome = test.invoke("test:index:lookUp", |_| Ok(object! { "found" => true })).update(main).unwrap();
    assert_eq!(outcome.export("url"), "HTTPS://SHOP.EXAMPLE");
}
