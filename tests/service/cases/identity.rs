//! OpenID Connect: people and jobs sign in, and providers get tokens.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use wardian_client::ErrorKind::{InvalidArgument, PermissionDenied, Unauthenticated, Unavailable};
use wardian_client::{Client, ConfigChanges, SignIn, Submission};
use wardian_harness::{Running, Tools};
use wardian_service_tests::{
    Hold, IdentityProvider, MAIN_BRANCH, PULL_REQUEST, Served, Team, assert_refused, eventually, free_port, stack,
    tree_of, verified_claims,
};

use crate::commands::assert_prints;

/// A service whose public URL is its own address.
fn serve(flags: &[&str]) -> Served {
    let address = format!("127.0.0.1:{}", free_port());
    Served::start(&[&["--listen", &address, "--public-url", &format!("http://{address}/")], flags].concat())
}

async fn with_rules(served: &Served, issuer: &str, rules: &[&str]) -> Team {
    let rules = String::from_iter(rules.iter().map(|rule| format!("  - {{ issuer: '{issuer}', {rule} }}\n")));
    served
        .operator()
        .await
        .team("red", &format!("{}protected: [shop/prod]\nsign-in:\n{rules}", served.site.usual_settings()))
        .await
}

async fn sign_in_to(served: &Served) -> SignIn {
    Client::builder(&served.url, "").patience(Default::default()).connect_to_sign_in().await.unwrap()
}

#[tokio::test]
async fn people_sign_in_and_their_claims_give_rights_on_stacks() {
    let provider = IdentityProvider::start();
    let served = serve(&["--login-issuer", &provider.url, "--login-client", "wardian"]);
    let rules = [
        "claims: { groups: developers }, rights: [read, preview, approve], lifetime: 8h",
        "claims: { groups: [developers, platform] }, rights: [update], stacks: ['*/dev'], lifetime: 2h",
        "claims: { email: 'erin@*' }, rights: [read]",
    ];
    let team = with_rules(&served, &provider.url, &rules).await;
    let wardian = |home: &str, command: &str| {
        let mut wardian = Command::new(Tools::wardian());
        wardian.env_clear().env("WARDIAN_SERVER", &served.url).env("HOME", served.site.scratch().join(home));
        Running::start(wardian.args(command.split(' ')))
    };
    let logins = [("carol", "carol"), ("laptop", "carol"), ("dave", "dave"), ("erin", "erin")].map(|(home, person)| {
        let mut login = wardian(home, "login");
        provider.confirm(&mut login, person);
        login
    });
    let [carol, _, _, erin] = logins.map(Running::finish);
    assert_prints(carol, 0, &["Signed in to `red` as carol@example.com", "read,preview,approve@*+update@*/dev"]);
    assert_prints(erin, 2, &["no rule lets", "#erin"]);
    let saved = served.site.scratch().join("carol/.config/wardian/tokens").read_dir().unwrap().next().unwrap().unwrap();
    assert_eq!(saved.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let run = |home: &str, command: &str| wardian(home, command).finish();
    run("carol", "config set shop/dev word one").assert_ok();
    assert_prints(run("carol", "config set shop/prod word one"), 2, &["`update` on `shop/prod`"]);
    let preview = run("carol", &format!("preview shop/prod --component {}", team.digest)).assert_ok().stdout;
    let approve = format!("approve {}", preview.lines().next().unwrap());
    assert_prints(run("laptop", &approve), 2, &["someone else"]);
    assert_prints(run("dave", &approve), 0, &["approved by dave@example.com"]);
    let audit = team.read_audit(0).into_vec().await.unwrap();
    let subjects = |action: &str| {
        Vec::from_iter(audit.iter().filter(|it| it.action == action).map(|it| it.subject.replace(&provider.url, "")))
    };
    assert_eq!([subjects("operation-finished"), subjects("preview-approved")], [["#carol"], ["#dave"]]);
    assert_eq!(team.audited("signed-in").await[0]["seconds"], 2 * 3_600);

    let token = fs::read_to_string(saved.path()).unwrap();
    run("carol", "logout").assert_ok();
    assert_prints(run("carol", "stack list"), 2, &["wardian login"]);
    assert_refused(
        Client::connect(&served.url, &token).await.unwrap().list_stacks().into_vec().await,
        Unauthenticated,
        "revoked",
    );
}

#[tokio::test]
async fn a_jobs_token_is_exchanged_only_if_all_of_it_is_right() {
    let mut provider = IdentityProvider::start();
    let stranger = IdentityProvider::start();
    let served = serve(&["--trusted-issuer", &provider.url]);
    let rules = [
        "claims: { sub: 'repo:example/shop:*' }, rights: [preview], stacks: [shop/*]",
        "claims: { sub: [brief, symmetric] }, rights: [read]",
    ];
    with_rules(&served, &provider.url, &rules).await;
    let sign_in = sign_in_to(&served).await;
    let brief = provider.job_token("brief", &served.url);
    let valid = provider.job_token(PULL_REQUEST, &served.url);
    let job = Client::connect(&served.url, &sign_in.exchange(&valid, None).await.unwrap().secret).await.unwrap();
    assert_refused(job.set_config(&ConfigChanges::new(stack("dev"))).await, PermissionDenied, "`update`");

    let parts = Vec::from_iter(valid.split('.'));
    let other = provider.job_token(MAIN_BRANCH, &served.url);
    for (token, reason) in [
        (stranger.job_token(PULL_REQUEST, &served.url), "does not trust"),
        (provider.job_token(PULL_REQUEST, "https://other.example.com"), "must have the audience"),
        (provider.job_token("symmetric", &served.url), "algorithm HS256"),
        // The header is `{"alg":"none"}`.
        (format!("eyJhbGciOiJub25lIn0.{}.", parts[1]), "not a signed JWT"),
        ([parts[0], other.split('.').nth(1).unwrap(), parts[2]].join("."), "signature"),
        ("a".repeat(1 << 20), "too long"),
    ] {
        assert_refused(sign_in.exchange(&token, None).await, Unauthenticated, reason);
    }
    eventually("the token's expiry", async || {
        sign_in.exchange(&brief, None).await.is_err_and(|it| it.to_string().contains("has expired"))
    })
    .await;

    let operator = served.operator().await;
    let rule =
        |issuer: &str, claims: &str| format!("sign-in: [{{ issuer: '{issuer}', claims: {claims}, rights: [read] }}]");
    assert_refused(sign_in.exchange(&valid, Some("blue")).await, PermissionDenied, "no rule lets");
    operator.put_tenant("blue", &rule(&provider.url, "{ sub: 'repo:example/*' }")).await.unwrap();
    assert_refused(sign_in.exchange(&valid, None).await, InvalidArgument, "`blue`, `red`");
    assert_refused(
        operator.put_tenant("blue", &rule(&provider.url, "{ sub: '*' }")).await,
        InvalidArgument,
        "more than `*`",
    );
    assert_refused(
        operator.put_tenant("blue", &rule(&stranger.url, "{ sub: a }")).await,
        InvalidArgument,
        "`trusted-issuer`",
    );

    provider.rotate_key();
    let renewed = provider.job_token(PULL_REQUEST, &served.url);
    eventually("the new key", async || sign_in.exchange(&renewed, Some("red")).await.is_ok()).await;
    assert_refused(sign_in.exchange(&valid, Some("red")).await, Unauthenticated, "does not publish");

    provider.stop();
    served.process.signal("TERM");
    let (served, _) = served.restart();
    assert_refused(sign_in_to(&served).await.exchange(&renewed, Some("red")).await, Unavailable, "cannot get the keys");
}

#[tokio::test]
async fn providers_get_a_token_that_names_their_operation_and_is_renewed() {
    let served = serve(&[]);
    let identity =
        "identity: { files: { TOKEN_FILE: cloud }, environment: { ROLE: '{stack}-{access}' }, lifetime: 9s }\n";
    let grants = format!("grants: {{ providers: [test], env: ['*'], write: [{:?}] }}\n", served.site.scratch());
    let team = served.operator().await.team("red", &(grants + identity)).await;
    let token_file = || {
        let mut work = served.site.data().join("work").read_dir().unwrap();
        let operation = work.next().unwrap().unwrap();
        operation.path().join("home/identity-TOKEN_FILE")
    };
    let token = || fs::read_to_string(token_file()).unwrap();
    let engine_has = |variable: String| {
        let environment = |id| fs::read_to_string(format!("/proc/{id}/environ")).unwrap_or_default();
        tree_of(served.process.id()).iter().any(|process| environment(process.id).split('\0').any(|it| it == variable))
    };

    let preview_hold = Hold::new(&served.site, "preview");
    let preview = team.queue(preview_hold.in_program(team.preview("dev"))).await;
    preview_hold.reached().await;
    assert_eq!(verified_claims(&served.url, "cloud", &token())["sub"], "tenant:red:stack:shop/dev:operation:preview");
    assert!(engine_has("ROLE=dev-read".into()));
    preview_hold.release();
    team.outcome(&preview).await.assert_ok();

    let hold = Hold::new(&served.site, "up");
    let up = team.queue(hold.on(team.up("dev").config("variable", "TOKEN_FILE"))).await;
    hold.reached().await;
    assert!(engine_has("ROLE=dev-write".into()) && engine_has(format!("TOKEN_FILE={}", token_file().display())));
    let first = token();
    eventually("the renewal", async || token() != first).await;
    let claims = verified_claims(&served.url, "cloud", &token());
    assert_eq!([&claims["sub"], &claims["operation"]], ["tenant:red:stack:shop/dev:operation:up", &up]);
    assert_eq!(claims["exp"].as_u64().unwrap() - claims["iat"].as_u64().unwrap(), 9);
    let prying = team.run(team.preview("other").config("probe", token_file().to_str().unwrap())).await;
    assert!(!prying.logs().concat().contains("Ok(true)"), "{prying}");
    hold.release();
    assert!(team.outcome(&up).await.assert_ok().logs().concat().contains("TOKEN_FILE is None"));
    team.run(Submission::destroy(stack("dev"))).await.assert_ok();

    let private = Served::start(&[]);
    assert!(
        private.operator().await.put_tenant("red", identity).await.unwrap_err().to_string().contains("`public-url`")
    );
}
