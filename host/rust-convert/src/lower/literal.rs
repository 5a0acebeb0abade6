//! Lists and objects that are written out.

use super::{Body, Want};
use crate::diagnostic::Result;
use crate::rust::Code;
use crate::syntax::{Entry, Expression};
use crate::typed::{Constant, Held, Type, Typed, Wait, map_path, unify};

/// The longest tuple that is `Clone`.
const LONGEST_TUPLE: usize = 12;

impl Body<'_, '_> {
    pub fn list(&mut self, items: &[Expression], want: &Want) -> Result<Typed> {
        let inner = self.item_want(want, true)?;
        let mut waits = Vec::new();
        let values = items.iter().map(|item| self.part(item, &inner, &mut waits)).collect::<Result<Vec<_>>>()?;
        let holds_outputs = values.iter().any(|value| value.of.holds_outputs());
        let is_uniform = values.iter().all(|value| value.of == values[0].of && value.of.is_definite());
        let codes = |code: &dyn Fn(&Typed) -> Code| {
            values.iter().zip(items).map(|(value, item)| code(value).noted(&item.notes)).collect::<Vec<_>>()
        };
        let (code, of) = match &inner {
            Want::Input(_)
                if values.is_empty()
                    || !is_uniform
                    || values.iter().any(|it| it.held != Held::Owned && !it.of.is_copy()) =>
            {
                (Code::group("list![", codes(&Typed::in_macro), "]"), Type::opaque(holds_outputs))
            }
            Want::Any if !is_uniform && !(2..=LONGEST_TUPLE).contains(&values.len()) => {
                let item = |value: &Typed| Code::call("Input::<Value>::untyped", [value.pass()]);
                (Code::group("vec![", codes(&item), "]"), Type::opaque(holds_outputs))
            }
            Want::Any if !is_uniform => (Code::tuple(codes(&Typed::take)), Type::opaque(holds_outputs)),
            Want::Exactly(of) if values.is_empty() => (Code::call("Vec::new", []), of.clone().list()),
            _ if values.is_empty() => (Code::call("Vec::<Value>::new", []), Type::Nothing.list()),
            _ => {
                let (of, values) = unified(values, &mut waits)?;
                (
                    Code::group(
                        "vec![",
                        values.iter().zip(items).map(|(value, item)| value.take().noted(&item.notes)),
                        "]",
                    ),
                    of.list(),
                )
            }
        };
        Ok(Typed::owned(code, of).after(waits).named("items"))
    }

    pub fn object(&mut self, entries: &[Entry], want: &Want) -> Result<Typed> {
        let is_fixed = entries.iter().all(|entry| entry.key.as_text().is_some());
        match want {
            Want::Input(of) if is_fixed && let Some(item) = self.object_type(of, entries) => {
                return self.built(&item, entries);
            }
            Want::Input(of)
                if of.is_object()
                    || self.conversion.packages.item_type(of, false).is_none()
                        && self.conversion.packages.members(of).len() > 1 =>
            {
                return Ok(self.object(entries, &Want::Any)?.untyped());
            }
            Want::Exactly(Type::Record(record)) if is_fixed => return self.record_of(record, entries),
            _ => {}
        }
        let inner = match self.item_want(want, false)? {
            Want::Input(Type::Value) => Want::Any,
            other => other,
        };
        let (mut waits, mut keys, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let subject = self.subject.clone();
        for Entry { key, value } in entries {
            keys.push(self.text(key)?.within(&mut waits));
            self.subject = key.as_text().unwrap_or(&subject).into();
            values.push(self.part(value, &inner, &mut waits)?);
        }
        self.subject = subject;
        let holds_outputs = values.iter().any(|value| value.of.holds_outputs());
        let pairs = keys.iter().zip(&values).zip(entries);
        let pairs =
            pairs.map(|((key, value), entry)| key.pass().pair("=>", value.in_macro().noted(&entry.value.notes)));
        let object = match &inner {
            Want::Input(_) => Typed::owned(Code::group("map! {", pairs, "}"), Type::opaque(holds_outputs)),
            Want::Any => Typed::owned(
                Code::group("object! {", pairs, "}"),
                Type::Opaque { label: Some("object".into()), holds_outputs },
            ),
            Want::Exactly(of) if entries.is_empty() => {
                Typed::owned(Code::call(map_path() + "::new", []), of.clone().map())
            }
            _ if entries.is_empty() => {
                Typed::owned(Code::call(map_path() + "::<String, Value>::new", []), Type::Nothing.map())
            }
            Want::Value if is_fixed && !is_mappable(&values) => self.record(
                entries
                    .iter()
                    .zip(values)
                    .map(|(entry, value)| (entry.name(), value, &entry.value.notes[..]))
                    .collect(),
            )?,
            _ => {
                let is_borrowed = matches!(inner, Want::Value) && keys.iter().all(|key| key.of == Type::Str);
                let (key_type, (of, values)) =
                    (if is_borrowed { Type::Str } else { Type::String }, unified(values, &mut waits)?);
                let pair = |((key, value), entry): ((Typed, Typed), &Entry)| {
                    Ok(Code::tuple([key.coerce(&key_type)?.take(), value.take()]).noted(&entry.value.notes))
                };
                let pairs = keys.into_iter().zip(values).zip(entries).map(pair).collect::<Result<Vec<_>>>()?;
                Typed::owned(
                    Code::call(map_path() + "::from", [Code::group("[", pairs, "]")]),
                    Type::Map(key_type.into(), of.into()),
                )
            }
        };
        let keys = entries.iter().map(|entry| entry.name().into());
        let has_keys = is_fixed && matches!(object.of, Type::Map(..));
        Ok(Typed { constant: has_keys.then(|| Constant::Keys(keys.collect())), ..object }.after(waits))
    }

    /// What is wanted of each item of a list, or else of a map.
    pub fn item_want(&mut self, want: &Want, is_list: bool) -> Result<Want> {
        Ok(match want {
            Want::Input(of) => match self.conversion.packages.item_type(of, is_list) {
                Some(item) => Want::Input(item),
                None if is_list || !of.is_object() => {
                    return Err(format!(
                        "this is {}, where {} is needed",
                        if is_list { "a list" } else { "an object" },
                        of.spoken()
                    )
                    .into());
                }
                None => Want::Value,
            },
            Want::Exactly(Type::List(item)) if is_list => Want::Exactly((**item).clone()),
            Want::Exactly(Type::Map(_, item)) if !is_list => Want::Exactly((**item).clone()),
            Want::Any => Want::Any,
            _ => Want::Value,
        })
    }

    /// An item is an output of its own where it may be, so that it is secret or unknown apart from the others.
    fn part(&mut self, item: &Expression, want: &Want, waits: &mut Vec<Wait>) -> Result<Typed> {
        let item = self.lower(item, want)?;
        Ok(if let Want::Exactly(_) = want { item.within(waits) } else { item.sealed() })
    }
}

/// Whether these can be the values of a map without becoming `Value`s, or outputs.
fn is_mappable(values: &[Typed]) -> bool {
    let alike = |a: &Type, b: &Type| {
        a == b
            || a.is_text() && b.is_text()
            || a.is_collection()
                && b.is_collection()
                && unify(a, b).around(&|it| if it.is_value() { Type::Bool } else { it.clone() }) == unify(a, b)
                && a.holds_outputs() == b.holds_outputs()
    };
    values.iter().all(|value| alike(&values[0].of, &value.of))
}

fn unified(values: Vec<Typed>, waits: &mut Vec<Wait>) -> Result<(Type, Vec<Typed>)> {
    let of = values.iter().fold(Type::Nothing, |of, value| unify(&of, &value.of));
    let values = values.into_iter().map(|value| Ok(value.coerce(&of)?.within(waits))).collect::<Result<_>>()?;
    Ok((of, values))
}
