//! Unit tests as a user writes them. `tests/check` runs them with `cargo test`.

mod failures;
mod manual;
mod mocks;

use wardian::prelude::*;
use wardian::testing::Test;

/// All that the shop asks in a preview too.
fn shop() -> Test<'static> {
    Test::new()
        .invoke("cloud:index:getImage", |_| Ok(object! { "number" => 12 }))
        .invoke("cloud:compute:Server", |arguments| Ok(arguments.at("id") == "i-2"))
        .invoke("kube:index:Cluster/login", |_| Ok(object! { "token" => Output::secret("t0ken") }))
        .resource("pulumi:pulumi:StackReference", |_| Ok(object! { "outputs" => object! { "subnet" => "net-1" } }))
        .resource("cloud:dns:Zone", |zone| {
            Ok(object! { "name" => format!("{}.test", zone.output("id").read::<String>()) })
        })
}

fn deployable_shop() -> Test<'static> {
    shop()
        .resource("kube:index:Cluster", |cluster| {
            Ok(object! { "endpoint" => format!("{:?} nodes", cluster.input("nodes")) })
        })
        .resource("cloud:compute:Server", |_| {
            Ok(object! { "id" => "i-9", "address" => "10.0.0.9", "tags" => object! { "owner" => "ops" } })
        })
}
