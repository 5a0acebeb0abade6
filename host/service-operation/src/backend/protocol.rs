//! The parts of Pulumi's HTTP protocol that an engine's backend shares with the stock CLI's backend.

use std::io::Read;

use flate2::read::GzDecoder;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Bytes;
use hyper::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE, HeaderValue};
use hyper::{HeaderMap, Response, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use wardian_checkpoint::{State, to_engine_secrets};

use super::MAX_STATE_BYTES;
pub use super::secrets::answer as answer_secrets;
use crate::StackName;

/// The ID of every update that only previews. Such an update has no journal.
pub const PREVIEW_ID: &str = "preview";

/// Bounds what an engine can make the service hold, whatever it sends.
pub const MAX_JOURNAL_BYTES: u64 = 8 * MAX_STATE_BYTES;

/// An entry may have a whole state in it, and the state may be over its limit.
const MAX_BODY_BYTES: u64 = 4 * MAX_STATE_BYTES;

/// The newest schema of a state that is known here.
const SCHEMA_VERSION: u32 = 4;

/// Why a request is not carried out. The CLI shows the message, and tries again only after a server's error.
pub struct Refusal(pub StatusCode, pub String);

pub type Answer<T = String> = Result<T, Refusal>;

/// The body of a request, which has not been read yet.
pub struct Body<B> {
    incoming: B,
    is_compressed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NewUpdate {
    options: UpdateOptions,
    pub metadata: UpdateMetadata,
    /// Each value has a `string`, and says whether that is `secret`.
    pub config: Json,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UpdateOptions {
    dry_run: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct UpdateMetadata {
    pub message: String,
    /// What the CLI has found out about where it runs, such as `git.head`.
    pub environment: Json,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StartUpdate {
    /// The newest version of the journal that the engine knows, or 0 if it has no journal.
    pub journal_version: i64,
}

#[derive(Deserialize)]
pub struct JournalRequest<'a> {
    #[serde(borrow, default)]
    pub entries: Vec<&'a RawValue>,
}

impl NewUpdate {
    /// `kind` is the last segment of the request's path.
    pub fn is_preview(&self, kind: &str) -> bool {
        self.options.dry_run || kind == "preview"
    }
}

impl Refusal {
    pub fn forbidden(message: impl Into<String>) -> Self {
        Self(StatusCode::FORBIDDEN, message.into())
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self(StatusCode::BAD_REQUEST, message.into())
    }

    pub fn not_found() -> Self {
        Self(StatusCode::NOT_FOUND, "not found".into())
    }
}

impl<B: hyper::body::Body<Error: std::error::Error + Send + Sync + 'static> + Unpin> Body<B> {
    pub fn new(headers: &HeaderMap, incoming: B) -> Self {
        Self { incoming, is_compressed: headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip") }
    }

    pub async fn text(self) -> Answer {
        self.text_within(MAX_BODY_BYTES).await
    }

    /// The limit holds both before and after the body is inflated.
    pub async fn text_within(self, max_bytes: u64) -> Answer {
        let too_large = || Refusal(StatusCode::PAYLOAD_TOO_LARGE, "the request is too large".into());
        let Self { incoming, is_compressed } = self;
        let bytes = Limited::new(incoming, max_bytes as usize).collect().await.map_err(|_| too_large())?.to_bytes();
        run_blocking(move || {
            let reader: Box<dyn Read> =
                if is_compressed { Box::new(GzDecoder::new(&bytes[..])) } else { Box::new(&bytes[..]) };
            let mut text = String::new();
            let read = reader.take(max_bytes + 1).read_to_string(&mut text);
            if text.len() as u64 > max_bytes {
                return Err(too_large());
            }
            read.map(|_| text).map_err(|error| Refusal::invalid(error.to_string()))
        })
        .await
    }

    pub async fn json<T: DeserializeOwned>(self) -> Answer<T> {
        parse(&self.text().await?)
    }

    /// Reads a body that is not needed, so that its connection can be used again.
    pub async fn discard(mut self) {
        while let Some(Ok(_)) = self.incoming.frame().await {}
    }
}

/// The header is `token TOKEN` or `update-token TOKEN`. Returns both words.
pub fn authorization(headers: &HeaderMap) -> Option<(&str, &str)> {
    headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')
}

pub fn response(answer: Answer) -> Response<Full<Bytes>> {
    let (status, text) = match answer {
        Ok(text) => (StatusCode::OK, text),
        Err(Refusal(status, message)) => (status, json!({"code": status.as_u16(), "message": message}).to_string()),
    };
    let mut response = Response::new(Full::from(text));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

/// The error leaves out serde's own message, which may quote a secret.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Answer<T> {
    serde_json::from_str(json).map_err(|_| Refusal::invalid("the request is not as this Wardian knows it"))
}

pub(super) async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> Answer<T> + Send + 'static) -> Answer<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Refusal::invalid("the service failed on this request"))?
}

pub fn capabilities() -> String {
    let schema =
        json!({"capability": "deployment-schema-version", "version": 1, "configuration": {"version": SCHEMA_VERSION}});
    json!({"capabilities": [{"capability": "batch-encrypt"}, schema]}).to_string()
}

pub fn describe(owner: &str, stack: &StackName) -> Json {
    json!({"orgName": owner, "projectName": stack.project(), "stackName": stack.name(), "tags": {}})
}

/// The answer to the question whether an import has ended. Every import has, by the time that it is answered.
pub fn import_status() -> String {
    json!({"status": "succeeded", "events": []}).to_string()
}

/// A state as a CLI reads it. The CLI asks the backend at `url` for the secrets in it, under the name of this stack.
pub fn export(state: &State, url: &str, owner: &str, stack: &StackName) -> String {
    let names = json!({"url": url, "owner": owner, "project": stack.project(), "stack": stack.name()});
    to_engine_secrets(&state.to_json_under(&json!({"type": "service", "state": names})))
}
