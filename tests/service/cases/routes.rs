//! Who gets what from each route.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::time::Duration;

use futures::stream;
use prost::Message;
use prost_types::FileDescriptorProto;
use tonic::transport::Endpoint;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use wardian_client::ErrorKind::{FailedPrecondition, InvalidArgument, NotFound, PermissionDenied, Unauthenticated};
use wardian_client::Right::{Approve, Destroy, Direct, Manage, Preview, Read, Update};
use wardian_client::{
    Client, ConfigChanges, ConfigQuery, CredentialChanges, ErrorKind, Import, NewToken, OperationFilter, Phase,
    Recovery, Secrets, Submission, WebhookEvent,
};
use wardian_service_tests::{ALL_RIGHTS, Mocked, Team, assert_refused, eventually, stack};

const OPERATORS: [&str; 11] = [
    "Backup",
    "CreateToken",
    "ExportAudit",
    "GetQueue",
    "GetTenant",
    "ListTenants",
    "ListTokens",
    "PutTenant",
    "RemoveTenant",
    "RevokeToken",
    "SetCredentials",
];

/// These say nothing of any tenant but the caller.
const OPEN: [&str; 3] = ["ExchangeToken", "GetSignIn", "GetToken"];

/// What the tenant `red` has: a finished operation and a running one, on a stack, with a component and a webhook.
struct Belongings {
    team: Team,
    component: String,
    finished: String,
    running: String,
    webhook: String,
}

impl Belongings {
    async fn of_red(mocked: &Mocked) -> Self {
        let more = "egress: ['127.0.0.1:1']\nquotas: { requests-per-second: 10000 }";
        let team = mocked.operator.team("red", &(mocked.site.usual_settings() + more)).await;
        team.set_config(&ConfigChanges::new(stack("reds-own")).config("kept", "by red")).await.unwrap();
        let webhook = team.add_webhook("http://127.0.0.1:1", &[WebhookEvent::Drift]).await.unwrap().webhook.unwrap().id;
        let component = team.upload("examples/hello").await;
        let finished = team.run(team.up("reds-own").config("word", "one")).await.assert_ok().operation.id;
        let running = team.queue(team.up("reds-own").config("until", "later")).await;
        mocked.engine.has_held(1).await;
        Self { team, component, finished, running, webhook }
    }

    /// Calls every route, naming these things wherever a route takes a name.
    async fn ask_for(&self, client: &Client) -> BTreeMap<&'static str, Result<String, ErrorKind>> {
        fn shown(result: wardian_client::Result<impl Debug>) -> Result<String, ErrorKind> {
            result.map(|answer| format!("{answer:?}")).map_err(|error| error.kind())
        }
        let Self { component, finished, running, webhook, .. } = self;
        let name = stack("reds-own");
        let import = Import::new(name.clone(), r#"{"version": 3, "deployment": {}}"#);
        BTreeMap::from([
            ("GetConfig", shown(client.get_config(&ConfigQuery::new(name.clone(), Secrets::Hidden)).await)),
            ("SetConfig", shown(client.set_config(&ConfigChanges::new(name.clone()).remove("kept")).await)),
            ("ListResources", shown(client.list_resources(&name).into_vec().await)),
            ("DiffVersions", shown(client.diff_versions(&name, 0, 0).into_vec().await)),
            ("GetQueue", shown(client.get_queue().await)),
            ("ListVersions", shown(client.list_versions(&name).into_vec().await)),
            ("ReviewOperation", shown(client.reject(finished).await)),
            ("ScheduleDrift", shown(client.schedule_drift(&name, None).await)),
            ("ShareOutputs", shown(client.share_outputs(&name, "blue").await)),
            ("ListWebhooks", shown(client.list_webhooks().await)),
            ("RemoveWebhook", shown(client.remove_webhook(webhook).await)),
            ("AddWebhook", shown(client.add_webhook("no URL", &[]).await)),
            ("SignOut", shown(client.sign_out().await)),
            ("GetComponent", shown(client.get_component(component).await)),
            ("ListComponents", shown(client.list_components().into_vec().await)),
            ("DeleteComponent", shown(client.delete_component(component).await)),
            ("Submit", shown(client.submit(&Submission::up(name.clone(), component)).await)),
            ("GetOperation", shown(client.get_operation(finished).await)),
            ("WatchOperation", shown(client.watch_operation(finished, 0).into_vec().await)),
            ("InspectOperation", shown(client.inspect_operation(running).await)),
            (
                "ListOperations",
                shown(client.list_operations(OperationFilter::default().stack(name.clone())).into_vec().await),
            ),
            ("RemoveStack", shown(client.remove_stack(&name).await)),
            ("CancelOperation", shown(client.kill_operation(running).await)),
            ("ListStacks", shown(client.list_stacks().into_vec().await)),
            ("GetOutputs", shown(client.get_outputs(&name, Secrets::Hidden).await)),
            ("ExportState", shown(client.export_state(&name, Secrets::Hidden).into_vec().await)),
            ("Recover", shown(client.recover(&Recovery::new(name)).await)),
            ("ReadAudit", shown(client.read_audit(0).into_vec().await)),
            ("ImportState", shown(client.import_state(&import).await)),
            ("UploadComponent", shown(client.upload_component(b"not a component").await)),
            ("UploadProject", shown(client.upload_project(b"no manifest", |_| unreachable!()).await)),
            ("UploadContents", shown(client.upload_contents(vec!["no digest".into()], |_| Ok(Vec::new())).await)),
            ("RemoveTenant", shown(client.remove_tenant("red").await)),
            ("PutTenant", shown(client.put_tenant("red", "").await)),
            ("GetTenant", shown(client.get_tenant("red").await)),
            ("ListTenants", shown(client.list_tenants().into_vec().await)),
            ("SetCredentials", shown(client.set_credentials("red", &CredentialChanges::default()).await)),
            ("CreateToken", shown(client.create_token(&NewToken::for_tenant("red", [Read])).await)),
            ("ListTokens", shown(client.list_tokens(Some("red")).into_vec().await)),
            ("RevokeToken", shown(client.revoke_token("token-000000000000").await)),
            ("ExportAudit", shown(client.export_audit(Some("red"), 0).into_vec().await)),
            ("Backup", shown(client.backup().into_vec().await.map(drop))),
        ])
    }

    /// The routes that did not fail in this way.
    async fn spared(&self, client: &Client, kind: ErrorKind) -> Vec<&'static str> {
        self.ask_for(client).await.into_iter().filter(|(_, it)| *it != Err(kind)).map(|(route, _)| route).collect()
    }
}

/// The routes that reflection gives.
async fn routes_at(url: &str) -> BTreeSet<String> {
    let channel = Endpoint::from_shared(url.to_owned()).unwrap().connect().await.unwrap();
    let message_request = Some(MessageRequest::FileContainingSymbol("wardian.v1.Stacks".into()));
    let requests = stream::iter([ServerReflectionRequest { host: String::new(), message_request }]);
    let mut answers = ServerReflectionClient::new(channel).server_reflection_info(requests).await.unwrap().into_inner();
    let Some(MessageResponse::FileDescriptorResponse(files)) =
        answers.message().await.unwrap().unwrap().message_response
    else {
        panic!("reflection does not know the service")
    };
    let file = FileDescriptorProto::decode(&files.file_descriptor_proto[0][..]).unwrap();
    file.service.iter().flat_map(|service| &service.method).map(|method| method.name().to_owned()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn another_tenants_token_gets_nothing_from_any_route() {
    let mocked = Mocked::start(|_| {}).await;
    let red = Belongings::of_red(&mocked).await;
    let blue = mocked.operator.team("blue", &mocked.site.usual_settings()).await;
    let records = async || red.team.read_audit(0).into_vec().await.unwrap();
    let before = records().await;

    let answers = red.ask_for(&blue).await;
    assert_eq!(
        BTreeSet::from_iter(answers.keys().chain(&OPEN).map(|it| it.to_string())),
        routes_at(&mocked.operator.url).await
    );
    for (route, answer) in answers {
        match route {
            _ if OPERATORS.contains(&route) => assert_eq!(answer, Err(PermissionDenied), "{route}"),
            "SignOut" => assert_eq!(answer, Err(FailedPrecondition)),
            "ListOperations" | "ListStacks" | "ListWebhooks" => assert_eq!(answer, Ok("[]".into()), "{route}"),
            "UploadComponent" | "UploadProject" | "UploadContents" | "AddWebhook" => {
                assert_eq!(answer, Err(InvalidArgument))
            }
            // These answer with what is blue's own. The import makes a stack of the same name for it.
            "ListComponents" | "ReadAudit" | "ImportState" => {
                let answer = answer.unwrap();
                let hers = [&*red.component, &red.finished, &red.running, "\"red\""];
                assert!(!hers.iter().any(|it| answer.contains(it)), "{route}: {answer}");
            }
            _ => assert_eq!(answer, Err(NotFound), "{route}"),
        }
    }
    assert_refused(blue.submit(&blue.up("reds-own").approve(&red.finished)).await, NotFound, &red.finished);
    assert_eq!(records().await, before);
    assert_eq!(red.team.get_operation(&red.running).await.unwrap().phase(), Phase::Running);
    assert!(blue.audited("request-refused").await.iter().any(|it| it["route"] == "backup"));

    let stranger = Client::connect(&mocked.operator.url, "wardian_guess").await.unwrap();
    assert_eq!(red.spared(&stranger, Unauthenticated).await, [""; 0]);
    // Each call is one that works for the tenant itself, and an operator is no tenant.
    let own = red.ask_for(&red.team).await;
    assert!(own.iter().all(|(route, it)| *it != Err(NotFound) || *route == "Submit"), "{own:#?}");
    assert_eq!(red.spared(&mocked.operator, PermissionDenied).await, OPERATORS);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_for_another_stack_gets_nothing_from_any_route() {
    let mocked = Mocked::start(|_| {}).await;
    let red = Belongings::of_red(&mocked).await;
    let token = NewToken::for_tenant("red", ALL_RIGHTS).stacks("shop/other-*");
    let limited = mocked.operator.team_under(&red.team, &token).await;
    for (route, answer) in red.ask_for(&limited).await {
        match route {
            "ListStacks" => assert_eq!(answer, Ok("[]".into())),
            "SignOut" => assert_eq!(answer, Err(FailedPrecondition)),
            "UploadComponent" | "UploadProject" | "UploadContents" => assert_eq!(answer, Err(InvalidArgument)),
            // Components are the tenant's, and this says only whether one has to be uploaded.
            "GetComponent" => assert!(answer.is_ok()),
            "GetOperation" | "WatchOperation" | "InspectOperation" | "CancelOperation" | "ReviewOperation" => {
                assert_eq!(answer, Err(NotFound), "{route}")
            }
            _ => assert_eq!(answer, Err(PermissionDenied), "{route}"),
        }
    }
    let name = stack("reds-own");
    for submission in [
        Submission::drift(name.clone()),
        Submission::rollback(name.clone(), None),
        Submission::destroy(name).preview_only(),
    ] {
        assert_refused(limited.submit(&submission).await, PermissionDenied, "on `shop/reds-own`");
    }
    assert_refused(
        limited.submit(&limited.up("other-1").same_as(&red.finished)).await,
        FailedPrecondition,
        "of another stack",
    );

    // Its own stacks lie among pages of others.
    for index in 0..3 {
        limited.queue(limited.up(&format!("other-{index}"))).await;
        mocked.site.sql(&format!(
            "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 300)
             INSERT INTO stacks (tenant, name, interrupted_by, revision, updated, size, is_listed)
             SELECT 'red', 'shop/{}' || n, '', 0, 0, 0, 1 FROM numbers",
            ["a", "b", "z"][index]
        ));
    }
    assert_eq!(limited.list_stacks().into_vec().await.unwrap().len(), 3);
    assert_eq!(limited.list_operations(OperationFilter::default()).into_vec().await.unwrap().len(), 3);
    assert_eq!(red.team.list_stacks().into_vec().await.unwrap().len(), 904);
}

#[tokio::test(flavor = "multi_thread")]
async fn each_right_opens_only_its_own_routes() {
    let mocked = Mocked::start(|_| {}).await;
    let red = Belongings::of_red(&mocked).await;
    let with = async |right| mocked.operator.client(&NewToken::for_tenant("red", [right])).await;
    let reader = with(Read).await;
    let previewer = with(Preview).await;
    let updater = with(Update).await;
    let destroyer = with(Destroy).await;

    let reading = "DiffVersions ExportState GetComponent GetConfig GetOperation GetOutputs InspectOperation ListComponents \
                   ListOperations ListResources ListStacks ListVersions ReadAudit SignOut WatchOperation";
    assert_eq!(red.spared(&reader, PermissionDenied).await.join(" "), reading);
    assert_refused(reader.get_outputs(&stack("reds-own"), Secrets::Shown).await, PermissionDenied, "`update`");
    let uploading = "SignOut UploadComponent UploadContents UploadProject";
    assert_eq!(red.spared(&previewer, PermissionDenied).await.join(" "), format!("GetComponent {uploading}"));
    assert_eq!(
        red.spared(&destroyer, PermissionDenied).await.join(" "),
        format!("GetComponent RemoveStack {uploading}")
    );

    for (right, routes) in [
        (Approve, "GetComponent ReviewOperation SignOut"),
        (Manage, "AddWebhook GetComponent ListWebhooks RemoveWebhook ScheduleDrift SignOut"),
        (Direct, "GetComponent SignOut"),
    ] {
        assert_eq!(red.spared(&with(right).await, PermissionDenied).await.join(" "), routes);
    }

    let name = stack("reds-own");
    let kinds = [
        red.team.preview("reds-own"),
        red.team.up("reds-own"),
        Submission::refresh(name.clone()),
        Submission::destroy(name.clone()),
        Submission::drift(name.clone()),
        Submission::destroy(name).preview_only(),
    ];
    for (client, expected) in
        [(&reader, "------"), (&previewer, "+---++"), (&updater, "-++---"), (&destroyer, "---+--")]
    {
        let mut allowed = String::new();
        for submission in &kinds {
            let queued = client.submit(submission).await;
            allowed.push(if queued.is_ok() { '+' } else { '-' });
            match queued {
                // A token follows and cancels what it submitted.
                Ok(queued) => {
                    let cancelled = client.cancel_operation(&queued.id).await.unwrap();
                    assert_eq!(client.wait(&queued.id).await.unwrap(), cancelled);
                }
                refused => assert_refused(refused, PermissionDenied, "takes a token with the right"),
            }
        }
        assert_eq!(allowed, expected);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_expires_or_is_revoked_even_in_the_middle_of_a_watch() {
    let mocked = Mocked::start(|_| {}).await;
    let red = Belongings::of_red(&mocked).await;
    let operator = &mocked.operator;
    let token = NewToken::for_tenant("red", [Read]);

    let brief = operator.client(&token.clone().lifetime(Duration::from_secs(1))).await;
    eventually("the token's end", async || brief.get_operation(&red.finished).await.is_err()).await;
    assert_refused(brief.get_operation(&red.finished).await, Unauthenticated, "expired");

    let made = operator.create_token(&token).await.unwrap();
    let mut watch = Client::connect(&operator.url, &made.secret).await.unwrap().watch_operation(&red.running, 0);
    watch.try_next().await.unwrap().unwrap();
    assert!(operator.revoke_token(&made.token.unwrap().id).await.unwrap().revoked);
    assert_refused(watch.into_vec().await, Unauthenticated, "revoked");
}
