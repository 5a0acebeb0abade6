//! PCL's built-in functions.

use super::operator::signed;
use super::{Body, Want, builtins};
use crate::diagnostic::{Result, Span};
use crate::rust::{Code, path};
use crate::syntax::{Call, Expression};
use crate::typed::{Builtin, Held, Type, Typed, unify};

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

/// The functions from text to text that the project gets one of its own for, and whether that can fail.
const OF_TEXT: &[(&str, &str, bool)] = &[
    ("filebase64", "file_base64", true),
    ("filebase64sha256", "file_base64_sha256", true),
    ("fromBase64", "from_base64", true),
    ("readFile", "read_file", true),
    ("sha1", "sha1_hex", false),
    ("toBase64", "to_base64", false),
];

/// Each `try` in a list of them is a level of the code.
const MOST_ATTEMPTS: usize = 32;

impl Body<'_, '_> {
    pub fn call(&mut self, call: &Call, span: Span) -> Result<Typed> {
        let (name, arguments) = (call.name.as_str(), &call.arguments[..]);
        let of_stack = |body: &Self, method: &str| {
            Typed::owned(body.stack.place().method(method, []), Type::String).held(Held::Slice)
        };
        Ok(match (name, arguments) {
            ("max" | "min", [_, ..]) => self.extreme(call)?,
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
            ("unsecret", [value]) => match self.value(value)?.sealed().whole() {
                output if output.of.is_output() => output.clone().method("to_plain", [], output.of),
                plain => plain,
            },
            ("toJSON", [value]) => {
                provided("to_json", self.lower(value, &Want::Any)?.resolved(), Typed::pass, Type::String).tried()
            }
            (_, [text]) if let Some((_, function, is_fallible)) = OF_TEXT.iter().find(|it| it.0 == name) => {
                let result = provided(function, self.text(text)?, Typed::as_text, Type::String);
                if *is_fallible { result.tried() } else { result }
            }
            ("notImplemented", [what]) => {
                let warning =
                    span.problem("the converter before this one could not translate this, so the program fails here");
                self.conversion.pass.warnings.push(warning);
                provided("not_implemented", self.text(what)?, Typed::as_text, Type::Value).tried()
            }
            ("stringAsset", [text]) => self.asset(text, Type::Asset, "Text")?,
            ("fileAsset", [text]) => self.asset(text, Type::Asset, "Path")?,
            ("remoteAsset", [text]) => self.asset(text, Type::Asset, "Uri")?,
            ("fileArchive", [text]) => self.asset(text, Type::Archive, "Path")?,
            ("remoteArchive", [text]) => self.asset(text, Type::Archive, "Uri")?,
            ("assetArchive", [members]) => {
                let members = self.exactly(members, &Type::Value.map())?;
                members.derive(Type::Archive, |it| Code::call(path("wardian::Archive") + "::Members", [it.take()]))
            }
            ("getOutput", [reference, name]) => {
                let (reference, name) =
                    (self.exactly(reference, &Type::Builtin(Builtin::StackReference))?, self.text(name)?);
                reference.method("output::<Value>", [name.as_text()], Type::Value.output()).after(name.waits)
            }
            ("pulumiResourceName" | "pulumiResourceType", [resource]) => {
                self.identity(resource, name == "pulumiResourceName")?
            }
            ("length", [value]) => self.converted(value, length)?,
            ("entries", [collection]) => {
                let walk = self.converted(collection, |it| it.walk(Some("key"), "value"))?;
                let entry = self.entry(walk.key.clone(), walk.value.clone())?;
                walk.collect(None, entry.take(), entry.of.list())
            }
            ("range", [_] | [_, _]) => self.range(arguments)?,
            ("element", [list, index]) => {
                let ((list, item), index) = (self.converted(list, listed)?, self.exactly(index, &Type::Integer)?);
                let call = |list: &Typed| Code::call(builtins::path("element"), [list.borrow(), index.take()]).tried();
                list.derive(item, call).held(Held::Reference).after(index.waits).named("item")
            }
            ("singleOrNone", [list]) => {
                let (list, item) = self.converted(list, listed)?;
                provided("single_or_none", list, Typed::borrow, Type::Option(item.into())).tried()
            }
            ("split", [separator, text]) => {
                let (separator, text) = (self.text(separator)?, self.text(text)?);
                let parts = |it: &Typed| {
                    it.code.clone().method("split", [separator.as_text()]).method("map", [Code::atom("String::from")])
                };
                text.derive(Type::String.list(), |it| parts(it).method("collect::<Vec<_>>", []))
                    .after(separator.waits)
                    .named("parts")
            }
            ("join", [separator, list]) => {
                let separator = self.text(separator)?;
                let list = self.converted(list, |list| match list.resolved().simple() {
                    list if list.of == Type::Str.list() => Ok(list),
                    list if list.of == Type::Nothing.list() => {
                        Ok(list.derive(Type::String.list(), |_| Code::call("Vec::<String>::new", [])))
                    }
                    list => list.coerce(&Type::String.list()),
                })?;
                list.derive(Type::String, |it| it.lend().method("join", [separator.as_text()]))
                    .after(separator.waits)
                    .named("text")
            }
            _ => {
                return Err(match SIGNATURES.iter().find(|(_, names)| names.contains(&name)) {
                    Some((parameters, _)) => format!("this function is called as `{name}({parameters})`").into(),
                    None => format!("PCL has no function `{name}`").into(),
                });
            }
        })
    }

    fn asset(&mut self, text: &Expression, of: Type, variant: &str) -> Result<Typed> {
        let constructor = format!("{}::{variant}", of.spelled());
        Ok(self.exactly(text, &Type::String)?.derive(of, |it| Code::call(constructor, [it.take()])))
    }

    /// A resource's name, or else its type.
    fn identity(&mut self, resource: &Expression, is_name: bool) -> Result<Typed> {
        let resource = self.converted(resource, |it| it.simple().coerce(&Type::Builtin(Builtin::Resource)))?;
        let urn = resource.method("urn", [], Type::String.output()).named("urn").known();
        Ok(provided(if is_name { "name_in_urn" } else { "type_in_urn" }, urn, Typed::as_text, Type::String))
    }

    fn range(&mut self, bounds: &[Expression]) -> Result<Typed> {
        let mut waits = Vec::new();
        let bounds = bounds.iter().map(|it| Ok(self.exactly(it, &Type::Integer)?.within(&mut waits).take()));
        let mut bounds = bounds.collect::<Result<Vec<_>>>()?;
        let (end, start) = (bounds.pop().unwrap_or(Code::atom("0")), bounds.pop().unwrap_or(Code::atom("0")));
        Ok(Typed::owned(start.infix("..", end).method("collect::<Vec<i64>>", []), Type::Integer.list()).after(waits))
    }

    /// `min` or `max`.
    fn extreme(&mut self, Call { name, arguments, expands }: &Call) -> Result<Typed> {
        let (singles, rest) = arguments.split_at(arguments.len() - usize::from(*expands));
        let singles = singles.iter().map(|it| self.converted(it, signed)).collect::<Result<Vec<_>>>()?;
        let rest = rest.first().map(|it| self.converted(it, |it| listed(it.resolved()))).transpose()?;
        let item = rest.iter().map(|(_, item)| if item.is_numeric() { item } else { &Type::Number });
        let of = singles.iter().map(|it| &it.of).chain(item).fold(Type::Integer, |of, next| unify(&of, next));
        let (function, mut waits) = (format!("{}::{name}", of.spelled()), Vec::new());
        let singles =
            singles.into_iter().map(|it| Ok(it.coerce(&of)?.within(&mut waits).take())).collect::<Result<Vec<_>>>()?;
        let code = match (singles.len(), rest) {
            (2, None) => Code::call(function, singles),
            (_, rest) => {
                let (has_singles, mut all) =
                    (!singles.is_empty(), Code::group("[", singles, "]").method("into_iter", []));
                if let Some((list, _)) = rest {
                    let list = list.coerce(&of.clone().list())?.within(&mut waits);
                    all = if has_singles {
                        all.method("chain", [list.take()])
                    } else {
                        list.lend().method("iter", []).method("copied", [])
                    };
                }
                all.method("reduce", [Code::atom(function)]).needed(&format!("`{name}` needs a number"))
            }
        };
        Ok(Typed::owned(code, of).after(waits))
    }
}

impl Typed {
    pub fn secret(self) -> Self {
        let value = self.sendable().sealed();
        let value =
            if value.of.is_output() || !value.of.holds_outputs() { value } else { value.resolved().sealed() }.whole();
        match value.of.clone() {
            of if of.is_output() => value.method("to_secret", [], of),
            of => value.derive(of.output(), |it| Code::call("Output::secret", [it.take()])),
        }
    }
}

/// Calls one of the project's own functions.
fn provided(function: &str, argument: Typed, pass: fn(&Typed) -> Code, of: Type) -> Typed {
    argument.derive(of, |it| Code::call(builtins::path(function), [pass(it)]))
}

/// As a list, with the type of its items.
fn listed(value: Typed) -> Result<(Typed, Type)> {
    let value = value.simple();
    match value.of.clone() {
        Type::List(item) => Ok((value, (*item).clone())),
        _ => Ok((value.coerce(&Type::Value.list())?, Type::Value)),
    }
}

fn length(value: Typed) -> Result<Typed> {
    let value = if value.of.is_optional_resource() { value } else { value.simple() };
    let length = match &value.of {
        Type::List(_) | Type::Map(..) => value.derive(Type::Size, |it| it.lend().method("len", [])),
        Type::Option(_) => value.derive(Type::Size, |it| it.code.clone().method("iter", []).method("len", [])),
        of if of.is_text() => provided("count_graphemes", value, Typed::as_text, Type::Size),
        of if of.is_object() => value
            .coerce(&Type::Value)?
            .derive(Type::Size, |it| it.code.clone().method("entries", []).tried().method("len", [])),
        of if of.is_value() => provided("length", value, Typed::borrow, Type::Size).tried(),
        of => return Err(format!("this is {}, which has no length", of.spoken()).into()),
    };
    Ok(length.named("length"))
}
