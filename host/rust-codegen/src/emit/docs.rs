//! A schema's descriptions as rustdoc.
//!
//! The Markdown is parsed and written afresh, so that nothing in it becomes a doctest, an intra-doc link or HTML, and
//! no line of it can end a comment.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};

const WIDTH: usize = 110;

/// The markers that enclose other languages' examples.
const EXAMPLES: &[(&str, &str)] =
    &[("{{% examples %}}", "{{% /examples %}}"), ("<!--Start PulumiCodeChooser -->", "<!--End PulumiCodeChooser -->")];

const OTHER_LANGUAGES: &[&str] = &[
    "typescript",
    "ts",
    "javascript",
    "js",
    "python",
    "py",
    "go",
    "golang",
    "csharp",
    "c#",
    "fsharp",
    "java",
    "yaml",
    "hcl",
    "terraform",
    "tf",
    "pcl",
    "pp",
];

/// Tags that only style their content. Any other is likely a placeholder, such as `<name>`, and stays as text.
const MARKUP: &[&str] =
    &["a", "b", "br", "code", "div", "em", "i", "li", "p", "span", "strong", "sup", "ul", "details"];

/// The lines of a doc comment, without their slashes.
pub(super) fn rustdoc(description: &str) -> Vec<String> {
    if description.is_empty() {
        return Vec::new();
    }
    let mut writer = Writer::default();
    let text = without_examples(description);
    for event in TextMergeStream::new(Parser::new_ext(&text, Options::ENABLE_TABLES)) {
        writer.event(event);
    }
    writer.end_paragraph();
    writer.lines
}

pub(crate) fn without_examples(description: &str) -> String {
    let mut text = description.to_owned();
    for (start, end) in EXAMPLES {
        text = replace_between(&text, start, end, |_| "\n\n".into());
    }
    // A reference to a part of the schema reads as that part's name.
    replace_between(&text, "{{%", "%}}", |code| match code.trim().strip_prefix("ref ") {
        Some(target) => format!("`{}`", target.rsplit([':', '/']).next().unwrap_or_default()),
        None => String::new(),
    })
}

fn replace_between(mut text: &str, start: &str, end: &str, replace: impl Fn(&str) -> String) -> String {
    let mut result = String::new();
    while let Some((before, rest)) = text.split_once(start)
        && let Some((inside, after)) = rest.split_once(end)
    {
        result.extend([before, &replace(inside)]);
        text = after;
    }
    result + text
}

/// Control characters could end a comment, and rustc refuses those that change the direction of text.
fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

#[derive(Default)]
struct Writer {
    lines: Vec<String>,
    /// The current paragraph, as pieces between which a line may break.
    words: Vec<String>,
    word: String,
    /// Headings that are not written yet. Each waits for some content, since all of its examples may have been removed.
    headings: Vec<(usize, String)>,
    /// The next number of each open list, if it is numbered.
    lists: Vec<Option<u64>>,
    /// For each open item, its marker's width, and its marker until that is written.
    items: Vec<(usize, Option<String>)>,
    /// Where each open link leads, if that is on the web.
    links: Vec<Option<String>>,
    /// The open code block: whether to keep it, and its text so far.
    code: Option<(bool, String)>,
}

impl Writer {
    fn event(&mut self, event: Event) {
        match event {
            Event::Text(text) => match &mut self.code {
                Some((_, code)) => *code += &text,
                None => self.text(&text),
            },
            Event::Code(code) => self.code_span(&code),
            Event::Html(html) | Event::InlineHtml(html) => self.html(&html),
            Event::SoftBreak | Event::HardBreak => self.end_word(),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => self.word += "**",
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => self.word += "*",
            Event::Start(Tag::Link { dest_url, .. }) => {
                let url = web_address(&dest_url).filter(|url| url.len() == dest_url.len()).map(String::from);
                self.word += if url.is_some() { "[" } else { "" };
                self.links.push(url);
            }
            Event::End(TagEnd::Link) => {
                if let Some(url) = self.links.pop().flatten() {
                    self.word += &format!("]({url})");
                }
            }
            Event::Start(Tag::Image { .. } | Tag::TableCell) | Event::End(TagEnd::Image) => {}
            Event::End(TagEnd::TableCell) => self.text(" | "),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                self.words.pop();
                self.end_paragraph();
            }
            Event::End(TagEnd::Heading(level)) => {
                self.end_word();
                let text = std::mem::take(&mut self.words).join(" ");
                self.headings.retain(|(open, _)| *open < level as usize);
                self.headings.push((level as usize, text));
            }
            other => {
                self.end_paragraph();
                self.structure(other);
            }
        }
    }

    fn structure(&mut self, event: Event) {
        match event {
            Event::Start(Tag::List(first)) => self.lists.push(first.map(|_| 1)),
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::Start(Tag::Item) => {
                let marker = match self.lists.last_mut() {
                    Some(Some(next)) => {
                        let number = *next;
                        *next += 1;
                        format!("{number}. ")
                    }
                    _ => "- ".into(),
                };
                self.items.push((marker.len(), Some(marker)));
            }
            Event::End(TagEnd::Item) => drop(self.items.pop()),
            Event::Start(Tag::CodeBlock(kind)) => {
                let language =
                    if let CodeBlockKind::Fenced(info) = &kind { info.trim().to_lowercase() } else { String::new() };
                self.code = Some((!OTHER_LANGUAGES.contains(&language.as_str()), String::new()));
            }
            Event::End(TagEnd::CodeBlock) => {
                if let Some((true, code)) = self.code.take() {
                    self.code_block(&code);
                }
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        let mut rest = text;
        while let Some(character) = rest.chars().next() {
            let mut length = character.len_utf8();
            match character {
                'h' if self.links.iter().all(Option::is_none)
                    && let Some(url) = web_address(rest) =>
                {
                    self.word += &format!("<{url}>");
                    length = url.len();
                }
                '_' if self.word.ends_with(char::is_alphanumeric) && rest[1..].starts_with(char::is_alphanumeric) => {
                    self.word.push('_');
                }
                '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '~' | '|' => self.word.extend(['\\', character]),
                _ if character.is_whitespace() => self.end_word(),
                _ if is_printable(character) => self.word.push(character),
                _ => {}
            }
            rest = &rest[length..];
        }
    }

    fn code_span(&mut self, code: &str) {
        let code: String =
            code.chars().map(|character| if is_printable(character) { character } else { ' ' }).collect();
        // A span right after another would run into it, and one with a backtick inside could be taken for a fence.
        if self.word.ends_with('`') || code.contains('`') || code.trim().is_empty() {
            self.text(&code);
        } else {
            self.word += &format!("`{code}`");
        }
    }

    fn html(&mut self, mut html: &str) {
        while let Some((before, rest)) = html.split_once('<')
            && let Some((tag, after)) = rest.split_once('>')
        {
            self.text(before);
            match tag.trim_start_matches('/').split([' ', '/', '\n']).next().unwrap_or_default() {
                "br" | "li" | "p" => self.end_word(),
                name if MARKUP.contains(&name) || name.starts_with("!--") => {}
                _ => self.text(&format!("<{tag}>")),
            }
            html = after;
        }
        self.text(html);
    }

    fn end_word(&mut self) {
        if !self.word.is_empty() {
            self.words.push(std::mem::take(&mut self.word));
        }
    }

    fn end_paragraph(&mut self) {
        self.end_word();
        let mut rows: Vec<String> = Vec::new();
        for word in std::mem::take(&mut self.words) {
            // Only a letter or a code span is sure to start no list, heading or rule.
            let may_start_line = word.starts_with(|first: char| first.is_alphabetic() || first == '`');
            match rows.last_mut() {
                Some(row) if row.len() + word.len() < WIDTH || !may_start_line => row.extend([" ", &word]),
                Some(_) => rows.push(word),
                None => rows.push(escape_block_start(word)),
            }
        }
        self.block(rows);
    }

    fn code_block(&mut self, code: &str) {
        let clean = |line: &str| line.replace('\t', "    ").chars().filter(|it| is_printable(*it)).collect::<String>();
        let rows: Vec<_> = code.trim_matches('\n').lines().map(clean).collect();
        let longest = rows.iter().flat_map(|row| row.split(|it| it != '`')).map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        if rows.iter().any(|row| !row.trim().is_empty()) {
            self.block([format!("{fence}text")].into_iter().chain(rows).chain([fence]).collect());
        }
    }

    fn block(&mut self, rows: Vec<String>) {
        if rows.is_empty() {
            return;
        }
        let headings = std::mem::take(&mut self.headings);
        if self.items.iter().all(|(_, marker)| marker.is_some()) {
            for (level, text) in headings.into_iter().filter(|(_, text)| !text.is_empty()) {
                self.separate_block();
                self.lines.push(format!("{} {text}", "#".repeat(level)));
            }
        }
        self.separate_block();
        for row in rows {
            let margin =
                self.items.iter_mut().map(|(width, marker)| marker.take().unwrap_or_else(|| " ".repeat(*width)));
            self.lines.push(margin.chain([row]).collect());
        }
    }

    fn separate_block(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(String::new());
        }
    }
}

/// Escapes a paragraph's first word if Markdown would read it as markup, such as the start of a list or a heading.
fn escape_block_start(mut word: String) -> String {
    let digits = word.bytes().take_while(u8::is_ascii_digit).count();
    if word.starts_with(['-', '+', '#', '=', '!']) || (digits > 0 && matches!(&word[digits..], "." | ")")) {
        word.insert(digits, '\\');
    } else if word.chars().all(|it| it == '*') {
        word = "\\*".into();
    }
    word
}

/// The web address with which a text starts, without the punctuation after it.
fn web_address(text: &str) -> Option<&str> {
    let scheme = ["https://", "http://"].into_iter().find(|scheme| text.starts_with(scheme))?;
    let is_end = |character: char| !character.is_ascii_graphic() || "<>()[]{}\"`\\|".contains(character);
    let end = text.find(is_end).unwrap_or(text.len());
    let address = text[..end].trim_end_matches(['.', ',', ';', ':', '\'', '!', '?']);
    if address.len() > scheme.len() { Some(address) } else { None }
}
