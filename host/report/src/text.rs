//! A report as text, in the manner of rustc.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Padding, Snippet};

use crate::escape::{clip, one_line, printable};
use crate::{Label, Mask, Report, Severity, Site, Style, span};

/// A title or a note may quote any value, and a terminal is no place for megabytes.
const MAX_MESSAGE_CHARS: usize = 20_000;

/// The cap on a label or a file name, each of which must fit on one line.
const MAX_LABEL_CHARS: usize = 500;

/// A longer line was written by a tool, and showing it would not help.
const MAX_LINE_BYTES: usize = 1_000;

/// Renders reports as text.
#[derive(Clone, Copy)]
pub struct Renderer<'a> {
    style: Style,
    sources: &'a dyn Fn(&str) -> Option<String>,
    mask: Mask<'a>,
}

impl<'a> Renderer<'a> {
    /// A renderer that has no sources and masks nothing.
    pub fn new(style: Style) -> Self {
        Self { style, sources: &|_| None, mask: &str::to_owned }
    }

    /// Sets how the text of a site's file is found. The program chose that name, so do not trust it.
    pub fn sources(self, sources: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { sources, ..self }
    }

    /// Sets the mask, which applies to source lines too.
    pub fn mask(self, mask: Mask<'a>) -> Self {
        Self { mask, ..self }
    }

    /// The report's text, with no line end after its last line.
    pub fn render(&self, report: &Report) -> String {
        let (level, logged_as) = match report.severity {
            Severity::Error => (Level::ERROR, "error: "),
            Severity::Warning => (Level::WARNING, "warning: "),
            Severity::Note => (Level::NOTE, "debug: "),
        };
        let code = report.code.name();
        let title = self.message(&report.title);
        let title = if self.style == Style::Pulumi {
            let line_end = format!("\n{}", " ".repeat(logged_as.len()));
            level.no_name().primary_title(format!("[{code}] {}", title.replace('\n', &line_end)))
        } else {
            level.primary_title(title).id(code)
        };

        let mut elements = self.label_elements(&report.labels);
        let notes = report.notes.iter().map(|note| (Level::NOTE, note));
        let remarks = notes.chain([(Level::HELP, &report.help)]).filter(|(_, text)| !text.is_empty());
        for (level, text) in remarks {
            if matches!(elements.last(), Some(Element::Origin(_))) {
                elements.push(Padding.into());
            }
            elements.push(level.message(self.message(text)).into());
        }
        self.style.finish(self.style.renderer().render(&[Group::with_title(title).elements(elements)]))
    }

    fn message(&self, text: &str) -> String {
        printable(&clip((self.mask)(text).trim_end(), MAX_MESSAGE_CHARS))
    }

    fn single_line(&self, text: &str) -> String {
        one_line(&clip(&(self.mask)(text), MAX_LABEL_CHARS))
    }

    /// One snippet for each file, in the order of first mention, and a line for each label that has no source.
    fn label_elements(&self, labels: &[Label]) -> Vec<Element<'static>> {
        let mut elements = Vec::new();
        for (index, first) in labels.iter().enumerate() {
            let file = &first.site.file;
            if labels[..index].iter().any(|earlier| earlier.site.file == *file) {
                continue;
            }
            let source = (self.sources)(file).and_then(|text| Source::new(&text, self.mask));
            let mut located_labels = Vec::new();
            let mut unlocated = Vec::new();
            for (index, label) in labels.iter().enumerate().filter(|(_, label)| label.site.file == *file) {
                let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                let text = self.single_line(&label.text);
                match source.as_ref().and_then(|source| source.locate(&label.site, self.mask)) {
                    Some((line, span)) => located_labels.push(LocatedLabel { line, span, kind, text }),
                    None => {
                        let place = Site { file: self.single_line(file), ..label.site };
                        let line = if text.is_empty() { place.to_string() } else { format!("{place}: {text}") };
                        unlocated.push(Element::from(Origin::path(line)));
                    }
                }
            }
            let snippet = source.and_then(|source| source.snippet(self.single_line(file), located_labels));
            let Some((snippet, has_primary)) = snippet else {
                elements.append(&mut unlocated);
                continue;
            };
            // The primary label comes first, whether or not its line could be shown.
            if has_primary || index > 0 {
                elements.push(snippet);
                elements.append(&mut unlocated);
            } else {
                elements.append(&mut unlocated);
                elements.push(snippet);
            }
        }
        elements
    }
}

/// A label whose place was found in the source.
struct LocatedLabel {
    /// Counts from 0.
    line: usize,
    span: Range<usize>,
    kind: AnnotationKind,
    text: String,
}

/// The lines of a file, as written and as shown.
struct Source {
    written: Vec<String>,
    shown: Vec<String>,
}

impl Source {
    fn new(text: &str, mask: Mask<'_>) -> Option<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
        let lines = |text: &str| text.split('\n').map(str::to_owned).collect::<Vec<_>>();
        let source = Self { written: lines(&text), shown: lines(&printable(&mask(&text))) };
        // Masking a secret of several lines moves every line after it, so such a file is not shown.
        if source.written.len() == source.shown.len() { Some(source) } else { None }
    }

    /// Finds a site's line and span. A site that lies outside the text means that the file has changed since the build.
    fn locate(&self, site: &Site, mask: Mask<'_>) -> Option<(usize, Range<usize>)> {
        let line = (site.line as usize).checked_sub(1)?;
        let written = self.written.get(line)?;
        let shown = self.shown.get(line)?;
        if shown.len() > MAX_LINE_BYTES || shown.trim().is_empty() {
            return None;
        }
        let Some(column) = (site.column as usize).checked_sub(1) else { return Some((line, span::whole(shown))) };
        let (offset, _) = written.char_indices().nth(column)?;
        let before = printable(&mask(&written[..offset]));
        let common_prefix = shown.chars().zip(before.chars()).take_while(|(a, b)| a == b);
        let start = common_prefix.map(|(c, _)| c.len_utf8()).sum();
        Some((line, span::expression_at(&site.file, shown, start)))
    }

    /// The snippet that shows these labels, and whether the primary label is among them.
    fn snippet(&self, path: String, located_labels: Vec<LocatedLabel>) -> Option<(Element<'static>, bool)> {
        let first = located_labels.iter().map(|located| located.line).min()?;
        let last = located_labels.iter().map(|located| located.line).max()?;
        let mut text = String::new();
        let mut starts = Vec::new();
        for line in &self.shown[first..=last] {
            starts.push(text.len());
            text.extend([line, "\n"]);
        }
        let primary = located_labels.iter().any(|located| located.kind == AnnotationKind::Primary);
        let annotations = located_labels.into_iter().map(|located| {
            let start = starts[located.line - first];
            let label = Some(located.text).filter(|text| !text.is_empty());
            located.kind.span(start + located.span.start..start + located.span.end).label(label)
        });
        Some((Snippet::source(text).path(path).line_start(first + 1).annotations(annotations).into(), primary))
    }
}
