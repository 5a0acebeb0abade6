use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use wardian::prelude::*;
use wardian::testing::Test;
use wardian::{Command, Transform, http};

use super::{deployable_shop, shop};

#[test]
fn an_update_gets_every_answer() {
    let outcome = deployable_shop().stack("prod").secret_config("password", "hunter2").update(crate::main).unwrap();
    let names = Vec::from_iter(outcome.resources().iter().map(|resource| resource.name()));
    assert_eq!(names, ["acme/network/prod", "cluster", "europe", "server", "site", "www", "zone"]);

    let server = outcome.resource("server");
    assert_eq!(server.type_token(), "cloud:compute:Server");
    assert_eq!([server.input("image"), server.input("replicas")], [12, 2]);
    assert_eq!(server.input("subnet"), "net-1");
    assert_eq!(server.input("tags"), object! { "stack" => "prod" });
    assert_eq!(server.input("absent"), ());
    assert!(server.input("password") == "hunter2" && server.input("password").is_secret());
    assert_eq!([server.output("id"), server.option("parent"), server.option("provider")], ["i-9", "site", "europe"]);
    assert_eq!(server.option("protect"), true);

    let record = outcome.resource("www");
    assert_eq!([record.input("zone"), record.output("id")], ["Z1.test", "www-id"]);
    assert_eq!(record.option("dependsOn"), ["server", "zone"]);
    assert_eq!(record.option("dependsOn").at(1), "zone");
    assert_eq!(record.option("parent"), ());

    let exports = ["url", "owner", "endpoint", "token"].map(|name| outcome.export(name));
    assert_eq!(exports, ["https://10.0.0.9", "ops", "3 nodes", "t0ken"]);
    assert_eq!(exports.map(|export| export.is_secret()), [false, false, false, true]);
    assert_eq!(outcome.export("legacy"), false);
    assert!(outcome.warnings().is_empty());
}

#[test]
fn a_preview_reads_and_creates_nothing() {
    let never = |_: &_| -> Result<()> { panic!("a preview creates nothing") };
    let outcome = shop().config("replicas", 5).resource("cloud:compute:Server", never).preview(crate::main).unwrap();
    assert_eq!(outcome.export("replicas"), 5);
    assert_eq!(outcome.resource("www").input("zone"), "Z1.test");
    assert!(["url", "owner", "endpoint"].iter().all(|name| outcome.export(name).is_unknown()));
    assert!(["id", "address"].iter().all(|name| outcome.resource("server").output(name).is_unknown()));
    assert_ne!(outcome.export("url"), outcome.export("url"));
    assert_eq!(format!("{:?}", outcome.export("url")), "unknown");
}

#[test]
fn a_skipped_then_is_a_warning() {
    let program = async |_| {
        Resource::custom("cloud:index:Disk", "disk").create().id().then(|id| Ok(Stash::new(id).input(1).create()));
        Ok(())
    };
    assert_eq!(Test::new().preview(program).unwrap().warnings(), ["partial-preview"]);
    assert_eq!(Test::new().update(program).unwrap().resource("disk-id").input("input"), 1);
}

#[test]
fn configuration_may_be_structured_and_of_any_namespace() {
    let test = Test::new().config("ports", [80, 443]).config("cloud:region", "eu").env("MODE", "fast");
    let outcome = test.update(async |stack: Stack| {
        stack.export("ports", stack.config().require::<Vec<u16>>("ports")?);
        stack.export(
            "place",
            [stack.project().into(), stack.name().into(), stack.config().require::<String>("cloud:region")?],
        );
        stack.export("variables", [stack.env("MODE")?, stack.env("PATH")?]);
        Ok(())
    });
    let outcome = outcome.unwrap();
    assert_eq!(outcome.export("ports").read::<Vec<u16>>(), [80, 443]);
    assert_eq!(outcome.export("place"), ["checked", "test", "eu"]);
    assert_eq!(outcome.export("variables"), [Some("fast"), None]);
}

#[test]
fn requests_and_commands_are_mocked() {
    let mut seen = Vec::new();
    let test = Test::new()
        .http("https://api.test/", |_| Ok(object! { "status" => 404 }))
        .http("https://api.test/ports", |request| {
            seen.push((request.at("method"), request.at("headers").at("x-key"), request.at("body")));
            Ok(object! { "body" => [80, 443] })
        })
        .command("git", |arguments| Ok(arguments.read::<Vec<String>>().join("+")));
    let outcome = test.update(async |stack: Stack| {
        stack.export("ports", http::post("https://api.test/ports?a").header("X-Key", "k").body("b").json::<Vec<u16>>());
        stack.export("status", http::get("https://api.test/other").send().map(|response| response.status()));
        stack.export("commit", Command::new("git").args(["rev-parse", "HEAD"]).run());
        Ok(())
    });
    let outcome = outcome.unwrap();
    assert_eq!(outcome.export("ports"), [80, 443]);
    assert_eq!(outcome.export("status"), 404);
    assert_eq!(outcome.export("commit"), "rev-parse+HEAD");
    assert_eq!(format!("{seen:?}"), r#"[("POST", "k", "b")]"#);
}

#[test]
fn transforms_apply_and_sleeps_end_in_their_order() {
    let woken = Rc::new(RefCell::new(Vec::new()));
    let order = woken.clone();
    let outcome = Test::new().update(async move |stack: Stack| {
        stack.transform(Transform::new(async |resource| {
            resource.inputs.set("owner", "ops");
            Ok(())
        }));
        Resource::custom("cloud:index:Disk", "disk").create();
        for hours in [3, 1, 2] {
            let order = order.clone();
            wardian::spawn(async move {
                wardian::sleep(Duration::from_secs(hours * 3_600)).await;
                order.borrow_mut().push(hours);
                Ok(())
            });
        }
        Ok(())
    });
    assert_eq!(outcome.unwrap().resource("disk").input("owner"), "ops");
    assert_eq!(*woken.borrow(), [1, 2, 3]);
}

#[test]
fn threads_share_nothing() {
    std::thread::scope(|scope| {
        for replicas in 0..8 {
            scope.spawn(move || {
                let outcome = deployable_shop().config("replicas", replicas).update(crate::main).unwrap();
                assert_eq!(outcome.export("replicas"), replicas);
            });
        }
    });
}
