//! What providers answered to a program's invokes, in a file, so that a check can answer as they did.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io, mem};

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use wardian_atomic_file::Readers;
use wardian_engine_grpc::Link;
use wardian_project::input_file::{self, InputError};
use wardian_proto::{Dependencies, Reply, Request, ResourceInvokeRequest, Response, Struct, UrnTable};
use wardian_report::Mask;
use wardian_value::{Node, Urn, Value, View};

use crate::report_files::file_stem;

const VERSION: u32 = 1;

/// The key of an object that stands for a value that the file does not have. It holds `secret` or `unknown`.
const SPECIAL: &str = "$wardian";

/// serde_json refuses a document that nests 128 deep.
const MAX_DEPTH: usize = 100;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct AnswersFile {
    wardian_answers: u32,
    invokes: Vec<Answer>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Answer {
    token: String,
    /// The name of an explicit provider.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    provider: String,
    /// With `None`, this answers every call of the token that has no answer of its own.
    arguments: Option<Json>,
    result: Json,
}

/// A token, a provider's name, and the arguments' text.
type Question = (String, String, Option<String>);

impl Answer {
    fn question(&self) -> Question {
        let arguments = self.arguments.clone().and_then(|json| text_of(Value::from(json).view()));
        (self.token.clone(), self.provider.clone(), arguments)
    }
}

#[derive(Clone, Default)]
pub struct Answers(HashMap<Question, Struct>);

impl Answers {
    /// A stack's file, in the folder of the option `answers-dir`.
    pub fn path_in(directory: &Path, stack: &str) -> PathBuf {
        directory.join(format!("{}.json", file_stem(stack)))
    }

    pub fn read(path: &Path) -> Result<Self, InputError> {
        let invalid = |problem: String| InputError::new(path, format!("it is not a file of answers: {problem}"));
        let file: AnswersFile =
            serde_json::from_str(&input_file::text(path)?).map_err(|error| invalid(error.to_string()))?;
        if file.wardian_answers != VERSION {
            return Err(InputError::new(
                path,
                format!("its version is {}, and Wardian reads {VERSION}", file.wardian_answers),
            ));
        }
        let mut answers = HashMap::new();
        for answer in file.invokes {
            let question = answer.question();
            let Answer { token, result, .. } = answer;
            if !result.is_object() {
                return Err(invalid(format!("the result of {token:?} is not an object")));
            }
            let result = Struct::encode(restore(result.into()).view(), &UrnTable::default(), Dependencies::Drop);
            answers.insert(question, result.map_err(|error| invalid(format!("in the result of {token:?}, {error}")))?);
        }
        Ok(Self(answers))
    }

    pub fn result_of(&self, request: &ResourceInvokeRequest) -> Option<Struct> {
        let arguments = text_of(decode(request.args.as_ref())?.view())?;
        let find = |arguments| self.0.get(&(request.tok.clone(), provider_name(request), arguments));
        find(Some(arguments)).or_else(|| find(None)).cloned()
    }
}

/// An invoke, and the result that its provider gave.
type Answered = (ResourceInvokeRequest, Option<Struct>);

/// A link that keeps each invoke that a provider has answered.
pub(crate) struct Collector {
    link: Arc<dyn Link>,
    /// The file that the answers are saved in.
    path: PathBuf,
    answered: Arc<Mutex<Vec<Answered>>>,
}

impl Link for Collector {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        let invoke = match &request {
            Request::Invoke(invoke) if !is_built_in(invoke) => ResourceInvokeRequest::clone(invoke),
            _ => return self.link.call(request),
        };
        let reply = self.link.call(request);
        let answered = Arc::clone(&self.answered);
        Box::pin(async move {
            let reply = reply.await;
            if let Ok(Response::Invoke(response)) = &reply
                && !response.unknown
                && response.failures.is_empty()
            {
                answered.lock().unwrap_or_else(PoisonError::into_inner).push((invoke, response.r#return.clone()));
            }
            reply
        })
    }
}

impl Collector {
    pub fn new(link: Arc<dyn Link>, path: PathBuf) -> Self {
        Self { link, path, answered: Arc::default() }
    }

    /// Writes the file. Fails with a message for the user.
    pub fn save(&self, mask: Mask) -> Result<(), String> {
        let path = &self.path;
        let failed = |error: io::Error| {
            format!("cannot write `{}` ({error}); set `answers-dir` to a folder that can be written", path.display())
        };
        fs::create_dir_all(path.parent().unwrap_or(path)).map_err(failed)?;
        wardian_atomic_file::write(path, self.to_text(mask).as_bytes(), Readers::Usual).map_err(failed)
    }

    /// The file's text. It lacks each call with a secret among its arguments, and each secret in a result.
    fn to_text(&self, mask: Mask) -> String {
        let mut answers = BTreeMap::new();
        let answered = mem::take(&mut *self.answered.lock().unwrap_or_else(PoisonError::into_inner));
        for (request, result) in answered {
            let Some(arguments) = decode(request.args.as_ref()) else { continue };
            let Some(result) = decode(result.as_ref()) else { continue };
            let plain_arguments = without_secrets(arguments.view(), mask, 0);
            if arguments.view().to_json().is_ok_and(|json| json == plain_arguments) {
                let result = without_secrets(result.view(), mask, 0);
                let provider = provider_name(&request);
                let answer = Answer { token: request.tok, provider, arguments: Some(plain_arguments), result };
                answers.insert(answer.question(), answer);
            }
        }
        let file = AnswersFile { wardian_answers: VERSION, invokes: answers.into_values().collect() };
        serde_json::to_string_pretty(&file).unwrap_or_default() + "\n"
    }
}

/// Whether the engine itself answers the call.
pub fn is_built_in(request: &ResourceInvokeRequest) -> bool {
    request.tok.starts_with(Urn::BUILT_IN_PREFIX)
}

fn decode(map: Option<&Struct>) -> Option<Value> {
    map.cloned().unwrap_or_default().decode(&mut UrnTable::default()).ok()
}

/// A provider's reference is `URN::ID`, and only its name is the same in a check.
fn provider_name(request: &ResourceInvokeRequest) -> String {
    let urn = request.provider.rsplit_once("::").and_then(|(urn, _)| Urn::parse(urn));
    urn.map(|urn| urn.name.to_owned()).unwrap_or_default()
}

/// The same text for the same arguments, whatever the order of their keys.
fn text_of(arguments: View) -> Option<String> {
    if arguments.depth() > MAX_DEPTH {
        return None;
    }
    let mut json = arguments.to_json().ok()?;
    json.sort_all_objects();
    Some(json.to_string())
}

fn without_secrets(value: View, mask: Mask, depth: usize) -> Json {
    let is_masked = |text: &String| mask(text) != *text;
    let below = |child| without_secrets(child, mask, depth + 1);
    match value.root() {
        _ if depth > MAX_DEPTH => json!({SPECIAL: "unknown"}),
        Node::Secret => json!({SPECIAL: "secret"}),
        Node::Text(text) if is_masked(text) => json!({SPECIAL: "secret"}),
        Node::Map(keys) if keys.iter().any(is_masked) => json!({SPECIAL: "secret"}),
        Node::Depends(_) => value.children().next().map(below).unwrap_or_default(),
        Node::List(_) => value.children().map(below).collect(),
        Node::Map(_) => value.entries().map(|(key, child)| (key, below(child))).collect(),
        _ => value.to_json().unwrap_or_else(|_| json!({SPECIAL: "unknown"})),
    }
}

/// Makes an unknown of each value that the file does not have.
fn restore(result: Value) -> Value {
    result.view().replacing(|node, view| match node {
        Node::Map(keys) if keys == &[SPECIAL] => {
            let is_secret = view().get(SPECIAL).and_then(View::as_str) == Some("secret");
            Some(if is_secret { Value::unknown().secret() } else { Value::unknown() })
        }
        _ => None,
    })
}
