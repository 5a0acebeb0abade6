//! The sample in `docs/check.md`.

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let region = Invoke::new("aws:index/getRegion:getRegion").call::<Value>();
    let bucket = Resource::custom("aws:s3/bucket:Bucket", "logs")
        .input("tags", object! { "team" => stack.config().require::<String>("team")?, "where" => region })
        .options(|o| o.protect(stack.name() == "prod"))
        .create();
    stack.export("arn", bucket.output::<String>("arn"));
    Ok(())
}

#[test]
fn production_keeps_its_logs() {
    let outcome = wardian::testing::Test::new()
        .stack("prod")
        .config("team", "shop")
        .invoke("aws:index/getRegion:getRegion", |_| Ok(object! { "name" => "eu-west-1" }))
        .resource("aws:s3/bucket:Bucket", |bucket| Ok(object! { "arn" => format!("arn:aws:s3:::{}", bucket.name()) }))
        .update(main)
        .unwrap();

    assert_eq!(outcome.resource("logs").input("tags").at("team"), "shop");
    assert_eq!(outcome.resource("logs").option("protect"), true);
    assert_eq!(outcome.export("arn"), "arn:aws:s3:::logs");
}
