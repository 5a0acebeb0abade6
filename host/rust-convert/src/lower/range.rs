//! The option `range`, which makes a loop or an `if` of a declaration.

use super::expression::{displayed, joined};
use super::{Body, Meaning, builtins};
use crate::diagnostic::Result;
use crate::rust::{Access, Code, Kind, Variable};
use crate::syntax::Block;
use crate::typed::{Type, Typed, Walk};

/// Declares one resource, given its name.
pub type Declare<'d, 'c, 'a> = &'d mut dyn FnMut(&mut Body<'c, 'a>, Typed) -> Result<Typed>;

impl<'c, 'a> Body<'c, 'a> {
    /// The name that the engine knows something by. That of a component's child starts with the component's.
    pub fn engine_name(&self, block: &Block, key: Option<Typed>) -> Result<Typed> {
        let owner = self.component.iter().flat_map(|it| [Typed::variable(&it.name, Type::String), Typed::text("-")]);
        let key = key.map(displayed).transpose()?.into_iter().flat_map(|key| [Typed::text("-"), key]);
        Ok(joined(owner.chain([Typed::text(block.logical_name()?)]).chain(key)))
    }

    /// Declares a resource as often as its range says, and gives its variable if anything refers to it.
    pub fn repeated(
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
            Some(expression) => match self.converted(expression, |range| Ok(range.simple()))? {
                range if range.of == Type::Bool => self.optional(block, range, is_referenced, declare)?,
                range => {
                    let (walk, is_keyed) = instances(range).map_err(|problem| problem.near(expression.span))?;
                    self.looped(block, walk, is_keyed, is_referenced, declare)?
                }
            },
        };
        let is_ranged = block.range().is_some();
        if is_ranged && declared.waits.is_empty() && declared.code.kind == Kind::Block {
            // With no closure around them, its statements are the function's own, and its value is a variable or `()`.
            let mut statements = declared.code.parts;
            let value = statements.pop().map(|tail| tail.kind);
            self.statements.extend(statements);
            return Ok(if let Some(Kind::Use(variable, _)) = value {
                Some(Typed::variable(&variable, declared.of))
            } else {
                None
            });
        }
        let declared = declared.declared();
        if is_referenced {
            return self.bind(block.name(), declared).map(Some);
        }
        self.statements.push(declared.code.statement());
        Ok(None)
    }

    fn optional(
        &mut self,
        block: &Block,
        range: Typed,
        is_referenced: bool,
        declare: Declare<'_, 'c, 'a>,
    ) -> Result<Typed> {
        let (name, first) =
            (self.engine_name(block, None)?, Meaning::Range([Typed::number(0.0), Typed::number(0.0)].into()));
        let one = self.naming("range", first, |body| declare(body, name))?.declared();
        Ok(range.derive(one.of.optional(), |range| match is_referenced {
            true => Code::branch(range.take(), Code::call("Some", [one.code]), Some(Code::atom("None"))),
            false => Code::atom("()").after(vec![Code::branch(range.take(), one.code.statement(), None)]),
        }))
    }

    fn looped(
        &mut self,
        block: &Block,
        walk: Walk,
        is_keyed: bool,
        is_referenced: bool,
        declare: Declare<'_, 'c, 'a>,
    ) -> Result<Typed> {
        let (name, range) = (self.engine_name(block, Some(walk.key.clone()))?, [walk.key.clone(), walk.value.clone()]);
        let one = self.naming("range", Meaning::Range(range.into()), |body| declare(body, name))?.declared();
        let (waits, all) = (walk.waits.clone(), Variable::owned(block.name()));
        let of = if is_keyed { one.of.map() } else { one.of.list() };
        if !is_referenced {
            return Ok(
                Typed::owned(Code::atom("()").after(vec![walk.run(vec![one.code.statement()])]), of).after(waits)
            );
        }
        let resource = Variable::owned("resource");
        let mut added = vec![resource.access(Access::Take)];
        if is_keyed {
            added.insert(0, walk.key.clone().coerce(&Type::String)?.take());
        }
        let add = all.place().method(if is_keyed { "insert" } else { "push" }, added).statement();
        let statements = vec![of.emptied(&all), walk.run(vec![one.code.assigned(resource.bind(), None), add])];
        Ok(Typed::owned(Typed::variable(&all, of.clone()).take().after(statements), of).after(waits))
    }
}

/// What to loop over, and whether the resources are found by key.
fn instances(range: Typed) -> Result<(Walk, bool)> {
    if range.of.is_primitive() {
        let count = range.numeric()?;
        let (end, of) = match (&count.of, count.constant_number()) {
            (_, Some(number)) => (Typed::number(number.trunc()).code, Type::Integer),
            (Type::Number, _) => (count.take().cast("i64"), Type::Integer),
            (of, _) => (count.take(), of.clone()),
        };
        let variable = of.variable("index");
        let index = Typed::variable(&variable, of);
        let source = Code::atom("0").infix("..", end);
        return Ok((
            Walk { source, pattern: variable.bind(), key: index.clone(), value: index, waits: count.waits },
            false,
        ));
    }
    let range = match range.of {
        Type::Value => range.derive(Type::Value, |it| Code::call(builtins::path("instances"), [it.borrow()])),
        _ => range,
    };
    let is_keyed = !matches!(range.of, Type::List(_));
    Ok((range.walk(Some(if is_keyed { "key" } else { "index" }), "value")?, is_keyed))
}
