//! Parses files into blocks.

use hcl_edit::Decorate;
use hcl_edit::structure::{Attribute, Structure};

use super::{Block, Entry, Expression, Form, LOCAL, Program, comments};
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
    let (mut program, mut problems) = (Program::default(), Vec::new());
    for source in sources {
        let text = source.text.strip_prefix('\u{feff}').unwrap_or(&source.text);
        let parser = Parser { text, file: files.0.len(), offset: source.text.len() - text.len() };
        files.0.push(source.clone());
        problems.extend(parser.file(&mut program).err());
    }
    if problems.is_empty() { Ok(program) } else { Err(problems) }
}

impl Parser<'_> {
    fn file(&self, program: &mut Program) -> Result<()> {
        if self.text.len() > LARGEST_FILE {
            return Err(self
                .at(0, 0)
                .problem(format!("this file is larger than {} MiB: split it", LARGEST_FILE >> 20)));
        }
        let body = hcl_edit::parser::parse_body(self.text).map_err(|error| {
            let offset = error.location().offset();
            self.at(offset, offset).problem(error.message())
        })?;
        for (index, structure) in body.iter().enumerate() {
            let is_apart = index == 0 || structure.decor().prefix().is_some_and(|space| space.contains('\n'));
            let block = match structure {
                Structure::Block(block) => self.block(block, true)?,
                Structure::Attribute(attribute) => {
                    let mut entry = self.attribute(attribute)?;
                    let (span, notes) = (entry.key.span, std::mem::take(&mut entry.value.notes));
                    let labels = vec![entry.name().into()];
                    Block {
                        kind: LOCAL.into(),
                        labels,
                        attributes: vec![entry],
                        blocks: Vec::new(),
                        span,
                        notes,
                        is_apart,
                    }
                }
            };
            program.blocks.push(Block { is_apart, ..block });
        }
        program.notes.extend(comments::around(&body));
        Ok(())
    }

    fn block(&self, block: &hcl_edit::structure::Block, is_outermost: bool) -> Result<Block> {
        let start = self.span(&block.ident, self.at(0, 0));
        let span = Span { end: block.labels.last().map_or(start, |label| self.span(label, start)).end, ..start };
        let (mut attributes, mut blocks, mut notes) = (Vec::new(), Vec::new(), comments::around(block));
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
                        return Err(inner
                            .span
                            .problem(format!("no block belongs here: for an object, write `{name} = {{ .. }}`")));
                    }
                    notes.append(&mut inner.notes);
                    blocks.push(inner);
                }
            }
        }
        notes.extend(comments::around(&block.body));
        let labels = block.labels.iter().map(|label| label.as_str().into()).collect();
        Ok(Block { kind: block.ident.as_str().into(), labels, attributes, blocks, span, notes, is_apart: true })
    }

    fn attribute(&self, attribute: &Attribute) -> Result<Entry> {
        let span = self.span(&attribute.key, self.at(0, 0));
        let mut value = self.expression(&attribute.value, span)?;
        value.notes = [comments::around(attribute), comments::around(&attribute.value)].concat();
        Ok(Entry { key: Expression::new(Form::Text(attribute.key.as_str().into()), span), value })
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

    pub(super) fn span(&self, of: &impl hcl_edit::Span, otherwise: Span) -> Span {
        of.span().map_or(otherwise, |range| self.at(range.start, range.end))
    }
}

/// The type in a block's label, which is written as an expression.
pub fn parse_type(label: &str, span: Span) -> Option<Expression> {
    Parser { text: label, file: span.file, offset: 0 }
        .expression(&hcl_edit::parser::parse_expr(label.trim()).ok()?, span)
        .ok()
}
