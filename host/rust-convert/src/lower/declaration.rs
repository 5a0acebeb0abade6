//! Goes through a folder's declarations.

use std::collections::{HashMap, HashSet};

use super::instance::Late;
use super::{Body, Conversion, Interface, Meaning, Want};
use crate::diagnostic::Result;
use crate::rust::{Code, Kind, Variable};
use crate::syntax::{self, Block, LOCAL, Program};
use crate::typed::{Constant, Type, Typed};

/// One variable may be a list of another, and so on without end. The compiler stops at 128 levels.
const DEEPEST_TYPE: usize = 64;

impl<'c, 'a> Body<'c, 'a> {
    pub fn new(conversion: &'c mut Conversion<'a>, folder: &str, module: &str, component: Option<Interface>) -> Self {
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
            subject: String::new(),
            is_tried: false,
        }
    }

    /// A declaration with an error is left out, so that those of the others are found too.
    pub fn declare_all(&mut self, program: &Program) {
        for block in program.blocks.iter().filter(|block| block.kind == "package") {
            let declared = self.conversion.packages.declare(block);
            self.conversion.pass.errors.extend(declared.err().map(|problem| problem.near(block.span)));
        }
        let order = match syntax::order(&program.blocks) {
            Ok(order) => order,
            Err(problem) => return self.conversion.pass.errors.push(problem),
        };
        let (mut setters, mut follows) = (Vec::new(), "");
        for &number in &order.sequence {
            let (block, start) = (&program.blocks[number], self.statements.len());
            let deferred = order.deferred.iter().filter(|it| it.0 == number).map(|it| it.1).collect();
            let mut late = Late { is_circular: order.circular.contains(&number), deferred, setters: Vec::new() };
            self.subject = block.name().into();
            let meaning =
                self.declare(block, order.referenced.contains(&number), &mut late).unwrap_or_else(|problem| {
                    self.conversion.pass.errors.push(problem.near(block.span));
                    Some(Meaning::Broken)
                });
            if block.is_named() {
                self.names.insert(block.name().into(), meaning.into_iter().collect());
            }
            setters.extend(
                late.setters
                    .into_iter()
                    .map(|(position, variable, of)| (&block.attributes[position].value, variable, of)),
            );
            self.set_off(start, block, std::mem::replace(&mut follows, &block.kind));
        }
        self.statements.push(Code::gap());
        for (value, setter, of) in setters {
            match self.exactly(value, &of) {
                Ok(value) => self.statements.push(setter.place().method("set", [value.take()]).statement()),
                Err(problem) => self.conversion.pass.errors.push(problem),
            }
        }
    }

    /// Puts a block's comment above its statements, and keeps the empty line before it.
    fn set_off(&mut self, start: usize, block: &Block, follows: &str) {
        let Some(first) = self.statements.get_mut(start) else { return };
        *first = std::mem::replace(first, Code::gap()).noted(&block.notes);
        // A run of settings or of outputs reads as one paragraph.
        let is_run =
            matches!(block.kind.as_str(), "config" | "output") && follows == block.kind && self.component.is_none();
        if block.is_apart && !(is_run && block.notes.is_empty()) {
            self.statements.insert(start, Code::gap());
        }
    }

    fn declare(&mut self, block: &Block, is_referenced: bool, late: &mut Late) -> Result<Option<Meaning>> {
        let (labels, form) = match block.kind.as_str() {
            "resource" | "read" => (2..=2, " NAME \"TYPE\""),
            "component" => (1..=2, " NAME \"FOLDER\""),
            "config" | "output" => (1..=2, " NAME"),
            "hook" => (1..=2, " resource NAME"),
            "pulumi" => (0..=0, ""),
            _ => (0..=1, ""),
        };
        let value = match block.kind.as_str() {
            kind if !labels.contains(&block.labels.len()) && (kind == "pulumi" || !form.is_empty()) => {
                return Err(format!("this block is written `{kind}{form} {{ .. }}`").into());
            }
            LOCAL => {
                let value = self.value(&block.attributes[0].value)?.sealed();
                Some(self.bind(block.name(), value)?)
            }
            "config" => Some(self.config(block)?),
            "hook" => Some(self.hook(block)?),
            "resource" | "read" => self.repeated(block, is_referenced, &mut |body, name| body.resource(block, name))?,
            "component" => self.instance(block, is_referenced, late)?,
            "output" => self.output(block).map(|()| None)?,
            "pulumi" => self.require_version(block).map(|()| None)?,
            "package" => None,
            kind => return Err(format!("PCL has no `{kind}` block").into()),
        };
        Ok(value.map(|value| Meaning::Value(value.into())))
    }

    /// Writes a `let`, and gives its variable.
    pub fn bind(&mut self, name: &str, value: Typed) -> Result<Typed> {
        let mut is_literal = value.of.is_numeric();
        value.code.visit(&mut |code| is_literal &= !matches!(code.kind, Kind::Use(..) | Kind::Chain));
        self.bind_as(name, value, is_literal)
    }

    pub fn bind_as(&mut self, name: &str, value: Typed, is_annotated: bool) -> Result<Typed> {
        if value.of.depth() > DEEPEST_TYPE {
            return Err(format!("this value nests more than {DEEPEST_TYPE} levels deep").into());
        }
        let variable = value.of.variable(name);
        self.statements.push(value.take().assigned(variable.bind(), is_annotated.then(|| value.of.spelled())));
        let keys = value.constant.filter(|it| matches!(it, Constant::Keys(_)));
        Ok(Typed { constant: keys, ..Typed::variable(&variable, value.of) })
    }

    fn output(&mut self, block: &Block) -> Result<()> {
        block.allow(&["value", "description", "secret"])?;
        let expression = block.attribute("value").ok_or("an output needs a `value`")?;
        let is_secret = block.attribute("secret").map_or(Ok(false), |it| it.flag())?;
        let want = if is_secret || self.component.is_some() { Want::Value } else { Want::Any };
        let mut value = self.lower(expression, &want)?.sealed();
        if is_secret {
            value = value.secret();
        }
        let owner = match &self.component {
            Some(interface) => interface.this.clone(),
            None => self.stack.clone(),
        };
        let start = self.statements.len();
        if self.component.is_some() {
            value = self.publish(block.name(), value)?;
        }
        let arguments = [Code::text(block.logical_name()?), value.sendable().pass()];
        self.statements.push(owner.place().method("export", arguments).statement());
        let description = block.attribute("description").and_then(|it| it.as_text()).map(String::from);
        let notes: Vec<_> = description.into_iter().chain(expression.notes.iter().cloned()).collect();
        self.statements[start] = self.statements[start].clone().noted(&notes);
        Ok(())
    }

    fn require_version(&mut self, block: &Block) -> Result<()> {
        block.allow(&["requiredVersionRange"])?;
        let Some(range) = block.attribute("requiredVersionRange") else { return Ok(()) };
        let range = self.argument(range, &Want::Input(Type::String))?;
        let mut check = self.stack.place().method("require_pulumi_version", [range.pass()]);
        // A component's body cannot wait. The run fails all the same.
        if self.component.is_none() {
            check = check.field("await").method("known", []).tried();
        }
        self.statements.push(check.statement());
        Ok(())
    }
}
