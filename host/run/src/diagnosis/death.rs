//! Reports for a guest that its sandbox has stopped, or has refused something.

use wardian_grants::Denial;
use wardian_report::{Code, Report, Vocabulary};

use super::{denial_help, in_this_task};
use crate::contract::{Activity, Site, TaskKind};
use crate::driver::{Death, Frame, Settings};

/// How many of the program's own frames a report lists.
const FRAMES_SHOWN: usize = 4;

/// What the guest said just before it trapped.
pub(crate) struct Panic {
    pub message: String,
    pub site: Site,
    pub during: Option<Activity>,
}

/// Returns the report, and a line with which to answer the engine's callbacks.
pub(crate) fn explain_death(death: Death, panic: Option<Panic>, settings: &Settings) -> (Report, String) {
    let vocabulary = settings.vocabulary;
    let (report, backtrace) = match (death, panic) {
        // A guest that is refused memory panics, but the limit is the cause.
        (Death::Limit { exceeded, backtrace }, _) => {
            let help = exceeded.help.render(settings.option_source);
            (Report::error(Code::Limit, exceeded.message, help), backtrace)
        }
        (Death::Trap { backtrace, .. }, Some(panic)) => return panicked(panic, &backtrace, vocabulary),
        (Death::Trap { message, backtrace }, None) => {
            (Report::error(Code::Trap, format!("the program trapped: {message}"), vocabulary.trap_help), backtrace)
        }
        (Death::Exit { status, backtrace }, _) => {
            // WASI tells only success from failure.
            let call = if status == 0 { "`exit(0)`" } else { "`exit` with a failure" };
            let title = format!("the program called {call} before it had finished");
            (Report::error(Code::Exit, title, vocabulary.exit_help), backtrace)
        }
        (Death::Blocked { backtrace }, _) => {
            let title = "the program is blocked in a call that can never return";
            (Report::error(Code::ForeignFuture, title, vocabulary.blocked_help), backtrace)
        }
    };
    let last_words = report.title.clone();
    (with_backtrace(report, &backtrace, vocabulary), last_words)
}

pub(crate) fn explain_denial(denial: &Denial, backtrace: &[Frame], settings: &Settings) -> Report {
    let report = Report::error(Code::Denied, denial.to_string(), denial_help(denial, settings));
    with_backtrace(report, backtrace, settings.vocabulary)
}

fn panicked(Panic { message, site, during }: Panic, backtrace: &[Frame], vocabulary: &Vocabulary) -> (Report, String) {
    let Vocabulary { panicked, panic, .. } = vocabulary;
    let last_words = format!("the program {panicked} at {site}: {message}");
    let mut report = Report::error(Code::Panic, format!("the program {panicked}: {message}"), vocabulary.panic_help);
    report = if is_the_programs(&site, vocabulary) {
        report.label(&site, format!("{panicked} here"))
    } else {
        with_backtrace(report.note(format!("the {panic} is at {site}")), backtrace, vocabulary)
    };
    if let Some(during) = during.filter(|during| during.kind != TaskKind::Main || report.labels.is_empty()) {
        report = report.label(&during.site, in_this_task(during.kind, vocabulary));
    }
    (report, last_words)
}

fn is_the_programs(site: &Site, vocabulary: &Vocabulary) -> bool {
    !vocabulary.library_paths.iter().any(|part| site.file.contains(part))
}

fn with_backtrace(report: Report, backtrace: &[Frame], vocabulary: &Vocabulary) -> Report {
    let mut sites: Vec<_> =
        backtrace.iter().filter_map(|frame| frame.site.as_ref()).filter(|it| is_the_programs(it, vocabulary)).collect();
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
            report.note(vocabulary.no_source_line_note)
        }
    }
}
