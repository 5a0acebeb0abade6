//! A check's result as Markdown, for a comment on a pull request. All of the program's text is inside code blocks,
//! where no link, image or mention has any effect.

use crate::Checked;

/// GitHub takes a comment of 65,536 characters, and there are six blocks at the most.
const MAX_BLOCK_CHARS: usize = 10_000;

/// A diagram of more resources than this is unreadable.
const MAX_DIAGRAM_RESOURCES: usize = 60;

impl Checked {
    pub fn to_markdown(&self) -> String {
        let opening = match self.caveat() {
            Some(caveat) => format!("{caveat} {}", self.summary()),
            None => self.summary(),
        };
        let mut parts = vec![format!("**wardian check.** {opening}")];
        for (title, language, text) in [
            ("Reports", "text", self.reports_text()),
            ("Resources", "diff", self.tree()),
            ("Needs", "text", self.need_lines().join("\n")),
            ("Notes", "text", self.note_lines().join("\n")),
            ("Log", "text", self.log_lines().join("\n")),
        ] {
            if !text.is_empty() {
                parts.push(format!("#### {title}\n\n{}", fenced(language, &text)));
            }
        }
        if (1..=MAX_DIAGRAM_RESOURCES).contains(&self.plan.resources.len()) {
            let diagram = self.to_mermaid();
            if diagram.len() <= MAX_BLOCK_CHARS {
                parts.push(format!("```mermaid\n{diagram}```"));
            }
        }
        parts.join("\n\n") + "\n"
    }
}

/// Only a line that starts with backticks can end a block. A zero-width character before them prevents that.
fn fenced(language: &str, text: &str) -> String {
    let mut block = format!("```{language}\n");
    let mut lines = text.lines();
    for line in lines.by_ref() {
        let room = MAX_BLOCK_CHARS.saturating_sub(block.len());
        let guard = if line.trim_start().starts_with('`') { "\u{2060}" } else { "" };
        block.extend([guard, &line[..line.floor_char_boundary(room)], "\n"]);
        if line.len() >= room {
            block += &format!("… cut short, with {} more lines\n", lines.count());
            break;
        }
    }
    block + "```"
}
