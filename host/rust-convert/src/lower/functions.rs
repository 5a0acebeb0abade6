//! PCL's built-in functions.

use super::operator::into_signed;
use super::{Body, Expectation, builtins};
use crate::diagnostic::{Result, Span};
use crate::rust::{Code, path};
use crate::syntax::{Call, Expression};
use crate::typed::{Builtin, Ownership, Type, Typed, unify};

/// Each function, with the arguments that it takes.
const SIGNATURES: &[(&str, &[&str])] = &[
    ("", &["cwd", "organization", "project", "rootDirectory", "stack"]),
    ("value", &["can", "secret", "toJSON", "unsecret"]),
    ("collection", &["entries", "length", "singleOrNone"]),
    ("text", &["fromBase64", "notImplemented", "sha1", "stringAsset", "toBase64"]),
    ("path", &["fileArchive", "fileAsset", "filebase64", "filebase64sha256", "readFile"]),
    ("uri", &["remoteArchive", "remoteAsset"]),
    ("assets", &["assetArchive"]),
    ("resource", &["pulumiResourceName", "pulumiResourceType"]),
    ("number, ..", &["max", "min"]),
    ("[from,] to", &["range"]),
    ("list, index", &["element"]),
    ("separator, list", &["join"]),
    ("separator, text", &["split"]),
    ("map, key[, default]", &["lookup"]),
    ("value, ..", &["try"]),
    ("value, fallback", &["recover"]),
    ("stackReference, name", &["getOutput"]),
    ("token, arguments[, options]", &["invoke"]),
    ("resource, method, arguments", &["call"]),
    ("token, id[, state]", &["resourceExists"]),
];

/// PCL's functions from text to text, each with the function in `builtins` that replaces it, and whether that can fail.
const TEXT_FUNCTIONS: &[(&str, &str, bool)] = &[
    ("filebase64", "file_base64", true),
    ("filebase64sha256", "file_base64_sha256", true),
    ("fromBase64", "from_base64", true),
    ("readFile", "read_file", true),
    ("sha1", "sha1_hex", false),
    ("toBase64", "to_base64", false),
];

/// Each argument of `try` nests the generated code one level deeper.
const MOST_ATTEMPTS: usize = 32;

impl Body<'_, '_> {
    pub fn call(&mut self, call: &Call, span: Span) -> Result<Typed> {
        let name = call.name.as_str();
        let arguments = &call.arguments[..];
        let of_stack = |body: &Self, method: &str| {
            Typed::owned(body.stack.place().method(method, []), Type::String).with_ownership(Ownership::StrSlice)
        };
        Ok(match (name, arguments) {
            ("max" | "min", [_, ..]) => self.min_or_max(call)?,
            _ if call.expands => return Err("only `min` and `max` take their arguments from a list".into()),
            ("stack", []) => of_stack(self, "name"),
            ("project" | "organization", []) => of_stack(self, name),
            ("cwd", []) => of_stack(self, "program_directory"),
            ("rootDirectory", []) => of_stack(self, "root_directory"),
            ("invoke", [token, rest @ ..]) => self.invoke(token, rest)?,
            ("call", [receiver, method, rest @ ..]) => self.method(receiver, method, rest)?,
            ("resourceExists", [token, id] | [token, id, _]) => self.exists(token, id, arguments.get(2))?,
            ("try", _) if arguments.len() > MOST_ATTEMPTS => {
                return Err(format!("`try` takes up to {MOST_ATTEMPTS} values").into());
            }
            ("try", [attempts @ .., last]) => self.first_success(attempts, last)?,
            ("can", [attempt]) => self.can(attempt)?,
            ("recover", [attempt, fallback]) => self.recover(attempt, fallback)?,
            ("lookup", [map, key] | [map, key, _]) => self.lookup(map, key, arguments.get(2))?,
            ("secret", [value]) => self.value(value)?.secret(),
            ("unsecret", [value]) => match self.value(value)?.wrap_in_map().unstructured() {
                output if output.ty.is_output() => output.clone().method("to_plain", [], output.ty),
                plain => plain,
            },
            ("toJSON", [value]) => call_builtin(
                "to_json",
                self.lower(value, &Expectation::Any)?.await_nested_outputs(),
                Typed::as_argument,
                Type::String,
            )
            .with_try(),
            (_, [text])
                if let Some((_, function, is_fallible)) = TEXT_FUNCTIONS.iter().find(|(known, ..)| *known == name) =>
            {
                let result = call_builtin(function, self.text(text)?, Typed::as_text, Type::String);
                if *is_fallible { result.with_try() } else { result }
            }
            ("notImplemented", [what]) => {
                let warning =
                    span.problem("the converter before this one could not translate this, so the program fails here");
                self.conversion.pass.warnings.push(warning);
                call_builtin("not_implemented", self.text(what)?, Typed::as_text, Type::Value).with_try()
            }
            ("stringAsset", [text]) => self.asset(text, Type::Asset, "Text")?,
            ("fileAsset", [text]) => self.asset(text, Type::Asset, "Path")?,
            ("remoteAsset", [text]) => self.asset(text, Type::Asset, "Uri")?,
            ("fileArchive", [text]) => self.asset(text, Type::Archive, "Path")?,
            ("remoteArchive", [text]) => self.asset(text, Type::Archive, "Uri")?,
            ("assetArchive", [members]) => {
                let members = self.lower_as(members, &Type::Value.map())?;
                members.derive(Type::Archive, |it| Code::call(path("wardian::Archive") + "::Members", [it.take()]))
            }
            ("getOutput", [reference, name]) => {
                let reference = self.lower_as(reference, &Type::Builtin(Builtin::StackReference))?;
                let name = self.text(name)?;
                reference.method("output::<Value>", [name.as_text()], Type::Value.output()).awaiting(name.awaits)
            }
            ("pulumiResourceName" | "pulumiResourceType", [resource]) => {
                self.name_or_type(resource, name == "pulumiResourceName")?
            }
            ("length", [value]) => self.lower_then(value, length)?,
            ("entries", [collection]) => {
                let iteration = self.lower_then(collection, |it| it.iterate(Some("key"), "value"))?;
                let entry = self.entry(iteration.key.clone(), iteration.value.clone())?;
                iteration.collect(None, entry.take(), entry.ty.list())
            }
            ("range", [_] | [_, _]) => self.range(arguments)?,
            ("element", [list, index]) => {
                let (list, item) = self.lower_then(list, into_list)?;
                let index = self.lower_as(index, &Type::Integer)?;
                let call =
                    |list: &Typed| Code::call(builtins::path("element"), [list.borrow(), index.take()]).with_try();
                list.derive(item, call)
                    .with_ownership(Ownership::Reference)
                    .awaiting(index.awaits)
                    .with_name_hint("item")
            }
            ("singleOrNone", [list]) => {
                let (list, item) = self.lower_then(list, into_list)?;
                call_builtin("single_or_none", list, Typed::borrow, Type::Option(item.into())).with_try()
            }
            ("split", [separator, text]) => {
                let separator = self.text(separator)?;
                let text = self.text(text)?;
                let split = |text: &Typed| {
                    let parts = text.code.clone().method("split", [separator.as_text()]);
                    parts.method("map", [Code::atom("String::from")]).method("collect::<Vec<_>>", [])
                };
                text.derive(Type::String.list(), split).awaiting(separator.awaits).with_name_hint("parts")
            }
            ("join", [separator, list]) => {
                let separator = self.text(separator)?;
                let list = self.lower_then(list, |list| match list.await_nested_outputs().simplified() {
                    list if list.ty == Type::Str.list() => Ok(list),
                    list if list.ty == Type::Unconstrained.list() => {
                        Ok(list.derive(Type::String.list(), |_| Code::call("Vec::<String>::new", [])))
                    }
                    list => list.coerce(&Type::String.list()),
                })?;
                let text = list.derive(Type::String, |list| list.as_receiver().method("join", [separator.as_text()]));
                text.awaiting(separator.awaits).with_name_hint("text")
            }
            _ => {
                return Err(match SIGNATURES.iter().find(|(_, names)| names.contains(&name)) {
                    Some((parameters, _)) => format!("this function is called as `{name}({parameters})`").into(),
                    None => format!("PCL has no function `{name}`").into(),
                });
            }
        })
    }

    fn asset(&mut self, text: &Expression, ty: Type, variant: &str) -> Result<Typed> {
        let constructor = format!("{}::{variant}", ty.to_rust());
        Ok(self.lower_as(text, &Type::String)?.derive(ty, |it| Code::call(constructor, [it.take()])))
    }

    /// A resource's name, or else its type.
    fn name_or_type(&mut self, resource: &Expression, is_name: bool) -> Result<Typed> {
        let resource = self.lower_then(resource, |it| it.simplified().coerce(&Type::Builtin(Builtin::Resource)))?;
        let urn = resource.method("urn", [], Type::String.output()).with_name_hint("urn").await_output();
        Ok(call_builtin(if is_name { "name_in_urn" } else { "type_in_urn" }, urn, Typed::as_text, Type::String))
    }

    fn range(&mut self, bounds: &[Expression]) -> Result<Typed> {
        let mut awaits = Vec::new();
        let mut codes = Vec::new();
        for bound in bounds {
            codes.push(self.lower_as(bound, &Type::Integer)?.hoist_awaits(&mut awaits).take());
        }
        let end = codes.pop().unwrap_or(Code::atom("0"));
        let start = codes.pop().unwrap_or(Code::atom("0"));
        Ok(Typed::owned(start.infix("..", end).method("collect::<Vec<i64>>", []), Type::Integer.list())
            .awaiting(awaits))
    }

    fn min_or_max(&mut self, Call { name, arguments, expands }: &Call) -> Result<Typed> {
        let (singles, rest) = arguments.split_at(arguments.len() - usize::from(*expands));
        let singles = singles.iter().map(|single| self.lower_then(single, into_signed)).collect::<Result<Vec<_>>>()?;
        let rest = match rest.first() {
            Some(list) => Some(self.lower_then(list, |list| into_list(list.await_nested_outputs()))?),
            None => None,
        };
        let item = rest.iter().map(|(_, item)| if item.is_numeric() { item } else { &Type::Number });
        let types = singles.iter().map(|single| &single.ty).chain(item);
        let ty = types.fold(Type::Integer, |ty, next| unify(&ty, next));
        let function = format!("{}::{name}", ty.to_rust());
        let mut awaits = Vec::new();
        let singles = singles.into_iter().map(|single| Ok(single.coerce(&ty)?.hoist_awaits(&mut awaits).take()));
        let singles = singles.collect::<Result<Vec<_>>>()?;
        let code = match (singles.len(), rest) {
            (2, None) => Code::call(function, singles),
            (_, rest) => {
                let has_singles = !singles.is_empty();
                let mut all = Code::group("[", singles, "]").method("into_iter", []);
                if let Some((list, _)) = rest {
                    let list = list.coerce(&ty.clone().list())?.hoist_awaits(&mut awaits);
                    all = if has_singles {
                        all.method("chain", [list.take()])
                    } else {
                        list.as_receiver().method("iter", []).method("copied", [])
                    };
                }
                all.method("reduce", [Code::atom(function)]).with_context(&format!("`{name}` needs a number"))
            }
        };
        Ok(Typed::owned(code, ty).awaiting(awaits))
    }
}

impl Typed {
    pub fn secret(self) -> Self {
        let value = self.into_serializable().wrap_in_map();
        let has_nested_outputs = !value.ty.is_output() && value.ty.holds_outputs();
        let value = if has_nested_outputs { value.await_nested_outputs().wrap_in_map() } else { value };
        let value = value.unstructured();
        match value.ty.clone() {
            ty if ty.is_output() => value.method("to_secret", [], ty),
            ty => value.derive(ty.output(), |it| Code::call("Output::secret", [it.take()])),
        }
    }
}

/// Calls a function of the generated module `builtins`.
fn call_builtin(function: &str, argument: Typed, pass: fn(&Typed) -> Code, ty: Type) -> Typed {
    argument.derive(ty, |it| Code::call(builtins::path(function), [pass(it)]))
}

/// Converts a value to a list, and returns it with the type of its items.
fn into_list(value: Typed) -> Result<(Typed, Type)> {
    let value = value.simplified();
    match value.ty.clone() {
        Type::List(item) => Ok((value, (*item).clone())),
        _ => Ok((value.coerce(&Type::Value.list())?, Type::Value)),
    }
}

fn length(value: Typed) -> Result<Typed> {
    let value = if value.ty.is_optional_resource() { value } else { value.simplified() };
    let length = match &value.ty {
        Type::List(_) | Type::Map(..) => value.derive(Type::Usize, |it| it.as_receiver().method("len", [])),
        Type::Option(_) => value.derive(Type::Usize, |it| it.code.clone().method("iter", []).method("len", [])),
        ty if ty.is_text() => call_builtin("count_graphemes", value, Typed::as_text, Type::Usize),
        ty if ty.is_object() => {
            let object = value.coerce(&Type::Value)?;
            object.derive(Type::Usize, |object| object.code.clone().method("entries", []).with_try().method("len", []))
        }
        ty if ty.is_value() => call_builtin("length", value, Typed::borrow, Type::Usize).with_try(),
        ty => return Err(format!("this is {}, which has no length", ty.describe()).into()),
    };
    Ok(length.with_name_hint("length"))
}
