//! What a process needs to join a cluster.

use std::fs;

use wardian_cluster_tests::{Cluster, lasting_port};
use wardian_harness::Tools;
use wardian_service_tests::{Served, Site, assert_does_not_start};

#[test]
fn what_is_wrong_is_named_and_no_password_is() {
    let cluster = Cluster::start(Site::default());
    let url = cluster.postgres.url();
    let alone = &mut Served::command(&cluster.site, Tools::wardian(), &[], &["--database", &url]);
    assert_does_not_start(alone, "needs both `--database` and `--temporal`");
    // This makes the key.
    drop(cluster.api_server("api"));
    fs::write(cluster.site.root().join("other key"), format!("wardian-key-1:{}", "0".repeat(64))).unwrap();

    let nobody = format!("127.0.0.1:{}", lasting_port());
    for (flag, value, words) in [
        ("--database", &*url.replace("postgres://", ""), "not PostgreSQL's URL"),
        ("--database", &url.replace("password@", "password-too@"), "password authentication failed"),
        ("--database", &format!("{url}-typo"), "\"wardian-typo\" does not exist"),
        ("--database", &format!("postgres://wardian@{nobody}/wardian"), "cannot be reached"),
        ("--temporal", &nobody, "cannot use Temporal at"),
        ("--temporal-namespace", "typo", "typo is not found"),
        ("--heartbeat-time", "10ms", "from `2s` to `1h`"),
        ("--key-file", "absent", "put a copy there"),
        ("--key-file", "other key", "not the key of this database"),
    ] {
        let printed = assert_does_not_start(cluster.command("worker", "worker").args([flag, value]), words);
        assert!(!printed.contains("the-databases-password"), "{printed}");
    }
}
