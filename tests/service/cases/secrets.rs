//! What becomes of secrets, and of any other text that a tenant gives.

use std::fs;

use walkdir::WalkDir;
use wardian_client::{CredentialChanges, OperationFilter, Secrets, Submission, Verdict};
use wardian_service_tests::{Hold, Served, stack, tree_of};

const PASSWORD: &str = "correct-horse-battery-staple";
const CREDENTIAL: &str = "the-clouds-own-access-key";

#[tokio::test]
async fn a_secret_is_in_no_log_event_metric_audit_record_or_file() {
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let settings = format!("grants: {{ providers: [test], env: [CLOUD_KEY], write: [{:?}] }}", served.site.scratch());
    let team = operator.team("red", &settings).await;
    operator.set_credentials("red", &CredentialChanges::default().set("CLOUD_KEY", CREDENTIAL)).await.unwrap();
    let hidden = [PASSWORD, CREDENTIAL, &team.token];
    let assert_clean = |place: &str, bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes);
        hidden.iter().for_each(|secret| assert!(!text.contains(secret), "{secret} is in {place}"));
    };
    let assert_files_clean = || {
        let files = WalkDir::new(served.site.data()).into_iter().flatten().filter(|it| it.file_type().is_file());
        let paths = Vec::from_iter(files.map(walkdir::DirEntry::into_path));
        assert!(paths.iter().any(|path| path.ends_with("wardian.db")));
        paths.iter().for_each(|path| assert_clean(path.to_str().unwrap(), &fs::read(path).unwrap_or_default()));
    };

    // The program prints both, and the provider repeats the password in its error.
    let given = |it: Submission| it.secret("password", PASSWORD).config("variable", "CLOUD_KEY");
    let hold = Hold::new(&served.site, "hold");
    let preview = team.run(given(team.preview("dev"))).await.assert_ok();
    let up = team.queue(hold.on(given(team.up("dev")))).await;
    let failing = team.queue(hold.on(given(team.up("dev"))).config("type", "test:index:Fail")).await;
    hold.reached().await;
    assert_files_clean();
    for process in tree_of(served.process.id()) {
        assert_clean(&process.name, &fs::read(format!("/proc/{}/cmdline", process.id)).unwrap_or_default());
    }
    assert_clean("the wait graph", team.inspect_operation(&up).await.unwrap().as_bytes());
    hold.release();
    let up = team.outcome(&up).await.assert_ok();
    for printed in ["the password is [secret]", "CLOUD_KEY is Some(\"[secret]\")"] {
        assert!(up.logs().iter().any(|log| log.contains(printed)), "{up}");
    }
    let failing = team.outcome(&failing).await.assert_ends(Verdict::EngineError, "[secret]");

    assert_eq!(team.outputs("dev").await["password"], PASSWORD);
    assert_eq!(team.audited("secrets-shown").await.len(), 1);
    let answers = (
        [preview.events, up.events, failing.events],
        team.list_operations(OperationFilter::default()).into_vec().await.unwrap(),
        team.get_outputs(&stack("dev"), Secrets::Hidden).await.unwrap(),
        operator.export_audit(None, 0).into_vec().await.unwrap(),
        operator.get_tenant("red").await.unwrap(),
    );
    assert_clean("an answer", format!("{answers:?}").as_bytes());
    assert_clean("a backup", &operator.backup().into_vec().await.unwrap().concat());
    let metrics = served.metrics();
    assert!(metrics.contains(r#"wardian_operations_finished_total{tenant="red",kind="up",verdict="succeeded"} 1"#));
    assert_clean("the metrics", metrics.as_bytes());
    let log = served.process.stderr();
    assert!(log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()), "{log}");
    assert!(log.contains(&up.operation.id));
    assert_clean("the log", log.as_bytes());
    assert_files_clean();
}

#[tokio::test]
async fn any_text_arrives_as_it_was_given() {
    let (_served, team) = Served::with_team().await;
    let text = " \"a\": {b} ${c} $(d) #e\r\n- f\\n\t\u{7f}\u{85}\u{2028}\u{feff} é 🦀\n";
    // These names are an option and a number to whoever reads them carelessly.
    for name in ["--help", "1e3"] {
        team.run(team.up(name).config("word", text).secret("password", text)).await.assert_ok();
        let outputs = team.outputs(name).await;
        assert_eq!([&outputs["word"], &outputs["password"]], [&format!("{text} in {name}"), text]);
    }
}
