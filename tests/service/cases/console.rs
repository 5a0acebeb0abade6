//! The console, in headless Chromium. `console/scenes.mjs` has what its visitors do and expect.

use std::process::Command;
use std::{env, fs};

use wardian_client::Right::{Approve, Preview, Read, Update};
use wardian_client::{NewToken, Review, Verdict};
use wardian_harness::{Finished, Running, Tools};
use wardian_service_tests::{Cloud, Hold, IdentityProvider, Script, Served, free_port, stack};

use crate::commands::{assert_prints, json_lines, run};

fn play(served: &Served, scene: &str, arguments: &[&str]) {
    Script::in_browser(scene, &served.url, arguments).finish().assert_ok();
}

/// Runs a script in the scratch folder, with `wardian` on `PATH` and this folder's files in `$FILES`.
fn shell(served: &Served, token: &str, script: &str) -> Finished {
    let usual = env::var_os("PATH").unwrap();
    let path = [Tools::wardian().parent().unwrap().to_owned()].into_iter().chain(env::split_paths(&usual));
    let mut bash = Command::new("bash");
    bash.env("PATH", env::join_paths(path).unwrap()).env("FILES", Tools::checkout().join("tests/service/console"));
    bash.env("CARGO_TARGET_DIR", Tools::program_target()).env("CARGO_NET_OFFLINE", "true");
    bash.env("WARDIAN_SERVER", &served.url).env("WARDIAN_TOKEN", token.trim());
    Running::start(bash.args(["-ec", script]).current_dir(served.site.scratch())).finish()
}

#[test]
fn people_browse_change_and_operate_the_demos_stacks() {
    let served = Served::start(&[]);
    let operator = served.operator_token();
    let populated = shell(&served, &operator, r#"bash "$FILES/populate.sh""#).assert_ok();
    assert!(populated.stderr.contains(&format!("In a browser: {}/operations/op-", served.url)), "{populated}");
    let token = |name: &str| fs::read_to_string(served.site.scratch().join(name)).unwrap().trim().to_owned();
    let reviewer = token("reviewer.token");
    let deployer = token("deployer.token");
    play(&served, "browse", &[&reviewer]);
    play(&served, "change", &[&reviewer, &deployer]);
    play(&served, "operate", &[operator.trim()]);
}

#[tokio::test]
async fn an_operation_is_followed_across_a_restart_and_recovered() {
    let (served, team) = Served::with_team().await;
    let hold = Hold::new(&served.site, "hold");
    let cloud = Cloud::new(&served.site, "cloud");
    let endless = cloud.with_servers(team.up("dev"), 2).config("millis", "1000000").config("lines", "3");
    let running = team.queue(hold.in_program(endless.clone()).secret("password", "hunter2")).await;
    let queued = team.queue(endless).await;
    hold.reached().await;

    let operator = served.operator_token();
    let mut browser = Script::in_browser("watch", &served.url, &[&team.token, operator.trim(), &running, &queued]);
    browser.process.wait_for_text("it is watching");
    hold.release();
    browser.process.wait_for_text("it has seen the step");
    assert_prints(run(&served, &operator, "queue"), 0, &["1 of 8", &running, &queued]);
    served.process.signal("KILL");
    browser.process.wait_for_text("it has missed the service");
    let (_served, _) = served.restart();
    browser.finish().assert_ok();
    team.outcome(&queued).await.assert_ends(Verdict::Interrupted, "");
    assert_eq!(team.audited("cancel-requested").await.len(), 2);
}

#[tokio::test]
async fn markup_and_escapes_stay_text() {
    const MARKUP: &str = r#"</title></pre><i>"'><img/src=x/onerror=alert(1)><script>alert(2)</script>"#;
    let text = format!("{MARKUP}\x1b[31m\u{202e}");
    let shown = format!("{MARKUP}\u{241b}[31m\u{fffd}");
    let (served, team) = Served::with_team().await;
    let author = NewToken::for_tenant("red", [Read, Preview, Update]).label(format!("{MARKUP}\u{241b}[31m\u{202e}"));
    let token = served.operator().await.create_token(&author).await.unwrap().secret;
    fs::write(served.site.scratch().join("text"), &text).unwrap();
    let script = r#"wardian new hostile >&2 && cd hostile && cp "$FILES/hostile.rs" src/lib.rs
        wardian config set hostile/dev text < ../text >&2
        wardian preview hostile/dev --detach
        wardian up hostile/dev --detach --message "$(cat ../text)"
        wardian preview hostile/dev --detach --config stall=true"#;
    let ids = shell(&served, &token, script).assert_ok().stdout;
    team.outcome(ids.lines().last().unwrap()).await.assert_ends(Verdict::Stalled, "");

    let of_stack = ["", "/outputs", "/config", "/history", "/diff"].map(|page| format!("/stacks/hostile/dev{page}"));
    let of_operations = Vec::from_iter(ids.lines().map(|id| format!("/operations/{id}")));
    let operator = served.operator_token();
    let mut arguments = vec![&token, operator.trim(), &shown, "/", "/operations", "/audit"];
    arguments.extend(of_stack.iter().chain(&of_operations).map(String::as_str));
    play(&served, "escape", &arguments);
}

#[tokio::test]
async fn another_site_and_another_tenant_get_nothing() {
    let (served, team) = Served::with_team().await;
    let operator = served.operator().await;
    team.run(team.up("dev").config("word", "one")).await.assert_ok();
    let preview = team.run(team.preview("dev")).await.assert_ok().operation.id;
    let reviewer = operator.create_token(&NewToken::for_tenant("red", [Read, Approve])).await.unwrap().secret;
    let blue = operator.team("blue", "").await;
    play(&served, "forge", &[&reviewer, &blue.token, &preview]);
    assert_eq!(team.get_operation(&preview).await.unwrap().review(), Review::Unspecified);
    assert!(blue.audited("request-refused").await.iter().any(|it| it["route"] == "get_queue"));
}

#[tokio::test]
async fn people_sign_in_at_their_provider() {
    let provider = IdentityProvider::start();
    let address = format!("127.0.0.1:{}", free_port());
    let served = Served::start(&["--listen", &address, "--login-issuer", &provider.url, "--login-client", "wardian"]);
    let rule = format!("{{ issuer: '{}', claims: {{ groups: platform }}, rights: [read] }}", provider.url);
    let team = served.operator().await.team("red", &format!("sign-in: [{rule}]")).await;
    play(&served, "signIn", &[]);
    assert_eq!([team.audited("signed-in").await.len(), team.audited("token-revoked").await.len()], [1, 1]);
}

#[tokio::test]
async fn the_commands_show_what_the_console_does() {
    let (served, team) = Served::with_team().await;
    let wardian = |command: &str| run(&served, &team.token, command);
    for (word, password) in [("one", "hunter2"), ("two", "hunter2"), ("two", "swordfish")] {
        team.run(team.up("dev").config("word", word).secret("password", password)).await.assert_ok();
    }
    let diff = async |from, to| {
        let steps = team.diff_versions(&stack("dev"), from, to).into_vec().await.unwrap();
        let mut steps =
            Vec::from_iter(steps.iter().map(|it| format!("{} {}", it.op, wardian_harness::name_of(&it.urn))));
        steps.sort();
        steps
    };
    assert_eq!(diff(1, 2).await, ["outputs shop-dev", "update echo-0"]);
    assert_eq!(diff(2, 3).await, ["outputs shop-dev", "update vault"]);
    assert_eq!(diff(3, 3).await, [""; 0]);
    let printed = assert_prints(wardian("stack diff shop/dev 1 3"), 0, &[r#""one" => "two""#, "[secret] => [secret]"]);
    assert!(!printed.stdout.contains("hunter2") && !printed.stdout.contains("swordfish"), "{printed}");
    assert_prints(wardian("stack diff shop/dev 1 9"), 2, &["version"]);
    assert_eq!(json_lines(wardian("stack resources shop/dev --json")).len(), 4);
    assert_prints(wardian("whoami"), 0, &["Signed in to `red`"]);

    let stalled = team.run(team.up("other").config("fault", "stall")).await.operation.id;
    assert_prints(wardian(&format!("operation graph {stalled}")), 0, &["a deferred value at"]);
}
