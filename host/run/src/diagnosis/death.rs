//! Reports for a guest that its sandbox has stopped, or has denied something.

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

/// Returns the report, and a one-line summary with which to answer the engine's callbacks.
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
            let call = if status == 0 { vocabulary.exit_with_success } else { vocabulary.exit_with_failure };
            let title = format!("the program called {call} before it had finished");
            (Report::error(Code::Exit, title, vocabulary.exit_help), backtrace)
        }
        (Death::Blocked { backtrace }, _) => {
            let title = "the program is blocked in a call that can never return";
            (Report::error(Code::ForeignFuture, title, vocabulary.blocked_help), backtrace)
        }
    };
    let summary = report.title.clone();
    (with_backtrace(report, &backtrace, vocabulary), summary)
}

pub(crate) fn explain_denial(denial: &Denial, backtrace: &[Frame], settings: &Settings) -> Report {
    let report = Report::error(Code::Denied, denial.to_string(), denial_help(denial, settings));
    with_backtrace(report, backtrace, settings.vocabulary)
}

fn panicked(Panic { message, site, during }: Panic, backtrace: &[Frame], vocabulary: &Vocabulary) -> (Report, String) {
    let Vocabulary { panicked, panic, .. } = vocabulary;
    let summary = format!("the program {panicked} at {site}: {message}");
    let mut report = Report::error(Code::Panic, format!("the program {panicked}: {message}"), vocabulary.panic_help);
    report = if is_user_code(&site, vocabulary) {
        report.label(&site, format!("{panicked} here"))
    } else {
        with_backtrace(report.note(format!("the {panic} is at {site}")), backtrace, vocabulary)
    };
    if let Some(during) = during
        && (during.kind != TaskKind::Main || report.labels.is_empty())
    {
        report = report.label(&during.site, in_this_task(during.kind, vocabulary));
    }
    (report, summary)
}

fn is_user_code(site: &Site, vocabulary: &Vocabulary) -> bool {
    !vocabulary.library_paths.iter().any(|part| site.file.contains(part))
}

/// Adds the program's own frames, or the innermost functions' names if none of those frames has a line.
fn with_backtrace(mut report: Report, backtrace: &[Frame], vocabulary: &Vocabulary) -> Report {
    let all_sites = backtrace.iter().filter_map(|frame| frame.site.as_ref());
    let mut sites: Vec<_> = all_sites.filter(|site| is_user_code(site, vocabulary)).collect();
    sites.dedup();
    let mut sites = sites.into_iter().filter(|site| site.line > 0).take(FRAMES_SHOWN);
    let Some(first) = sites.next() else { return with_function_names(report, backtrace, vocabulary) };
    report = report.label(first, "the program was here");
    for site in sites {
        // Code that a macro generates for the entry point has frames at column 1, and those are left out.
        if site.column > 1 && (&site.file, site.line) != (&first.file, first.line) {
            report = report.note(format!("called from {site}"));
        }
    }
    report
}

fn with_function_names(mut report: Report, backtrace: &[Frame], vocabulary: &Vocabulary) -> Report {
    let mut functions: Vec<_> = backtrace.iter().map(|frame| frame.function.as_str()).collect();
    functions.dedup();
    for name in functions.iter().take(FRAMES_SHOWN) {
        report = report.note(format!("in `{name:.100}`"));
    }
    if backtrace.is_empty() || backtrace.iter().any(|frame| frame.site.is_some()) {
        return report;
    }
    report.note(vocabulary.no_source_line_note)
}
