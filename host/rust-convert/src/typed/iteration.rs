//! Iteration over a list or a map.

use super::{AwaitedOutput, Type, Typed, map_path};
use crate::diagnostic::Result;
use crate::rust::{Capture, Code, CodeKind, Variable};

pub struct Iteration {
    /// An iterator whose items can be copied.
    pub source: Code,
    pub pattern: Code,
    pub key: Typed,
    pub value: Typed,
    pub awaits: Vec<AwaitedOutput>,
}

impl Typed {
    /// Iterates over the collection, with these names for the variables. If `key` is `None`, the key is left out of the
    /// pattern where possible.
    pub fn iterate(self, key: Option<&str>, value: &str) -> Result<Iteration> {
        let collection = if self.ty.is_optional_resource() { self } else { self.simplified() };
        let collection = if collection.ty.is_object() { collection.coerce(&Type::Value)? } else { collection };
        let code = collection.as_receiver();
        let (source, key_type, value_type) = match &collection.ty {
            Type::List(item) | Type::Option(item) => {
                let items = code.method("iter", []);
                let source = if key.is_some() { items.method("enumerate", []) } else { items };
                (source, Type::Usize, (**item).clone())
            }
            Type::Map(ty, item) => {
                let method = if key.is_some() { "iter" } else { "values" };
                (code.method(method, []), (**ty).clone(), (**item).clone())
            }
            Type::Value | Type::Unconstrained => {
                (code.method("entries", []).with_try().method("iter", []), Type::Value, Type::Value)
            }
            other => return Err(format!("this is {}, where a list or a map is needed", other.describe()).into()),
        };
        let is_pair = key.is_some() || key_type == Type::Value;
        let key = Variable::new(key.unwrap_or("key"), key_type.is_copy(), key_type != Type::Usize);
        let value = Variable::new(value.trim_start_matches('*'), value_type.is_copy(), true);
        Ok(Iteration {
            source,
            pattern: if is_pair { Code::tuple([key.bind(), value.bind()]) } else { value.bind() },
            key: Self::variable(&key, key_type),
            value: Self::variable(&value, value_type),
            awaits: collection.awaits,
        })
    }
}

impl Iteration {
    /// Collects the items into a list, or into a map if each item is a pair.
    pub fn collect(self, condition: Option<Code>, item: Code, ty: Type) -> Typed {
        let is_map = matches!(ty, Type::Map(..));
        if condition.as_ref().is_some_and(Code::is_fallible) {
            let add =
                |items: Code| if is_map { items.method("insert", item.parts) } else { items.method("push", [item]) };
            return self.collect_with_loop(condition, ty, add);
        }
        let container = if is_map { map_path() + "<_, _>" } else { "Vec<_>".into() };
        let mut code = self.source;
        if let Some(condition) = condition {
            let filter = Code::closure(Capture::Repeated, self.pattern.clone().prefix("&"), condition);
            code = code.method("filter", [filter]);
        }
        let is_fallible = item.is_fallible();
        let code = match &self.pattern.kind {
            CodeKind::Bind(only) if item.is_use_of(only) => {
                code.method(if only.is_copy { "copied" } else { "cloned" }, [])
            }
            _ => {
                let body = if is_fallible { item.ok() } else { item };
                code.method("map", [Code::closure(Capture::Repeated, self.pattern, body)])
            }
        };
        let code = if is_fallible {
            code.method(format!("collect::<Result<{container}>>"), []).with_try()
        } else {
            code.method(format!("collect::<{container}>"), [])
        };
        Typed::owned(code, ty).awaiting(self.awaits).with_name_hint("items")
    }

    /// A block whose loop adds to a new collection.
    pub fn collect_with_loop(self, condition: Option<Code>, ty: Type, add: impl FnOnce(Code) -> Code) -> Typed {
        let items = Variable::owned("items");
        let mut body = add(items.place()).statement();
        if let Some(condition) = condition {
            body = Code::branch(condition, body, None);
        }
        let awaits = self.awaits.clone();
        let statements = vec![ty.declare_empty(&items), self.for_loop(vec![body])];
        let block = Typed::variable(&items, ty.clone()).take().preceded_by(statements);
        Typed::owned(block, ty).awaiting(awaits).with_name_hint("items")
    }

    /// A `for` loop.
    pub fn for_loop(self, body: Vec<Code>) -> Code {
        Code::new(CodeKind::For, [self.pattern, self.source, Code::block(body)])
    }
}

impl Type {
    /// Declares an empty list or map that a loop will fill.
    pub fn declare_empty(&self, variable: &Variable) -> Code {
        let container = if let Type::Map(..) = self { map_path() } else { "Vec".into() };
        Code::call(container + "::new", []).into_let(variable.bind().prefix("mut "), None)
    }
}
