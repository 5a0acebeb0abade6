//! Holds a run to its promises.

use wardian_proto::Request;
use wardian_report::{Renderer, Severity, Style};
use wardian_run::{Command, Run, Settings, Verdict};

use super::{Guest, SECRET};

const SOURCE: &str = "fn é() {\r\n\t\"hunter22\" 日本\n\n}";

pub struct Judge {
    /// Set by what no program can recover from.
    pub doomed: bool,
    /// Whether the engine would delete a resource that the program has left out.
    deletes: bool,
    resources_sent: usize,
    signalled: bool,
    finished: bool,
}

impl Judge {
    pub fn new(settings: &Settings) -> Self {
        let deletes = !settings.preview && !settings.allow_incomplete;
        Self { doomed: false, deletes, resources_sent: 0, signalled: false, finished: false }
    }

    pub fn hear(&mut self, command: &Command, guest: &Guest, run: &Run) {
        match command {
            Command::Engine(_, request) if self.finished => panic!("{request:?} follows the verdict"),
            Command::Engine(_, Request::Register(_) | Request::Read(_)) => self.resources_sent += 1,
            Command::Engine(_, Request::Shutdown) => {
                self.assert_sound(guest);
                assert!(!self.deletes || self.resources_sent == guest.resources + 1, "a resource is left out");
                assert!(!std::mem::replace(&mut self.signalled, true), "shutdown is signalled twice");
            }
            Command::Log(log) => assert!(!log.message.contains(SECRET), "{log:?}"),
            Command::Finish(verdict) => {
                assert!(!std::mem::replace(&mut self.finished, true), "the run has two verdicts");
                if verdict.succeeded {
                    assert!(self.signalled, "it succeeds without a signal");
                    self.assert_sound(guest);
                }
                assert_explained(verdict, run);
            }
            _ => {}
        }
    }

    fn assert_sound(&self, guest: &Guest) {
        assert!(!self.doomed, "the run goes on after it was stopped");
        assert!(guest.failures.is_empty(), "the run goes on after {:?}", guest.failures);
    }
}

fn assert_explained(verdict: &Verdict, run: &Run) {
    assert_ne!(
        verdict.succeeded,
        verdict.reports.iter().any(|report| report.severity == Severity::Error),
        "{verdict:#?}"
    );
    let (mask, source) = (|text: &str| run.mask(text), |_: &str| Some(SOURCE.to_owned()));
    let renderer = Renderer::new(Style::Plain).sources(&source).mask(&mask);
    let graph = verdict.graph.masked(&mask);
    for text in verdict.reports.iter().map(|report| renderer.render(report)).chain([graph.to_dot(), graph.to_mermaid()])
    {
        assert!(!text.contains(SECRET) && !text.contains('\u{1b}'), "{text}");
    }
}
