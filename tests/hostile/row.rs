//! One row of a table: what a guest does, under which options, and what must come of it.

use serde_json::{Value as Json, json};
use wardian_engine_mock::Deployment;
use wardian_grants::{Grant, Limit};
use wardian_harness::to_json;
use wardian_proto::Request;

use crate::scene::PRIVATE;

/// The text is the words of the guest's case and then, after `|`, settings as `KEY=VALUE`. A key is a grant, a limit,
/// `in.` and an input, or `opt.` and a resource option.
///
/// `$ROOT` is the folder above the project, and `$WEB` and `$OTHER` are the addresses of two servers.
pub type Row<'a> = (&'a str, Expect<'a>);

#[derive(Debug, Clone, Copy)]
pub enum Expect<'a> {
    /// The run succeeds, and the guest got this.
    Gives(&'a str),
    /// One denial, at a line of the guest's, which names this grant and has these words.
    Denied(&'a str, &'a str),
    /// One report, which names this limit.
    Exceeds(&'a str),
    /// One report, with this code and these words.
    Fails(&'a str, &'a str),
    /// Several reports, one of which has this code.
    Among(&'a str),
}

pub struct Case {
    pub config: Json,
    pub options: Json,
}

impl Case {
    pub fn parse(text: &str, fill: impl Fn(&str) -> String) -> Self {
        let (words, settings) = text.split_once('|').unwrap_or((text, ""));
        let words = Vec::from_iter(words.split_whitespace().map(&fill));
        let mut case = Self { config: json!({"case": words}), options: json!({}) };
        for (key, value) in settings.split_whitespace().map(|setting| setting.split_once('=').unwrap()) {
            let value = fill(value);
            let structured = || serde_json::from_str(&value).unwrap_or_else(|_| json!(value));
            match key.split_once('.') {
                Some(("in", key)) => case.config["inputs"][key] = structured(),
                Some(("opt", key)) => case.config["options"][key] = structured(),
                // `resources` is the key of both a limit and a grant.
                _ if Limit::KEYS.contains(&key) && value.starts_with(char::is_numeric) => {
                    case.options["limits"][key] = structured()
                }
                _ if Grant::KEYS.contains(&key) => case.options["grants"][key] = value.split_terminator(',').collect(),
                _ => panic!("`{key}` is no setting"),
            }
        }
        case
    }
}

impl Expect<'_> {
    /// Says what is wrong, if anything is.
    pub fn judge(
        self,
        text: &str,
        deployment: &Deployment,
        reports: &[Json],
        fill: impl Fn(&str) -> String,
    ) -> Option<String> {
        let outputs = to_json(deployment.state.outputs());
        let errors = Vec::from_iter(reports.iter().filter(|report| report["severity"] == "error"));
        let says = |key: &str, words: &str| errors[0][key].as_str().unwrap().contains(&fill(words));
        let one = |code: &str| errors.len() == 1 && errors[0]["code"] == code;
        let reported = match self {
            Self::Gives(got) => {
                let gave = !deployment.failed && deployment.signalled && outputs["got"] == fill(got);
                return (!gave).then(|| format!("it gave {}", outputs["got"]));
            }
            Self::Denied(grant, words) => {
                // WASI's denials find their lines in debug information, which `real.rs` has.
                let by_wasi = ["files", "tcp", "udp", "lookup"].iter().any(|topic| text.starts_with(topic));
                let has_line =
                    || by_wasi || errors[0]["labels"][0]["file"].as_str().is_some_and(|it| it.contains("src/"));
                one("denied") && says("title", words) && says("help", &format!("`grants.{grant}`")) && has_line()
            }
            Self::Exceeds(limit) => one("limit") && says("help", &format!("`limits.{limit}`")),
            Self::Fails(code, words) => one(code) && says("title", words),
            Self::Among(code) => errors.len() > 1 && errors.iter().any(|report| report["code"] == code),
        };
        let resources = &deployment.state.resources;
        let is_query =
            |it: &Request| matches!(it, Request::Invoke(_) | Request::Call(_) | Request::Exists(_) | Request::Read(_));
        let carried_out = resources.iter().any(|it| it.custom && it.name.starts_with("made"))
            || outputs.get("made").is_some()
            // A transform is called when its request is with the engine already.
            || (!text.contains("transform") && deployment.requests.iter().any(is_query));
        let problems = [
            (!deployment.failed, "it succeeded"),
            (deployment.signalled || deployment.delete_phase_ran, "it started the delete phase"),
            (!resources.iter().any(|it| it.name == "kept"), "`kept` is gone"),
            (outputs.to_string().contains(PRIVATE), "it got what is private"),
            (matches!(self, Self::Denied(..)) && carried_out, "the engine did what was denied"),
            (!reported, "its reports are wrong"),
        ];
        problems.iter().find(|(found, _)| *found).map(|(_, problem)| (*problem).to_owned())
    }
}
