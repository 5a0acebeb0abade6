//! The executables that users get by default, which have neither of the features `cluster` and `testing`.

use std::process::Command;

use wardian_harness::{Running, Tools};
use wardian_service_tests::Site;

#[test]
#[ignore = "needs the default build in WARDIAN_EXECUTABLES; `make test` runs it on that"]
fn each_of_a_clusters_commands_says_how_to_get_the_feature() {
    let temporal = ["--temporal", "127.0.0.1:1"];
    for (command, options) in [("serve", &temporal[..]), ("worker", &temporal), ("migrate", &[])] {
        let site = Site::default();
        let mut wardian = Command::new(Tools::wardian());
        wardian.env_clear().arg(command).arg("--data-dir").arg(site.data());
        wardian.args(["--database", "postgres://wardian@127.0.0.1:1/wardian"]).args(options);
        let finished = Running::start(&mut wardian).finish();
        assert!(!finished.status.success(), "{finished}");
        assert!(finished.text().contains("built without PostgreSQL and Temporal"), "{finished}");
    }
}
