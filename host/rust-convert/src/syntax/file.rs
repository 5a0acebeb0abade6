//! Parses files into blocks.

use hcl_edit::Decorate;
use hcl_edit::structure::{Attribute, Structure};

use super::{Block, ExprKind, Expression, KeyValue, LOCAL, Program, comments};
use crate::Source;
use crate::diagnostic::{Files, Problem, Result, Span};

/// In bytes. The PCL of an import of ten thousand resources is a fifth of this.
const LARGEST_FILE: usize = 32 << 20;

pub(super) struct Parser<'a> {
    pub text: &'a str,
    file: usize,
    /// Where the text starts in its file.
    offset: usize,
}

/// Parses the files of one folder, and adds them to `files`.
pub fn parse(sources: &[Source], files: &mut Files) -> std::result::Result<Program, Vec<Problem>> {
    let mut sources: Vec<_> = sources.iter().collect();
    sources.sort_by_key(|source| &source.path);
    let mut program = Program::default();
    let mut problems = Vec::new();
    for source in sources {
        let text = source.text.strip_prefix('\u{feff}').unwrap_or(&source.text);
        let parser = Parser { text, file: files.0.len(), offset: source.text.len() - text.len() };
        files.0.push(source.clone());
        if let Err(problem) = parser.file(&mut program) {
            problems.push(problem);
        }
    }
    if problems.is_empty() { Ok(program) } else { Err(problems) }
}

impl Parser<'_> {
    fn file(&self, program: &mut Program) -> Result<()> {
        if self.text.len() > LARGEST_FILE {
            let message = format!("this file is larger than {} MiB: split it", LARGEST_FILE >> 20);
            return Err(self.at(0, 0).problem(message));
        }
        let body = hcl_edit::parser::parse_body(self.text).map_err(|error| {
            let offset = error.location().offset();
            self.at(offset, offset).problem(error.message())
        })?;
        for (index, structure) in body.iter().enumerate() {
            let starts_paragraph = index == 0 || structure.decor().prefix().is_some_and(|space| space.contains('\n'));
            let block = match structure {
                Structure::Block(block) => self.block(block, true)?,
                Structure::Attribute(attribute) => {
                    let mut entry = self.attribute(attribute)?;
                    let span = entry.key.span;
                    let comments = std::mem::take(&mut entry.value.comments);
                    let labels = vec![entry.name().into()];
                    Block {
                        kind: LOCAL.into(),
                        labels,
                        attributes: vec![entry],
                        blocks: Vec::new(),
                        span,
                        comments,
                        starts_paragraph,
                    }
                }
            };
            program.blocks.push(Block { starts_paragraph, ..block });
        }
        program.comments.extend(comments::around(&body));
        Ok(())
    }

    fn block(&self, block: &hcl_edit::structure::Block, is_outermost: bool) -> Result<Block> {
        let start = self.span(&block.ident, self.at(0, 0));
        let end = block.labels.last().map_or(start, |label| self.span(label, start)).end;
        let span = Span { end, ..start };
        let mut attributes = Vec::new();
        let mut blocks = Vec::new();
        let mut comments = comments::around(block);
        for structure in &block.body {
            match structure {
                Structure::Attribute(attribute) => attributes.push(self.attribute(attribute)?),
                Structure::Block(inner) => {
                    let mut inner = self.block(inner, false)?;
                    let allowed = match block.ident.as_str() {
                        "resource" | "read" | "component" => "options",
                        "package" => "parameterization",
                        _ => "",
                    };
                    if !is_outermost || inner.kind != allowed {
                        let name = &inner.kind;
                        let message = format!("no block belongs here: for an object, write `{name} = {{ .. }}`");
                        return Err(inner.span.problem(message));
                    }
                    comments.append(&mut inner.comments);
                    blocks.push(inner);
                }
            }
        }
        comments.extend(comments::around(&block.body));
        let labels = block.labels.iter().map(|label| label.as_str().into()).collect();
        Ok(Block {
            kind: block.ident.as_str().into(),
            labels,
            attributes,
            blocks,
            span,
            comments,
            starts_paragraph: true,
        })
    }

    fn attribute(&self, attribute: &Attribute) -> Result<KeyValue> {
        let span = self.span(&attribute.key, self.at(0, 0));
        let mut value = self.expression(&attribute.value, span)?;
        value.comments = [comments::around(attribute), comments::around(&attribute.value)].concat();
        Ok(KeyValue { key: Expression::new(ExprKind::Text(attribute.key.as_str().into()), span), value })
    }

    /// A parser for a part of the text.
    pub(super) fn within(&self, range: std::ops::Range<usize>) -> Self {
        Self { offset: self.offset + range.start, text: self.text.get(range).unwrap_or_default(), ..*self }
    }

    pub(super) fn slice(&self, span: Span) -> &str {
        self.within(span.start.saturating_sub(self.offset)..span.end.saturating_sub(self.offset)).text
    }

    fn at(&self, start: usize, end: usize) -> Span {
        Span { file: self.file, start: start + self.offset, end: end + self.offset }
    }

    pub(super) fn span(&self, ty: &impl hcl_edit::Span, otherwise: Span) -> Span {
        ty.span().map_or(otherwise, |range| self.at(range.start, range.end))
    }
}

/// The type in a block's label, which is written as an expression.
pub fn parse_type(label: &str, span: Span) -> Option<Expression> {
    let parser = Parser { text: label, file: span.file, offset: 0 };
    let parsed = hcl_edit::parser::parse_expr(label.trim()).ok()?;
    parser.expression(&parsed, span).ok()
}
