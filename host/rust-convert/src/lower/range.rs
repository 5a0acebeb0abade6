//! The option `range`, which puts a declaration in a loop or an `if`.

use super::expression::{concatenate, displayable};
use super::{Body, Symbol, builtins};
use crate::diagnostic::Result;
use crate::rust::{Access, Code, CodeKind, Variable};
use crate::syntax::Block;
use crate::typed::{Iteration, Type, Typed};

/// Declares one resource, given its name.
pub type Declare<'d, 'c, 'a> = &'d mut dyn FnMut(&mut Body<'c, 'a>, Typed) -> Result<Typed>;

impl<'c, 'a> Body<'c, 'a> {
    /// The name by which the engine knows a declaration. A child's name starts with the name of its component.
    pub fn engine_name(&self, block: &Block, key: Option<Typed>) -> Result<Typed> {
        let key = key.map(displayable).transpose()?;
        let mut pieces = Vec::new();
        if let Some(component) = &self.component {
            pieces.extend([Typed::variable(&component.name, Type::String), Typed::text("-")]);
        }
        pieces.push(Typed::text(block.logical_name()?));
        if let Some(key) = key {
            pieces.extend([Typed::text("-"), key]);
        }
        Ok(concatenate(pieces))
    }

    /// Declares a resource as often as its range says, and returns its variable if anything refers to it.
    pub fn declare_ranged(
        &mut self,
        block: &Block,
        is_referenced: bool,
        declare: Declare<'_, 'c, 'a>,
    ) -> Result<Option<Typed>> {
        let declared = match block.range() {
            None => {
                let name = self.engine_name(block, None)?;
                declare(self, name)?
            }
            Some(expression) => match self.lower_then(expression, |range| Ok(range.simplified()))? {
                range if range.ty == Type::Bool => self.declare_if(block, range, is_referenced, declare)?,
                range => {
                    let (iteration, is_keyed) = instances(range).map_err(|problem| problem.or_span(expression.span))?;
                    self.declare_loop(block, iteration, is_keyed, is_referenced, declare)?
                }
            },
        };
        let is_ranged = block.range().is_some();
        if is_ranged && declared.awaits.is_empty() && declared.code.kind == CodeKind::Block {
            // The block needs no closure, so its statements move into the function. Its value is a variable or `()`.
            let mut statements = declared.code.parts;
            let value = statements.pop().map(|tail| tail.kind);
            self.statements.extend(statements);
            let Some(CodeKind::Use(variable, _)) = value else { return Ok(None) };
            return Ok(Some(Typed::variable(&variable, declared.ty)));
        }
        let declared = declared.wrap_in_then();
        if is_referenced {
            return self.bind(block.name(), declared).map(Some);
        }
        self.statements.push(declared.code.statement());
        Ok(None)
    }

    fn declare_if(
        &mut self,
        block: &Block,
        range: Typed,
        is_referenced: bool,
        declare: Declare<'_, 'c, 'a>,
    ) -> Result<Typed> {
        let name = self.engine_name(block, None)?;
        let first = Symbol::Range([Typed::number(0.0), Typed::number(0.0)].into());
        let instance = self.with_symbol("range", first, |body| declare(body, name))?.wrap_in_then();
        Ok(range.derive(instance.ty.optional(), |range| {
            if is_referenced {
                Code::branch(range.take(), Code::call("Some", [instance.code]), Some(Code::atom("None")))
            } else {
                Code::atom("()").preceded_by(vec![Code::branch(range.take(), instance.code.statement(), None)])
            }
        }))
    }

    fn declare_loop(
        &mut self,
        block: &Block,
        iteration: Iteration,
        is_keyed: bool,
        is_referenced: bool,
        declare: Declare<'_, 'c, 'a>,
    ) -> Result<Typed> {
        let name = self.engine_name(block, Some(iteration.key.clone()))?;
        let range = [iteration.key.clone(), iteration.value.clone()];
        let instance =
            self.with_symbol("range", Symbol::Range(range.into()), |body| declare(body, name))?.wrap_in_then();
        let awaits = iteration.awaits.clone();
        let all = Variable::owned(block.name());
        let ty = if is_keyed { instance.ty.map() } else { instance.ty.list() };
        if !is_referenced {
            let statements = vec![iteration.for_loop(vec![instance.code.statement()])];
            return Ok(Typed::owned(Code::atom("()").preceded_by(statements), ty).awaiting(awaits));
        }
        let resource = Variable::owned("resource");
        let mut added = vec![resource.access(Access::Take)];
        if is_keyed {
            added.insert(0, iteration.key.clone().coerce(&Type::String)?.take());
        }
        let add = all.place().method(if is_keyed { "insert" } else { "push" }, added).statement();
        let statements =
            vec![ty.declare_empty(&all), iteration.for_loop(vec![instance.code.into_let(resource.bind(), None), add])];
        let code = Typed::variable(&all, ty.clone()).take().preceded_by(statements);
        Ok(Typed::owned(code, ty).awaiting(awaits))
    }
}

/// What to loop over, and whether the resources are found by key.
fn instances(range: Typed) -> Result<(Iteration, bool)> {
    if range.ty.is_primitive() {
        let count = range.into_number()?;
        let (end, ty) = match (&count.ty, count.constant_number()) {
            (_, Some(number)) => (Typed::number(number.trunc()).code, Type::Integer),
            (Type::Number, _) => (count.take().cast("i64"), Type::Integer),
            (ty, _) => (count.take(), ty.clone()),
        };
        let variable = ty.variable("index");
        let index = Typed::variable(&variable, ty);
        let source = Code::atom("0").infix("..", end);
        let iteration =
            Iteration { source, pattern: variable.bind(), key: index.clone(), value: index, awaits: count.awaits };
        return Ok((iteration, false));
    }
    let range = match range.ty {
        Type::Value => range.derive(Type::Value, |it| Code::call(builtins::path("instances"), [it.borrow()])),
        _ => range,
    };
    let is_keyed = !matches!(range.ty, Type::List(_));
    let key_name = if is_keyed { "key" } else { "index" };
    Ok((range.iterate(Some(key_name), "value")?, is_keyed))
}
