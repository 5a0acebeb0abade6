//! `for` expressions and splats.

use super::{Body, Expectation, Symbol};
use crate::diagnostic::Result;
use crate::rust::{Capture, Code, Variable};
use crate::syntax::For;
use crate::typed::{AwaitedOutput, Type, Typed, map_path};

impl Body<'_, '_> {
    pub fn comprehension(&mut self, for_expr: &For, expected: &Expectation) -> Result<Typed> {
        let expected =
            if for_expr.groups { Expectation::Value } else { self.item_expectation(expected, for_expr.key.is_none())? };
        let key_name = for_expr.key_name.as_deref().filter(|name| for_expr.inner_names().contains(name));
        let mut iteration = self.lower_then(&for_expr.collection, |collection| {
            let is_single = |ty: &Type| !ty.is_collection() && !ty.is_value();
            let wraps =
                for_expr.is_splat && is_single(collection.ty.unwrapped()) && !collection.ty.is_optional_resource();
            let collection = if wraps { collection.simplified() } else { collection };
            let collection = match collection.ty.clone() {
                ty if wraps && is_single(&ty) => {
                    collection.derive(ty.list(), |it| Code::group("vec![", [it.take()], "]"))
                }
                _ => collection,
            };
            collection.iterate(key_name, &for_expr.value_name)
        })?;

        let key = Symbol::Value(iteration.key.clone().into());
        let value = Symbol::Value(iteration.value.clone().into());
        let mut awaits = Vec::new();
        let (condition, key, value) = self.with_symbol(key_name.unwrap_or_default(), key, |body| {
            body.with_symbol(&for_expr.value_name, value, |body| {
                let condition =
                    for_expr.condition.as_ref().map(|condition| body.lower_as(condition, &Type::Bool)).transpose()?;
                let key = for_expr.key.as_ref().map(|key| body.lower_as(key, &Type::String)).transpose()?;
                let value = body.lower(&for_expr.value, &expected)?;
                let value = if let Expectation::Exactly(_) = expected { value } else { value.wrap_in_map() };
                let condition = condition.map(|condition| condition.hoist_awaits(&mut awaits).take());
                let key = key.map(|key| key.hoist_awaits(&mut awaits).take());
                Ok((condition, key, value.hoist_awaits(&mut awaits)))
            })
        })?;
        let bound = iteration.pattern.bound();
        let uses_item = |awaited: &AwaitedOutput| bound.iter().any(|variable| awaited.output.code.mentions(variable));
        let (inner, outer): (Vec<AwaitedOutput>, _) = awaits.into_iter().partition(uses_item);
        iteration.awaits.extend(outer);

        let (item, ty) = match key {
            Some(key) if for_expr.groups && inner.is_empty() => {
                let add = |groups: Code| {
                    groups
                        .method("entry", [key])
                        .method("or_insert_with", [Code::atom("Vec::new")])
                        .method("push", [value.take()])
                };
                return Ok(iteration.collect_with_loop(condition, value.ty.clone().list().map(), add));
            }
            Some(_) if for_expr.groups => return Err("items cannot be grouped by an output of each of them".into()),
            Some(key) => (Code::tuple([key, value.take()]), value.ty.map()),
            None => (value.take(), value.ty.list()),
        };
        if inner.is_empty() {
            return Ok(iteration.collect(condition, item, ty));
        }

        // Each item awaits outputs of its own, so each item becomes an output, and those are combined into the
        // collection.
        let is_filtered = condition.is_some();
        let item = match condition {
            Some(condition) => Code::branch(condition, Code::call("Some", [item]), Some(Code::atom("None"))),
            None => item,
        };
        let item = Typed::owned(item, Type::opaque(false)).awaiting(inner).wrap_in_map();
        let outputs = iteration.collect(None, item.take(), item.ty.list());
        let items = Variable::owned("items");
        let mut code = items.place().method("into_iter", []);
        if is_filtered {
            code = code.method("flatten", []);
        }
        let container = if let Type::Map(..) = ty { map_path() + "<_, _>" } else { "Vec<_>".into() };
        let gather = Code::closure(Capture::Moved, items.bind(), code.method(format!("collect::<{container}>"), []));
        let is_whole = !is_filtered && for_expr.key.is_none();
        Ok(outputs.derive(ty.output(), |outputs| {
            let combined = Code::call("combine", [outputs.take()]);
            if is_whole { combined } else { combined.method("map", [gather]) }
        }))
    }
}
