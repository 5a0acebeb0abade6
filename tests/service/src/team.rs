//! A service's operator and its tenants, as tests speak for them.

use std::ops::Deref;
use std::time::{Duration, Instant};
use std::{fmt, fs};

use serde_json::Value as Json;
use wardian_client::{
    Client, Detail, ErrorKind, Event, Kind, NewToken, Operation, OperationFilter, Recovery, Right, Secrets, StackName,
    StepStatus, Submission, Verdict,
};
use wardian_harness::{DEADLINE, name_of, program};

pub const PROGRAM: &str = "tests/programs/tenant";

pub const ALL_RIGHTS: [Right; 7] =
    [Right::Read, Right::Preview, Right::Update, Right::Destroy, Right::Approve, Right::Manage, Right::Direct];

/// A stack of the project `shop`.
pub fn stack(name: &str) -> StackName {
    StackName::new("shop", name)
}

/// Checks that a call failed in this way, with these words in its message.
#[track_caller]
pub fn assert_refused<T: fmt::Debug>(result: wardian_client::Result<T>, kind: ErrorKind, words: &str) {
    assert!(result.as_ref().is_err_and(|it| it.kind() == kind && it.to_string().contains(words)), "{result:?}");
}

/// Asks until the answer is yes.
pub async fn eventually(what: &str, mut has_happened: impl AsyncFnMut() -> bool) {
    let began = Instant::now();
    while !has_happened().await {
        assert!(began.elapsed() < DEADLINE, "it hangs before {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

pub struct Operator {
    client: Client,
    pub url: String,
}

/// A tenant with a token for every right, which has uploaded [`PROGRAM`].
#[derive(Clone)]
pub struct Team {
    client: Client,
    pub token: String,
    pub digest: String,
}

/// A finished operation, with all of its events.
pub struct Outcome {
    pub operation: Operation,
    pub events: Vec<Event>,
}

impl Operator {
    pub async fn connect(url: &str, token: &str) -> Self {
        Self { client: Client::connect(url, token).await.unwrap(), url: url.to_owned() }
    }

    pub async fn team(&self, name: &str, settings: &str) -> Team {
        self.put_tenant(name, settings).await.unwrap();
        let token = self.create_token(&NewToken::for_tenant(name, ALL_RIGHTS)).await.unwrap().secret;
        let mut team = Team { client: Client::connect(&self.url, &token).await.unwrap(), token, digest: String::new() };
        team.digest = team.upload(PROGRAM).await;
        team
    }

    /// The same tenant, under a new token.
    pub async fn team_under(&self, team: &Team, token: &NewToken) -> Team {
        let token = self.create_token(token).await.unwrap().secret;
        Team { client: Client::connect(&self.url, &token).await.unwrap(), token, digest: team.digest.clone() }
    }

    /// A client under a new token.
    pub async fn client(&self, token: &NewToken) -> Client {
        Client::connect(&self.url, &self.create_token(token).await.unwrap().secret).await.unwrap()
    }
}

impl Team {
    /// Builds a program of the checkout, and returns its digest.
    pub async fn upload(&self, folder: &'static str) -> String {
        let bytes = tokio::task::spawn_blocking(move || fs::read(program(folder)).unwrap()).await.unwrap();
        self.upload_component(bytes).await.unwrap().digest
    }

    /// The same tenant, through another API server.
    pub async fn through(&self, url: &str) -> Self {
        Self { client: Client::connect(url, &self.token).await.unwrap(), ..self.clone() }
    }

    pub fn up(&self, name: &str) -> Submission {
        Submission::up(stack(name), &self.digest)
    }

    pub fn preview(&self, name: &str) -> Submission {
        Submission::preview(stack(name), &self.digest)
    }

    /// Returns the operation's ID.
    pub async fn queue(&self, submission: Submission) -> String {
        self.submit(&submission).await.unwrap().id
    }

    pub async fn run(&self, submission: Submission) -> Outcome {
        self.outcome(&self.queue(submission).await).await
    }

    pub async fn outcome(&self, id: &str) -> Outcome {
        let mut watch = self.watch_operation(id, 0);
        let mut events = Vec::new();
        while let Some(event) = tokio::time::timeout(DEADLINE, watch.try_next()).await.expect("it hangs").unwrap() {
            events.push(event);
        }
        let Some(Detail::Finished(operation)) = events.last().and_then(|last| last.detail.clone()) else {
            panic!("the events do not end with the result: {events:#?}")
        };
        Outcome { operation, events }
    }

    /// Waits until the engine has said that it was interrupted.
    pub async fn has_heard_cancel(&self, id: &str) {
        let mut events = self.watch_operation(id, 0);
        let mut next = async || tokio::time::timeout(DEADLINE, events.try_next()).await.expect("it hangs").unwrap();
        while !format!("{:?}", next().await.expect("it has ended")).contains("no more steps") {}
    }

    /// Recovers from an interrupted operation, and takes each pending create of the provider's to have happened.
    pub async fn recover_from(&self, cut: &Operation) {
        let creates = cut.pending_steps.iter().filter(|step| step.op == "create" && step.r#type.starts_with("test:"));
        let recovery = Recovery::new(cut.stack.clone().unwrap());
        let recovery = creates.fold(recovery, |it, step| it.adopt(&step.urn, format!("{}-id", name_of(&step.urn))));
        self.outcome(&self.recover(&recovery).await.unwrap().id).await.assert_ok();
    }

    /// A stack's outputs, with their secrets.
    pub async fn outputs(&self, name: &str) -> Json {
        serde_json::from_str(&self.get_outputs(&stack(name), Secrets::Shown).await.unwrap()).unwrap()
    }

    /// A stack's export, whose secrets are encrypted.
    pub async fn state(&self, name: &str) -> Json {
        serde_json::from_slice(&self.export_state(&stack(name), Secrets::Hidden).into_vec().await.unwrap().concat())
            .unwrap()
    }

    /// The names in a stack's state, in order, without the root and the providers.
    pub async fn resources(&self, name: &str) -> Vec<String> {
        let export = self.state(name).await;
        let all = export["deployment"]["resources"].as_array().into_iter().flatten();
        let declared = all.filter(|it| !it["type"].as_str().unwrap().starts_with("pulumi:"));
        let mut names = Vec::from_iter(declared.map(|it| name_of(it["urn"].as_str().unwrap()).to_owned()));
        names.sort();
        names
    }

    /// The IDs of the tenant's checks for drift, the newest first.
    pub async fn drift_checks(&self) -> Vec<String> {
        let operations = self.list_operations(OperationFilter::default()).into_vec().await.unwrap();
        operations.into_iter().filter(|it| it.kind() == Kind::Drift).map(|it| it.id).collect()
    }

    /// The details of the tenant's audit records of one action.
    pub async fn audited(&self, action: &str) -> Vec<Json> {
        let records = self.read_audit(0).into_vec().await.unwrap().into_iter().filter(|it| it.action == action);
        records.map(|record| serde_json::from_str(&record.detail_json).unwrap()).collect()
    }
}

impl Outcome {
    #[track_caller]
    pub fn assert_ok(self) -> Self {
        self.assert_ends(Verdict::Succeeded, "")
    }

    /// Requires this verdict, and these words in the operation's message.
    #[track_caller]
    pub fn assert_ends(self, verdict: Verdict, words: &str) -> Self {
        assert!(self.operation.verdict() == verdict && self.operation.message.contains(words), "{self}");
        self
    }

    pub fn logs(&self) -> Vec<&str> {
        let logs = self.events.iter().filter_map(|event| match &event.detail {
            Some(Detail::Log(log)) => Some(log.message.as_str()),
            _ => None,
        });
        logs.collect()
    }

    /// The steps with this status, such as `create echo-0`, sorted, without those of the root and the providers.
    pub fn steps(&self, status: StepStatus) -> Vec<String> {
        let steps = self.events.iter().filter_map(|event| match &event.detail {
            Some(Detail::Step(step)) if step.status() == status && !step.r#type.starts_with("pulumi:") => {
                Some(format!("{} {}", step.op, name_of(&step.urn)))
            }
            _ => None,
        });
        let mut steps = Vec::from_iter(steps);
        steps.sort();
        steps
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { operation, .. } = self;
        write!(formatter, "{:?}: {}\n{}", operation.verdict(), operation.message, self.logs().join("\n"))
    }
}

impl Deref for Operator {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Deref for Team {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
