//! A module that `tests/check` adds to a new project, with the SDK of `schema.json`.

use pulumi_cloud::{Bucket, Tier, get_region};
use wardian::prelude::*;

pub fn declare(stack: &Stack) {
    let bucket = Bucket::new("logs").tier(Tier::Cold).region(get_region().call().name()).create();
    stack.export("arn", bucket.arn());
    stack.export("uid", bucket.metadata().uid());
}

#[test]
fn keeps_its_logs_cold() {
    let outcome = wardian::testing::Test::new()
        .invoke("cloud:index:getRegion", |_| Ok(object! { "name" => "north" }))
        .resource("cloud:index:Bucket", |bucket| Ok(object! { "arn" => bucket.input("region") }))
        .update(async |stack: Stack| Ok(declare(&stack)))
        .unwrap();
    assert_eq!(outcome.resource("logs").input("tier"), Tier::Cold);
    assert_eq!(outcome.export("arn"), "north");
}
