//! The ways in which text can be coloured.

use annotate_snippets::renderer::{AnsiColor, Effects};

use crate::printable;

/// Where a rendering will be shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    /// For a terminal that wants colour.
    Ansi,
    /// For the engine's log. Colours are Pulumi's own tags, which the CLI keeps or drops as its `--color` says. A
    /// report does not start with its severity, since the CLI puts that in front.
    Pulumi,
}

impl Style {
    /// Makes text from outside safe to show in this style.
    pub fn quote(self, text: &str) -> String {
        self.finish(printable(text))
    }

    pub(crate) fn renderer(self) -> annotate_snippets::Renderer {
        let bold = |colour: AnsiColor| colour.on_default().effects(Effects::BOLD);
        match self {
            Style::Plain => annotate_snippets::Renderer::plain(),
            Style::Ansi => annotate_snippets::Renderer::styled(),
            // These are named here, and not left to the defaults, because each needs an entry in `TAGS`.
            Style::Pulumi => annotate_snippets::Renderer::plain()
                .error(bold(AnsiColor::BrightRed))
                .warning(bold(AnsiColor::Yellow))
                .note(bold(AnsiColor::BrightGreen))
                .line_num(bold(AnsiColor::BrightBlue))
                .context(bold(AnsiColor::BrightBlue))
                .emphasis(Effects::BOLD.into()),
        }
    }

    /// Turns text whose only escape sequences are the renderer's own into this style.
    pub(crate) fn finish(self, text: String) -> String {
        if self == Style::Pulumi { tag(&text) } else { text }
    }
}

/// ANSI parameters, and Pulumi's names for them. The CLI panics at a name that it does not know.
const TAGS: [(&str, &str); 6] =
    [("0", "reset"), ("1", "bold"), ("33", "fg 3"), ("91", "fg 9"), ("92", "fg 10"), ("94", "fg 12")];

/// Pulumi has no way to escape the `<{%` that opens a tag, so a character of no width breaks it up.
const WORD_JOINER: char = '\u{2060}';

fn tag(text: &str) -> String {
    let mut tagged = String::with_capacity(text.len());
    // The last two visible characters. The tags that this function adds are not counted, so that when the CLI removes
    // them it cannot join the halves of a forged tag.
    let mut last_shown = [' '; 2];
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c == '\x1b' {
            let parameter: String = chars.by_ref().skip(1).take_while(|c| *c != 'm').collect();
            if let Some((_, name)) = TAGS.iter().find(|(known, _)| *known == parameter) {
                tagged.extend(["<{%", name, "%}>"]);
            }
            continue;
        }
        if c == '%' && last_shown == ['<', '{'] {
            tagged.push(WORD_JOINER);
        }
        tagged.push(c);
        last_shown = [last_shown[1], c];
    }
    tagged
}
