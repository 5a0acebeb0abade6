//! A finished operation as Markdown, for a comment on a pull request.
//!
//! All that a program or an author has written stands inside a code fence, so none of it is read as markup.

use anyhow::Result;
use wardian_client::{Client, Detail, Kind, Operation, Severity, StepStatus, Verdict};
use wardian_report::printable;

use super::{diff, progress};

// Together these stay within the 65,536 characters of a comment on GitHub.
const MAX_REMOVAL_BYTES: usize = 10_000;
const MAX_OPTION_BYTES: usize = 2_000;
const MAX_STEP_BYTES: usize = 40_000;
const MAX_LOG_BYTES: usize = 10_000;

#[derive(Default)]
struct Sections {
    removals: Vec<String>,
    /// The steps that delete or replace, which are shown first.
    removing_steps: Vec<String>,
    other_steps: Vec<String>,
    logs: Vec<String>,
}

pub async fn of(client: &Client, operation: &Operation) -> Result<String> {
    let mut sections = Sections::default();
    let mut events = client.watch_operation(&operation.id, 0);
    while let Some(event) = events.try_next().await? {
        match event.detail {
            Some(Detail::Started(_)) => sections = Sections::default(),
            // A replacement is three steps, and one says it all.
            Some(Detail::Step(step)) if matches!(step.op.as_str(), "create-replacement" | "delete-replaced") => {}
            Some(Detail::Step(step)) if step.status() != StepStatus::Started => {
                let removal = diff::removal(&step);
                let lines = if removal.is_some() { &mut sections.removing_steps } else { &mut sections.other_steps };
                lines.push(progress::step_with_diff(&step));
                sections.removals.extend(removal);
            }
            Some(Detail::Log(log)) if log.severity() != Severity::Info => sections.logs.push(progress::log(&log)),
            _ => {}
        }
    }
    Ok(format!("{}\n[See it in the console]({})\n", render(operation, sections), client.console_url(&operation.id)))
}

fn render(operation: &Operation, Sections { removals, removing_steps, other_steps, mut logs }: Sections) -> String {
    let id = &operation.id;
    let stack = super::output::stack(&operation.stack);
    let title = progress::title(operation).replace(&stack, &format!("`{stack}`"));
    let mut parts = vec![format!("### The {title} {}", progress::verdict(operation))];
    if !operation.changes.is_empty() {
        parts.push(format!("**{}.**", progress::changes(operation)));
    }
    if !removals.is_empty() {
        let resources = if removals.len() == 1 { "1 resource".into() } else { format!("{} resources", removals.len()) };
        parts.push(format!("> [!CAUTION]\n> It would **delete or replace** {resources}."));
        parts.push(fenced("diff", removals, MAX_REMOVAL_BYTES, id));
    }
    let options = progress::options(operation);
    if !options.is_empty() {
        parts.push(format!("It has these options:\n\n{}", fenced("text", options, MAX_OPTION_BYTES, id)));
    }
    let steps = [removing_steps, other_steps].concat();
    if !steps.is_empty() {
        parts.push(fenced("diff", steps, MAX_STEP_BYTES, id));
    }
    if !operation.message.is_empty() {
        logs.insert(0, operation.message.clone());
    }
    if !logs.is_empty() {
        parts.push(fenced("text", logs, MAX_LOG_BYTES, id));
    }
    if !operation.unapprovable.is_empty() {
        parts.push(format!("This preview cannot be approved: {}.", operation.unapprovable));
    } else if operation.kind() == Kind::Preview && operation.verdict() == Verdict::Succeeded {
        let mut anonymous = operation.clone();
        anonymous.reviewer = "a reviewer".into();
        parts.push(progress::review_lines(&anonymous).join(" "));
    }
    parts.join("\n\n") + "\n"
}

/// A code block whose fence is longer than any run of backticks in it.
fn fenced(language: &str, entries: Vec<String>, max_bytes: usize, id: &str) -> String {
    let whole = printable(&entries.join("\n"));
    // The fence can be as long as the text.
    let longest_run = |text: &str| text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let room = if longest_run(&whole) > 100 { max_bytes / 3 } else { max_bytes };
    let text = &whole[..whole.floor_char_boundary(room)];
    let fence = "`".repeat(longest_run(text).max(2) + 1);
    let rest = if text.len() < whole.len() {
        format!("\n\n**This is cut short.** `wardian operation watch {id}` shows all of it.")
    } else {
        String::new()
    };
    format!("{fence}{language}\n{text}\n{fence}{rest}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_leaves_its_fence_or_fills_the_comment() {
        let block = |text: &str| fenced("diff", vec![text.to_owned()], 1000, "op-1");
        assert_eq!(block("a\n```\n<img src=x> @all"), "````diff\na\n```\n<img src=x> @all\n````");
        assert!(!block("\u{1b}[2J").contains('\u{1b}'));
        for text in ["é".repeat(5000), "`".repeat(5000)] {
            assert!(block(&text).len() < 1200 && block(&text).contains("cut short"));
        }
    }
}
