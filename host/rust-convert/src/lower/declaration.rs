//! Lowers a folder's declarations.

use std::collections::{HashMap, HashSet};

use super::instance::Deferrals;
use super::{Body, ComponentInterface, Conversion, Expectation, Symbol};
use crate::diagnostic::Result;
use crate::rust::{Code, CodeKind, Variable};
use crate::syntax::{self, Block, Expression, LOCAL, Program};
use crate::typed::{Constant, Type, Typed};

/// One variable may be a list of another, and so on without end. The compiler stops at 128 levels.
const DEEPEST_TYPE: usize = 64;

impl<'c, 'a> Body<'c, 'a> {
    pub fn new(
        conversion: &'c mut Conversion<'a>,
        folder: &str,
        module: &str,
        component: Option<ComponentInterface>,
    ) -> Self {
        Self {
            conversion,
            folder: folder.into(),
            module: module.into(),
            stack: Variable::new("stack", false, component.is_some()),
            config: None,
            component,
            names: HashMap::new(),
            statements: Vec::new(),
            records: Vec::new(),
            type_names: HashSet::new(),
            record_name_hint: String::new(),
            in_try: false,
        }
    }

    /// A declaration with an error is left out, so that errors in the other declarations are found too.
    pub fn declare_all(&mut self, program: &Program) {
        for block in program.blocks.iter().filter(|block| block.kind == "package") {
            if let Err(problem) = self.conversion.packages.declare(block) {
                self.conversion.pass.errors.push(problem.or_span(block.span));
            }
        }
        let order = match syntax::order(&program.blocks) {
            Ok(order) => order,
            Err(problem) => return self.conversion.pass.errors.push(problem),
        };
        let mut setters = Vec::new();
        let mut previous_kind = "";
        for &number in &order.sequence {
            let block = &program.blocks[number];
            let start = self.statements.len();
            let deferred = order.deferred.iter().filter(|(owner, _)| *owner == number);
            let deferred = deferred.map(|(_, position)| *position).collect();
            let mut deferrals =
                Deferrals { is_circular: order.circular.contains(&number), deferred, setters: Vec::new() };
            self.record_name_hint = block.name().into();
            let symbol = match self.declare(block, order.referenced.contains(&number), &mut deferrals) {
                Ok(symbol) => symbol,
                Err(problem) => {
                    self.conversion.pass.errors.push(problem.or_span(block.span));
                    Some(Symbol::Invalid)
                }
            };
            if block.is_named() {
                self.names.insert(block.name().into(), symbol.into_iter().collect());
            }
            for (position, variable, ty) in deferrals.setters {
                setters.push((&block.attributes[position].value, variable, ty));
            }
            self.add_comments_and_spacing(start, block, previous_kind);
            previous_kind = &block.kind;
        }
        self.statements.push(Code::blank_line());
        for (value, setter, ty) in setters {
            match self.lower_as(value, &ty) {
                Ok(value) => self.statements.push(setter.place().method("set", [value.take()]).statement()),
                Err(problem) => self.conversion.pass.errors.push(problem),
            }
        }
    }

    /// Puts a block's comment above its statements, and keeps the empty line before it.
    fn add_comments_and_spacing(&mut self, start: usize, block: &Block, previous_kind: &str) {
        let Some(first) = self.statements.get_mut(start) else { return };
        *first = std::mem::replace(first, Code::blank_line()).with_comments(&block.comments);
        // A run of settings or of outputs reads as one paragraph.
        let is_run = matches!(block.kind.as_str(), "config" | "output")
            && previous_kind == block.kind
            && self.component.is_none();
        if block.starts_paragraph && !(is_run && block.comments.is_empty()) {
            self.statements.insert(start, Code::blank_line());
        }
    }

    fn declare(&mut self, block: &Block, is_referenced: bool, deferrals: &mut Deferrals) -> Result<Option<Symbol>> {
        let (labels, usage) = match block.kind.as_str() {
            "resource" | "read" => (2..=2, " NAME \"TYPE\""),
            "component" => (1..=2, " NAME \"FOLDER\""),
            "config" | "output" => (1..=2, " NAME"),
            "hook" => (1..=2, " resource NAME"),
            "pulumi" => (0..=0, ""),
            _ => (0..=1, ""),
        };
        let value = match block.kind.as_str() {
            kind if !labels.contains(&block.labels.len()) && (kind == "pulumi" || !usage.is_empty()) => {
                return Err(format!("this block is written `{kind}{usage} {{ .. }}`").into());
            }
            LOCAL => {
                let value = self.value(&block.attributes[0].value)?.wrap_in_map();
                Some(self.bind(block.name(), value)?)
            }
            "config" => Some(self.config(block)?),
            "hook" => Some(self.hook(block)?),
            "resource" | "read" => {
                self.declare_ranged(block, is_referenced, &mut |body, name| body.resource(block, name))?
            }
            "component" => self.instance(block, is_referenced, deferrals)?,
            "output" => {
                self.output(block)?;
                None
            }
            "pulumi" => {
                self.require_version(block)?;
                None
            }
            "package" => None,
            kind => return Err(format!("PCL has no `{kind}` block").into()),
        };
        Ok(value.map(|value| Symbol::Value(value.into())))
    }

    /// Writes a `let`, and returns its variable.
    pub fn bind(&mut self, name: &str, value: Typed) -> Result<Typed> {
        let mut is_literal = value.ty.is_numeric();
        value.code.visit(&mut |code| is_literal &= !matches!(code.kind, CodeKind::Use(..) | CodeKind::Chain));
        self.bind_as(name, value, is_literal)
    }

    pub fn bind_as(&mut self, name: &str, value: Typed, is_annotated: bool) -> Result<Typed> {
        if value.ty.depth() > DEEPEST_TYPE {
            return Err(format!("this value nests more than {DEEPEST_TYPE} levels deep").into());
        }
        let variable = value.ty.variable(name);
        let annotation = if is_annotated { Some(value.ty.to_rust()) } else { None };
        self.statements.push(value.take().into_let(variable.bind(), annotation));
        let keys = value.constant.filter(|constant| matches!(constant, Constant::Keys(_)));
        Ok(Typed { constant: keys, ..Typed::variable(&variable, value.ty) })
    }

    fn output(&mut self, block: &Block) -> Result<()> {
        block.allow(&["value", "description", "secret"])?;
        let expression = block.attribute("value").ok_or("an output needs a `value`")?;
        let is_secret = block.attribute("secret").map_or(Ok(false), Expression::flag)?;
        let expected = if is_secret || self.component.is_some() { Expectation::Value } else { Expectation::Any };
        let mut value = self.lower(expression, &expected)?.wrap_in_map();
        if is_secret {
            value = value.secret();
        }
        let owner = match &self.component {
            Some(interface) => interface.this.clone(),
            None => self.stack.clone(),
        };
        let start = self.statements.len();
        if self.component.is_some() {
            value = self.add_output_field(block.name(), value)?;
        }
        let arguments = [Code::text(block.logical_name()?), value.into_serializable().as_argument()];
        self.statements.push(owner.place().method("export", arguments).statement());
        let description = block.attribute("description").and_then(Expression::as_text).map(String::from);
        let comments: Vec<_> = description.into_iter().chain(expression.comments.iter().cloned()).collect();
        self.statements[start] = self.statements[start].clone().with_comments(&comments);
        Ok(())
    }

    fn require_version(&mut self, block: &Block) -> Result<()> {
        block.allow(&["requiredVersionRange"])?;
        let Some(range) = block.attribute("requiredVersionRange") else { return Ok(()) };
        let range = self.argument(range, &Expectation::Input(Type::String))?;
        let mut check = self.stack.place().method("require_pulumi_version", [range.as_argument()]);
        // A component's body cannot await the check. A failed check still fails the run.
        if self.component.is_none() {
            check = check.field("await").method("known", []).with_try();
        }
        self.statements.push(check.statement());
        Ok(())
    }
}
