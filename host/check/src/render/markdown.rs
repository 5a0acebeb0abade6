//! For a comment on a pull request. All of the program's text is inside code blocks, where no link, image or mention
//! has any effect.

use crate::Checked;

/// GitHub takes a comment of 65,536 characters, and there are six blocks at the most.
const MAX_BLOCK_CHARS: usize = 10_000;

/// A picture of more resources shows nothing.
const MAX_PICTURED: usize = 60;

impl Checked {
    pub fn to_markdown(&self) -> String {
        let mut parts = vec![format!("**wardian check.** {}", self.verdict())];
        for (title, language, text) in [
            ("Reports", "text", self.reports_text()),
            ("Resources", "diff", self.tree()),
            ("Needs", "text", self.need_lines().join("\n")),
            ("Notes", "text", self.note_lines().join("\n")),
            ("Log", "text", self.log_lines().join("\n")),
        ] {
            parts.extend((!text.is_empty()).then(|| format!("#### {title}\n\n{}", fenced(language, &text))));
        }
        if (1..=MAX_PICTURED).contains(&self.plan.resources.len()) {
            let picture = Some(self.to_mermaid()).filter(|picture| picture.len() <= MAX_BLOCK_CHARS);
            parts.extend(picture.map(|picture| format!("```mermaid\n{picture}```")));
        }
        parts.join("\n\n") + "\n"
    }
}

/// Only a line that starts with backticks can end a block. A zero-width character before them keeps it from that.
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
