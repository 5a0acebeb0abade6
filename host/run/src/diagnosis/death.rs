//! Reports for a guest that its sandbox has stopped, or has refused something.

use wardian_grants::Denial;
use wardian_report::{Code, Report};

use super::failure::this;
use crate::contract::{Activity, Site, TaskKind};
use crate::driver::{Death, Frame};

/// How many of the program's own frames a report lists.
const FRAMES_SHOWN: usize = 4;

/// Parts of the paths of the standard library, of dependencies and of the SDK.
const LIBRARY_PATHS: [&str; 7] =
    ["/rustc/", "/rust/deps/", "library/std/", "/registry/src/", "wasi-libc", "sdks/wardian/", "guest-sdk/src/"];

/// What the guest said just before it trapped.
pub(crate) struct Panic {
    pub message: String,
    pub site: Site,
    pub during: Option<Activity>,
}

/// Returns the report, and a line with which to answer the engine's callbacks.
pub(crate) fn explain_death(death: Death, panic: Option<Panic>) -> (Report, String) {
    let (report, backtrace) = match (death, panic) {
        // A guest that is refused memory panics, but the limit is the cause.
        (Death::Limit { message, help, backtrace }, _) => (Report::error(Code::Limit, message, help), backtrace),
        (Death::Trap { backtrace, .. }, Some(panic)) => return panicked(panic, &backtrace),
        (Death::Trap { message, backtrace }, None) => {
            let help = "look for unbounded recursion, an abort, or a fault in unsafe code";
            (Report::error(Code::Trap, format!("the program trapped: {message}"), help), backtrace)
        }
        (Death::Exit { status, backtrace }, _) => {
            // WASI tells only success from failure.
            let call = if status == 0 { "`exit(0)`" } else { "`exit` with a failure" };
            let title = format!("the program called {call} before it had finished");
            let help = "return from the main function instead, with an error if it has failed";
            (Report::error(Code::Exit, title, help), backtrace)
        }
        (Death::Blocked { backtrace }, _) => {
            let title = "the program is blocked in a call that can never return";
            let help = "await an output or `sleep`, rather than block the thread";
            (Report::error(Code::ForeignFuture, title, help), backtrace)
        }
    };
    let last_words = report.title.clone();
    (with_backtrace(report, &backtrace), last_words)
}

pub(crate) fn explain_denial(denial: &Denial, backtrace: &[Frame]) -> Report {
    with_backtrace(Report::error(Code::Denied, denial.to_string(), denial.help()), backtrace)
}

fn panicked(Panic { message, site, during }: Panic, backtrace: &[Frame]) -> (Report, String) {
    let last_words = format!("the program panicked at {site}: {message}");
    let help = "fix the cause, or return an error instead of panicking";
    let mut report = Report::error(Code::Panic, format!("the program panicked: {message}"), help);
    report = if is_the_programs(&site) {
        report.label(&site, "panicked here")
    } else {
        with_backtrace(report.note(format!("the panic is at {site}")), backtrace)
    };
    if let Some(during) = during.filter(|during| during.kind != TaskKind::Main || report.labels.is_empty()) {
        report = report.label(&during.site, format!("in {}", this(during.kind)));
    }
    (report, last_words)
}

fn is_the_programs(site: &Site) -> bool {
    !LIBRARY_PATHS.iter().any(|part| site.file.contains(part))
}

fn with_backtrace(report: Report, backtrace: &[Frame]) -> Report {
    let mut sites: Vec<_> =
        backtrace.iter().filter_map(|frame| frame.site.as_ref()).filter(|it| is_the_programs(it)).collect();
    sites.dedup();
    let mut sites = sites.into_iter().filter(|site| site.line > 0).take(FRAMES_SHOWN);
    match sites.next() {
        Some(first) => {
            // The frames of the code that a macro generates for the entry point stand at the start of its line.
            let callers = sites.filter(|site| site.column > 1 && (&site.file, site.line) != (&first.file, first.line));
            let callers = callers.map(|site| format!("called from {site}"));
            callers.fold(report.label(first, "the program was here"), Report::note)
        }
        None => {
            let mut functions: Vec<_> = backtrace.iter().map(|frame| frame.function.as_str()).collect();
            functions.dedup();
            let report =
                functions.iter().take(FRAMES_SHOWN).fold(report, |it, name| it.note(format!("in `{name:.100}`")));
            if backtrace.is_empty() || backtrace.iter().any(|frame| frame.site.is_some()) {
                return report;
            }
            report.note("for a source line, build with `debug = \"line-tables-only\"`")
        }
    }
}
