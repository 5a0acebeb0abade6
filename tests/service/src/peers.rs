//! An identity provider and a receiver of webhooks, on loopback. `oidc/peers.mjs` has their libraries.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value as Json};
use wardian_harness::{Finished, Running};

use crate::{Script, eventually};

pub const PULL_REQUEST: &str = "repo:example/shop:pull_request";
pub const MAIN_BRANCH: &str = "repo:example/shop:ref:refs/heads/main";

/// A port that is free now, for a server whose address must be known before it starts.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn start_peer(arguments: &[&str]) -> Script {
    Script::start("oidc", &[&["peers.mjs"], arguments].concat())
}

fn run_peer(arguments: &[&str]) -> Finished {
    start_peer(arguments).finish()
}

/// The claims of a token, which its issuer's published keys must verify.
pub fn verified_claims(issuer: &str, audience: &str, token: &str) -> Json {
    serde_json::from_str(&run_peer(&["verify", issuer, audience, token]).assert_ok().stdout).unwrap()
}

/// Its people are `carol`, of the groups `platform` and `developers`, and `dave`, of `developers`. Anyone else has no
/// group, and an address that is not verified.
pub struct IdentityProvider {
    pub url: String,
    process: Option<Script>,
}

impl IdentityProvider {
    pub fn start() -> Self {
        let mut provider = Self { url: format!("http://127.0.0.1:{}", free_port()), process: None };
        provider.rotate_key();
        provider
    }

    /// Withdraws its key, and publishes a new one.
    pub fn rotate_key(&mut self) {
        self.stop();
        let mut script = start_peer(&["serve", self.url.rsplit(':').next().unwrap()]);
        script.process.wait_for_text("listening");
        self.process = Some(script);
    }

    pub fn stop(&mut self) {
        self.process = None;
    }

    pub fn job_token(&self, subject: &str, audience: &str) -> String {
        run_peer(&["job", &self.url, subject, audience]).assert_ok().stdout.trim().to_owned()
    }

    /// The variables that a job of GitHub Actions has.
    pub fn job_environment(&self, subject: &str) -> [(&'static str, String); 2] {
        [
            ("ACTIONS_ID_TOKEN_REQUEST_URL", format!("{}/actions?api-version=2", self.url)),
            ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", subject.into()),
        ]
    }

    /// Opens the page that a `wardian login` asks for, and signs in there.
    pub fn confirm(&self, login: &mut Running, person: &str) {
        login.wait_for_text("and confirm the code");
        let printed = login.stderr();
        let page = printed.split_whitespace().find(|word| word.starts_with(&self.url)).unwrap();
        run_peer(&["confirm", page, person]).assert_ok();
    }
}

/// It refuses each message's first attempt.
pub struct WebhookReceiver {
    pub address: String,
    /// The headers and the body of each request.
    requests: Arc<Mutex<Vec<(Json, String)>>>,
}

impl WebhookReceiver {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let receiver = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = Arc::clone(&receiver.requests);
        std::thread::spawn(move || {
            for connection in listener.incoming() {
                let mut stream = BufReader::new(connection.unwrap());
                let lines = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_owned(), value.into()));
                let headers = Json::Object(Map::from_iter(lines.filter_map(header)));
                let mut body = vec![0; headers["content-length"].as_str().unwrap().parse().unwrap()];
                stream.read_exact(&mut body).unwrap();
                let mut requests = requests.lock().unwrap();
                let is_retry = requests.iter().any(|(earlier, _)| earlier["webhook-id"] == headers["webhook-id"]);
                requests.push((headers, String::from_utf8(body).unwrap()));
                let status = if is_retry { "200 OK" } else { "503 Busy" };
                write!(stream.get_mut(), "HTTP/1.1 {status}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
                    .unwrap();
            }
        });
        receiver
    }

    pub fn attempts(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    /// Waits until a message about an operation has been accepted, and checks its signature.
    pub async fn message_about(&self, operation: &str, secret: &str) -> Json {
        let retry =
            || self.requests.lock().unwrap().iter().filter(|(_, body)| body.contains(operation)).nth(1).cloned();
        eventually("the webhook's second attempt", async || retry().is_some()).await;
        let (headers, body) = retry().unwrap();
        serde_json::from_str(&run_peer(&["webhook", secret, &headers.to_string(), &body]).assert_ok().stdout).unwrap()
    }
}
