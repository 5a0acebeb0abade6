//! What a service needs to start, and how it is reached.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use wardian_client::Client;
use wardian_client::ErrorKind::{Connection, Unauthenticated};
use wardian_harness::Tools;
use wardian_service_tests::{Served, Site, assert_does_not_start, assert_refused, write_certificate};

#[test]
fn it_does_not_start_with_what_is_wrong_or_unsafe() {
    let site = Site::default();
    let serve = |flags: &[&str]| Served::command(&site, Tools::wardian(), &[], flags);
    fs::write(site.root().join("typo.yaml"), "concurency: 4\n").unwrap();
    for (flags, words) in [
        (&["--config", "typo.yaml"][..], "concurrency"),
        (&["--retention", "30"], "with its unit"),
        (&["--listen", "192.0.2.1:7780"], "in the clear"),
        (&["--tls-key", "key.pem"], "needs both"),
        (&["--share", "."], "keep the two apart"),
        (&["--pulumi", "absent"], "cannot find the Pulumi CLI"),
    ] {
        assert_does_not_start(&mut serve(flags), words);
    }
    assert_does_not_start(serve(&["--confinement", "bubblewrap"]).env("PATH", "/nonexistent"), "`--confinement none`");

    let old_cli = site.root().join("old-pulumi");
    fs::write(&old_cli, "#!/bin/sh\necho v3.216.0\n").unwrap();
    fs::set_permissions(&old_cli, fs::Permissions::from_mode(0o755)).unwrap();
    assert_does_not_start(&mut serve(&["--pulumi", "old-pulumi"]), "3.217.0");

    // Without bubblewrap, a weaker confinement has to be asked for by name.
    assert_does_not_start(serve(&[]).env("PATH", "/nonexistent"), "`--confinement landlock`");
    let mut command = serve(&["--confinement", "landlock"]);
    command.env("PATH", "/nonexistent");
    let mut served = Served::adopt(command, site, &[]);
    assert_eq!(served.confinement(), "landlock");
    let again = || Served::command(&served.site, Tools::wardian(), &[], &[]);
    assert_does_not_start(&mut again(), "another `wardian serve`");
    served.process.kill();
    served.process.finish();
    fs::write(served.site.data().join("key"), format!("wardian-key-1:{}", "0".repeat(64))).unwrap();
    assert_does_not_start(&mut again(), "not the key of this database");
}

#[tokio::test]
async fn it_serves_tls_and_health_from_a_file_saved_on_windows() {
    let site = Site::default();
    write_certificate(site.root(), "the key.pem", "chain.pem");
    let file = "\u{feff}tls-certificate: chain.pem\r\ntls-key: the key.pem\r\n";
    fs::write(site.root().join("serve.yaml"), file).unwrap();
    let served = Served::start_at(site, &["--config", "serve.yaml"]);
    let pem = fs::read(served.site.root().join("chain.pem")).unwrap();
    let token = served.operator_token();

    let operator = Client::builder(&served.url, &token).ca_certificate(pem.clone()).connect().await.unwrap();
    assert_eq!(operator.list_tenants().into_vec().await.unwrap(), []);
    assert_refused(Client::connect(&served.url.replace("https", "http"), &token).await, Connection, "cannot reach");

    let trust = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem));
    let channel =
        Endpoint::from_shared(served.url.clone()).unwrap().tls_config(trust).unwrap().connect().await.unwrap();
    let health = HealthClient::new(channel).check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(health.get_ref().status(), ServingStatus::Serving);
}

#[tokio::test]
async fn a_lost_operators_token_can_be_replaced() {
    let served = Served::start(&[]);
    let old = served.operator_token();
    let data = served.site.data();
    for private in ["operator-token", "key", "records", "projects"] {
        assert_eq!(fs::metadata(data.join(private)).unwrap().permissions().mode() & 0o077, 0, "{private}");
    }
    served.process.signal("TERM");
    served.process.finish().assert_ok();

    let served = Served::start_at(served.site, &["--reset-operator-token"]);
    assert_eq!(served.operator().await.list_tokens(None).into_vec().await.unwrap().len(), 2);
    let former = Client::connect(&served.url, &old).await.unwrap();
    assert_refused(former.get_tenant("red").await, Unauthenticated, "revoked");
}
