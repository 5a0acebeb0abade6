//! What the service does not let through, under its default settings.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::{fs, thread};

use serde_json::{Value as Json, json};
use wardian_client::ErrorKind::InvalidArgument;
use wardian_client::StepStatus::Started;
use wardian_client::{Import, NewToken, Right, Secrets, Verdict};
use wardian_service_tests::{Served, assert_refused, stack};

/// A server on this machine that gives every request this answer. The receiver hears of each connection.
fn answering(answer: String) -> (String, mpsc::Receiver<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (sender, connections) = mpsc::channel();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            _ = sender.send(());
            _ = stream.read(&mut [0; 4096]);
            _ = stream.write_all(answer.as_bytes());
        }
    });
    (address, connections)
}

#[tokio::test]
async fn a_stack_policy_denies_an_up_before_its_first_step() {
    let (_served, team) = Served::with_team().await;
    let cap = team.upload("tests/programs/cap").await;
    let up = |count| team.up("dev").config("word", "one").config("count", count).policy_pack(&cap);

    let denied = team.run(up("8")).await.assert_ends(Verdict::Denied, "at-most-five");
    assert_eq!(denied.steps(Started), [""; 0]);
    assert_eq!(team.resources("dev").await, [""; 0]);
    assert!(denied.operation.changes.is_empty(), "{:?}", denied.operation.changes);

    assert_eq!(team.run(up("5")).await.assert_ok().operation.changes["create"], 6);
}

#[tokio::test]
async fn an_import_takes_only_known_keys_and_no_snippets() {
    let (served, team) = Served::with_team().await;
    team.run(team.up("dev").config("word", "one")).await.assert_ok();
    let export = team.export_state(&stack("dev"), Secrets::Shown).into_vec().await.unwrap().concat();

    let snippets = json!([{"uuid": "1", "name": "s", "type": "test:index:Echo", "code": "value = readFile(\"x\")"}]);
    for (place, key, words) in [
        ("/deployment", "snippets", "outside the sandbox"),
        ("/deployment", "Snippets", "does not know"),
        ("/deployment/resources/0", "snippetID", "outside the sandbox"),
        ("/deployment/resources/0", "addedNextYear", "does not know"),
        ("", "checkpoint", "does not know"),
    ] {
        let mut state: Json = serde_json::from_slice(&export).unwrap();
        state.pointer_mut(place).unwrap()[key] = snippets.clone();
        let import = Import::new(stack("dev"), state.to_string().into_bytes());
        assert_refused(team.import_state(&import).await, InvalidArgument, words);
    }
    team.outcome(&team.import_state(&Import::new(stack("dev"), export)).await.unwrap().id).await.assert_ok();

    // An earlier release took such an import.
    let root = json!({"urn": "urn:pulumi:old::shop::pulumi:pulumi:Stack::shop-old", "type": "pulumi:pulumi:Stack"});
    let stored = json!({"version": 4, "checkpoint": {"latest": {"resources": [root], "snippets": snippets}}});
    fs::write(served.site.old_state("red", "old"), stored.to_string()).unwrap();
    served.process.signal("TERM");
    let _served = served.restart();
    team.run(team.up("old").config("word", "one")).await.assert_ends(Verdict::Denied, "`snippets`");
}

#[tokio::test]
async fn a_wildcard_does_not_reach_this_machine_directly_or_by_a_redirect() {
    let (inner, reached) = answering("HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\ninner".into());
    let (outer, _) = answering(format!("HTTP/1.1 302 Found\r\nlocation: http://{inner}/\r\ncontent-length: 0\r\n\r\n"));
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let team = operator.team("red", &json!({"grants": {"http": ["*", outer]}}).to_string()).await;
    let fetch = |address: &str| team.up("dev").config("fetch", format!("http://{address}/"));

    for address in [&inner, &inner.replace("127.0.0.1", "localhost"), &outer] {
        let outcome = team.run(fetch(address)).await;
        assert!(outcome.to_string().contains("private network"), "{address}: {outcome}");
        assert_ne!(outcome.operation.verdict(), Verdict::Succeeded);
    }
    assert!(reached.try_recv().is_err());

    operator.put_tenant("red", &json!({"grants": {"http": [outer, inner]}}).to_string()).await.unwrap();
    team.run(fetch(&outer)).await.assert_ok();
    assert_eq!(team.outputs("dev").await["fetched"], "inner");

    operator.put_tenant("red", "grants: { http: ['127.0.0.1:80'] }").await.unwrap();
    team.run(team.up("dev").config("fetch", "https://127.0.0.1/")).await.assert_ends(Verdict::Denied, "127.0.0.1");
}

#[tokio::test]
async fn a_preview_that_may_not_see_secrets_gets_the_stored_ones_as_unknowns() {
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let team = operator.team("red", &served.site.usual_settings()).await;
    let spelt = |outcome: &wardian_service_tests::Outcome| outcome.to_string().contains("'p', 'a', 's', 's'");
    assert!(spelt(&team.run(team.up("dev").config("spell", "true")).await.assert_ok()));
    let preview = team.preview("dev").config("spell", "true");
    assert!(spelt(&team.run(preview.clone()).await.assert_ok()));

    let reviewer = operator.client(&NewToken::for_tenant("red", [Right::Preview])).await;
    let outcome = team.outcome(&reviewer.submit(&preview).await.unwrap().id).await.assert_ok();
    assert!(!spelt(&outcome), "{outcome}");
    assert_eq!(Vec::from_iter(outcome.operation.changes.keys()), ["same"]);
}

#[tokio::test]
async fn a_probe_tells_a_tenant_nothing_of_the_servers_disk() {
    let served = Served::start(&[]);
    let team = served.operator().await.team("red", "").await;
    fs::write(served.site.root().join("there"), "").unwrap();
    let mut seen = Vec::new();
    for name in ["there", "absent"] {
        let outcome = team.run(team.up("dev").config("probe", served.site.root().join(name).to_str().unwrap())).await;
        let printed = outcome.logs().into_iter().find(|log| log.contains("it exists: ") && !log.contains("println"));
        seen.push((outcome.operation.verdict(), printed.map(str::to_owned)));
    }
    assert_eq!(seen[0], seen[1]);
    assert_eq!(seen[0].0, Verdict::Denied);
}

#[tokio::test]
async fn a_limit_that_is_left_empty_is_refused() {
    let served = Served::start(&[]);
    let put = served.operator().await.put_tenant("red", "limits:\n  memory:\n").await;
    assert_refused(put, InvalidArgument, "`limits.memory` in the tenant's settings is empty");
}
