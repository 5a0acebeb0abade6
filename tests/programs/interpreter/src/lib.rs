//! A language runtime in miniature, for `tests/interpreter`.
//!
//! Its program is `main.json`: a list of steps, each a list of a verb and its arguments. It logs each step's result as
//! JSON. In a text, `$ROOT` stands for the project's folder and `$SCRATCH` for the scratch folder.

mod steps;
mod values;
mod waiting;

use serde_json::Value as Json;

use crate::exports::wardian::pulumi::reactor::Guest;
use crate::wardian::pulumi::types::{Event, Progress, Severity, Snapshot};
use crate::wardian::pulumi::{code, interpreter, run};

wit_bindgen::generate!({ path: "../../../wit", world: "runtime" });

struct Runtime;

export!(Runtime);

impl Guest for Runtime {
    fn start() -> Progress {
        let root = run::current_deployment().root_directory;
        let scratch = interpreter::setting("scratch").unwrap_or_default();
        let text = load(&format!("{root}/main.json")).replace("$ROOT", &root).replace("$SCRATCH", &scratch);
        let program: Vec<Vec<Json>> = serde_json::from_str(&text).unwrap();
        for step in program {
            if step[0] == "return-waiting" {
                return Progress::Waiting;
            }
            if let Some(result) = steps::perform(&step) {
                run::log(Severity::Info, &result.to_string(), None);
            }
        }
        Progress::Complete
    }

    fn deliver(_: Vec<Event>) -> Progress {
        Progress::Complete
    }

    fn inspect(_: bool) -> Snapshot {
        if waiting::misuse() == "wait-in-inspect" {
            interpreter::wait(None);
        }
        Snapshot { tasks: Vec::new(), deferreds: Vec::new() }
    }
}

/// Loads a file through the cache as a real runtime does, so a cold start makes more calls than a warm one.
fn load(path: &str) -> String {
    let key = code::digest(path).unwrap();
    let bytes = code::load_cached(&key).unwrap_or_else(|| {
        let source = code::read(path).unwrap();
        interpreter::setting("tsconfig");
        interpreter::running_at(&[]);
        code::store_cached(&key, &source);
        source
    });
    String::from_utf8(bytes).unwrap()
}
