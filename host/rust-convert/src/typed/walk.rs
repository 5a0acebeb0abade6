//! Going through a collection.

use super::{Type, Typed, Wait, map_path};
use crate::diagnostic::Result;
use crate::rust::{Capture, Code, Kind, Variable};

pub struct Walk {
    /// An iterator whose items can be copied.
    pub source: Code,
    pub pattern: Code,
    pub key: Typed,
    pub value: Typed,
    pub waits: Vec<Wait>,
}

impl Typed {
    /// A key without a name is not in the pattern.
    pub fn walk(self, key: Option<&str>, value: &str) -> Result<Walk> {
        let collection = if self.of.is_optional_resource() { self } else { self.simple() };
        let collection = if collection.of.is_object() { collection.coerce(&Type::Value)? } else { collection };
        let code = collection.lend();
        let (source, key_type, value_type) = match &collection.of {
            Type::List(item) | Type::Option(item) => {
                let items = code.method("iter", []);
                (if key.is_some() { items.method("enumerate", []) } else { items }, Type::Size, (**item).clone())
            }
            Type::Map(of, item) => {
                (code.method(if key.is_some() { "iter" } else { "values" }, []), (**of).clone(), (**item).clone())
            }
            Type::Value | Type::Nothing => {
                (code.method("entries", []).tried().method("iter", []), Type::Value, Type::Value)
            }
            other => return Err(format!("this is {}, where a list or a map is needed", other.spoken()).into()),
        };
        let is_pair = key.is_some() || key_type == Type::Value;
        let key = Variable::new(key.unwrap_or("key"), key_type.is_copy(), key_type != Type::Size);
        let value = Variable::new(value.trim_start_matches('*'), value_type.is_copy(), true);
        Ok(Walk {
            source,
            pattern: if is_pair { Code::tuple([key.bind(), value.bind()]) } else { value.bind() },
            key: Self::variable(&key, key_type),
            value: Self::variable(&value, value_type),
            waits: collection.waits,
        })
    }
}

impl Walk {
    /// A list, or a map if each item is a pair.
    pub fn collect(self, condition: Option<Code>, item: Code, of: Type) -> Typed {
        let is_map = matches!(of, Type::Map(..));
        if condition.as_ref().is_some_and(Code::is_fallible) {
            let add =
                |items: Code| if is_map { items.method("insert", item.parts) } else { items.method("push", [item]) };
            return self.filled(condition, of, add);
        }
        let container = if is_map { map_path() + "<_, _>" } else { "Vec<_>".into() };
        let mut code = self.source;
        if let Some(condition) = condition {
            code =
                code.method("filter", [Code::closure(Capture::Repeated, self.pattern.clone().prefix("&"), condition)]);
        }
        let is_fallible = item.is_fallible();
        let code = match &self.pattern.kind {
            Kind::Bind(only) if item.is_use_of(only) => code.method(if only.is_copy { "copied" } else { "cloned" }, []),
            _ => code.method(
                "map",
                [Code::closure(Capture::Repeated, self.pattern, if is_fallible { item.ok() } else { item })],
            ),
        };
        let code = match is_fallible {
            true => code.method(format!("collect::<Result<{container}>>"), []).tried(),
            false => code.method(format!("collect::<{container}>"), []),
        };
        Typed::owned(code, of).after(self.waits).named("items")
    }

    /// A block whose loop adds to a new collection.
    pub fn filled(self, condition: Option<Code>, of: Type, add: impl FnOnce(Code) -> Code) -> Typed {
        let items = Variable::owned("items");
        let mut body = add(items.place()).statement();
        if let Some(condition) = condition {
            body = Code::branch(condition, body, None);
        }
        let waits = self.waits.clone();
        let statements = vec![of.emptied(&items), self.run(vec![body])];
        Typed::owned(Typed::variable(&items, of.clone()).take().after(statements), of).after(waits).named("items")
    }

    /// A `for` loop.
    pub fn run(self, body: Vec<Code>) -> Code {
        Code::new(Kind::For, [self.pattern, self.source, Code::block(body)])
    }
}

impl Type {
    /// Declares an empty list or map that a loop will fill.
    pub fn emptied(&self, variable: &Variable) -> Code {
        let container = if let Type::Map(..) = self { map_path() } else { "Vec".into() };
        Code::call(container + "::new", []).assigned(variable.bind().prefix("mut "), None)
    }
}
