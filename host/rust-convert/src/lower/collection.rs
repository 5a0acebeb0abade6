//! `for` expressions and splats.

use super::{Body, Meaning, Want};
use crate::diagnostic::Result;
use crate::rust::{Capture, Code, Variable};
use crate::syntax::For;
use crate::typed::{Type, Typed, Wait, map_path};

impl Body<'_, '_> {
    pub fn comprehension(&mut self, each: &For, want: &Want) -> Result<Typed> {
        let want = if each.groups { Want::Value } else { self.item_want(want, each.key.is_none())? };
        let key_name = each.key_name.as_deref().filter(|name| each.inner_names().contains(name));
        let mut walk = self.converted(&each.collection, |collection| {
            let is_single = |of: &Type| !of.is_collection() && !of.is_value();
            let wraps = each.is_splat && is_single(collection.of.core()) && !collection.of.is_optional_resource();
            let collection = if wraps { collection.simple() } else { collection };
            let collection = match collection.of.clone() {
                of if wraps && is_single(&of) => {
                    collection.derive(of.list(), |it| Code::group("vec![", [it.take()], "]"))
                }
                _ => collection,
            };
            collection.walk(key_name, &each.value_name)
        })?;

        let (key, value) = (Meaning::Value(walk.key.clone().into()), Meaning::Value(walk.value.clone().into()));
        let mut waits = Vec::new();
        let (condition, key, value) = self.naming(key_name.unwrap_or_default(), key, |body| {
            body.naming(&each.value_name, value, |body| {
                let condition = each.condition.as_ref().map(|it| body.exactly(it, &Type::Bool)).transpose()?;
                let key = each.key.as_ref().map(|it| body.exactly(it, &Type::String)).transpose()?;
                let value = body.lower(&each.value, &want)?;
                let value = if let Want::Exactly(_) = want { value } else { value.sealed() };
                let mut code = |it: Typed| it.within(&mut waits).take();
                Ok((condition.map(&mut code), key.map(&mut code), value.within(&mut waits)))
            })
        })?;
        let bound = walk.pattern.bound();
        let (inner, outer): (Vec<Wait>, _) =
            waits.into_iter().partition(|wait| bound.iter().any(|it| wait.output.code.mentions(it)));
        walk.waits.extend(outer);

        let (item, of) = match key {
            Some(key) if each.groups && inner.is_empty() => {
                let add = |groups: Code| {
                    groups
                        .method("entry", [key])
                        .method("or_insert_with", [Code::atom("Vec::new")])
                        .method("push", [value.take()])
                };
                return Ok(walk.filled(condition, value.of.clone().list().map(), add));
            }
            Some(_) if each.groups => return Err("items cannot be grouped by an output of each of them".into()),
            Some(key) => (Code::tuple([key, value.take()]), value.of.map()),
            None => (value.take(), value.of.list()),
        };
        if inner.is_empty() {
            return Ok(walk.collect(condition, item, of));
        }

        // Each item waits for outputs of its own, so each becomes an output, and the collection is made of them all.
        let is_filtered = condition.is_some();
        let item = match condition {
            Some(condition) => Code::branch(condition, Code::call("Some", [item]), Some(Code::atom("None"))),
            None => item,
        };
        let item = Typed::owned(item, Type::opaque(false)).after(inner).sealed();
        let outputs = walk.collect(None, item.take(), item.of.list());
        let items = Variable::owned("items");
        let mut code = items.place().method("into_iter", []);
        if is_filtered {
            code = code.method("flatten", []);
        }
        let container = if let Type::Map(..) = of { map_path() + "<_, _>" } else { "Vec<_>".into() };
        let gather = Code::closure(Capture::Moved, items.bind(), code.method(format!("collect::<{container}>"), []));
        let is_whole = !is_filtered && each.key.is_none();
        Ok(outputs.derive(of.output(), |it| {
            let combined = Code::call("combine", [it.take()]);
            if is_whole { combined } else { combined.method("map", [gather]) }
        }))
    }
}
