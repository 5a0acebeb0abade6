//! List and object literals.

use super::{Body, Expectation};
use crate::diagnostic::Result;
use crate::rust::Code;
use crate::syntax::{Expression, KeyValue};
use crate::typed::{AwaitedOutput, Constant, Ownership, Type, Typed, map_path, unify};

/// The longest tuple that is `Clone`.
const LONGEST_TUPLE: usize = 12;

impl Body<'_, '_> {
    pub fn list(&mut self, items: &[Expression], expected: &Expectation) -> Result<Typed> {
        let inner = self.item_expectation(expected, true)?;
        let mut awaits = Vec::new();
        let values = items.iter().map(|item| self.lower_item(item, &inner, &mut awaits)).collect::<Result<Vec<_>>>()?;
        let holds_outputs = values.iter().any(|value| value.ty.holds_outputs());
        let is_uniform = values.iter().all(|value| value.ty == values[0].ty && value.ty.is_concrete());
        let codes = |code: &dyn Fn(&Typed) -> Code| {
            values.iter().zip(items).map(|(value, item)| code(value).with_comments(&item.comments)).collect::<Vec<_>>()
        };
        let has_borrowed = values.iter().any(|value| value.ownership != Ownership::Owned && !value.ty.is_copy());
        let (code, ty) = match &inner {
            Expectation::Input(_) if values.is_empty() || !is_uniform || has_borrowed => {
                (Code::group("list![", codes(&Typed::as_macro_argument), "]"), Type::opaque(holds_outputs))
            }
            Expectation::Any if !is_uniform && !(2..=LONGEST_TUPLE).contains(&values.len()) => {
                let item = |value: &Typed| Code::call("Input::<Value>::untyped", [value.as_argument()]);
                (Code::group("vec![", codes(&item), "]"), Type::opaque(holds_outputs))
            }
            Expectation::Any if !is_uniform => (Code::tuple(codes(&Typed::take)), Type::opaque(holds_outputs)),
            Expectation::Exactly(ty) if values.is_empty() => (Code::call("Vec::new", []), ty.clone().list()),
            _ if values.is_empty() => (Code::call("Vec::<Value>::new", []), Type::Unconstrained.list()),
            _ => {
                let (ty, values) = unified(values, &mut awaits)?;
                let codes = values.iter().zip(items).map(|(value, item)| value.take().with_comments(&item.comments));
                (Code::group("vec![", codes, "]"), ty.list())
            }
        };
        Ok(Typed::owned(code, ty).awaiting(awaits).with_name_hint("items"))
    }

    pub fn object(&mut self, entries: &[KeyValue], expected: &Expectation) -> Result<Typed> {
        let is_fixed = entries.iter().all(|entry| entry.key.as_text().is_some());
        match expected {
            Expectation::Input(ty) if is_fixed && let Some(item) = self.object_type(ty, entries) => {
                return self.build_object(&item, entries);
            }
            Expectation::Input(ty)
                if ty.is_object()
                    || self.conversion.packages.item_type(ty, false).is_none()
                        && self.conversion.packages.members(ty).len() > 1 =>
            {
                return Ok(self.object(entries, &Expectation::Any)?.untyped());
            }
            Expectation::Exactly(Type::Record(record)) if is_fixed => return self.record_of(record, entries),
            _ => {}
        }
        let inner = match self.item_expectation(expected, false)? {
            Expectation::Input(Type::Value) => Expectation::Any,
            other => other,
        };
        let mut awaits = Vec::new();
        let mut keys = Vec::new();
        let mut values = Vec::new();
        let record_name_hint = self.record_name_hint.clone();
        for KeyValue { key, value } in entries {
            keys.push(self.text(key)?.hoist_awaits(&mut awaits));
            self.record_name_hint = key.as_text().unwrap_or(&record_name_hint).into();
            values.push(self.lower_item(value, &inner, &mut awaits)?);
        }
        self.record_name_hint = record_name_hint;
        let holds_outputs = values.iter().any(|value| value.ty.holds_outputs());
        let pairs = keys.iter().zip(&values).zip(entries);
        let pairs = pairs.map(|((key, value), entry)| {
            key.as_argument().pair("=>", value.as_macro_argument().with_comments(&entry.value.comments))
        });
        let object = match &inner {
            Expectation::Input(_) => Typed::owned(Code::group("map! {", pairs, "}"), Type::opaque(holds_outputs)),
            Expectation::Any => Typed::owned(
                Code::group("object! {", pairs, "}"),
                Type::Opaque { label: Some("object".into()), holds_outputs },
            ),
            Expectation::Exactly(ty) if entries.is_empty() => {
                Typed::owned(Code::call(map_path() + "::new", []), ty.clone().map())
            }
            _ if entries.is_empty() => {
                Typed::owned(Code::call(map_path() + "::<String, Value>::new", []), Type::Unconstrained.map())
            }
            Expectation::Value if is_fixed && !is_mappable(&values) => {
                let fields = entries.iter().zip(values);
                self.record(fields.map(|(entry, value)| (entry.name(), value, &entry.value.comments[..])).collect())?
            }
            _ => {
                let is_borrowed = matches!(inner, Expectation::Value) && keys.iter().all(|key| key.ty == Type::Str);
                let key_type = if is_borrowed { Type::Str } else { Type::String };
                let (ty, values) = unified(values, &mut awaits)?;
                let pair = |((key, value), entry): ((Typed, Typed), &KeyValue)| {
                    Ok(Code::tuple([key.coerce(&key_type)?.take(), value.take()]).with_comments(&entry.value.comments))
                };
                let pairs = keys.into_iter().zip(values).zip(entries).map(pair).collect::<Result<Vec<_>>>()?;
                let code = Code::call(map_path() + "::from", [Code::group("[", pairs, "]")]);
                Typed::owned(code, Type::Map(key_type.into(), ty.into()))
            }
        };
        let keys = entries.iter().map(|entry| entry.name().into());
        let has_keys = is_fixed && matches!(object.ty, Type::Map(..));
        let constant = if has_keys { Some(Constant::Keys(keys.collect())) } else { None };
        Ok(Typed { constant, ..object }.awaiting(awaits))
    }

    /// What is expected of each item of a list, or of a map if `is_list` is false.
    pub fn item_expectation(&mut self, expected: &Expectation, is_list: bool) -> Result<Expectation> {
        Ok(match expected {
            Expectation::Input(ty) => match self.conversion.packages.item_type(ty, is_list) {
                Some(item) => Expectation::Input(item),
                None if is_list || !ty.is_object() => {
                    let given = if is_list { "a list" } else { "an object" };
                    return Err(format!("this is {given}, where {} is needed", ty.describe()).into());
                }
                None => Expectation::Value,
            },
            Expectation::Exactly(Type::List(item)) if is_list => Expectation::Exactly((**item).clone()),
            Expectation::Exactly(Type::Map(_, item)) if !is_list => Expectation::Exactly((**item).clone()),
            Expectation::Any => Expectation::Any,
            _ => Expectation::Value,
        })
    }

    /// Lowers one item. Where possible it stays an output of its own, so that it can be secret or unknown independently
    /// of the others.
    fn lower_item(
        &mut self,
        item: &Expression,
        expected: &Expectation,
        awaits: &mut Vec<AwaitedOutput>,
    ) -> Result<Typed> {
        let item = self.lower(item, expected)?;
        Ok(if let Expectation::Exactly(_) = expected { item.hoist_awaits(awaits) } else { item.wrap_in_map() })
    }
}

/// Whether these can be the values of a map without becoming `Value`s, or outputs.
fn is_mappable(values: &[Typed]) -> bool {
    let alike = |a: &Type, b: &Type| {
        if a == b || a.is_text() && b.is_text() {
            return true;
        }
        if !a.is_collection() || !b.is_collection() {
            return false;
        }
        let common = unify(a, b);
        let has_no_value = common.map_innermost(&|ty| if ty.is_value() { Type::Bool } else { ty.clone() }) == common;
        has_no_value && a.holds_outputs() == b.holds_outputs()
    };
    values.iter().all(|value| alike(&values[0].ty, &value.ty))
}

fn unified(values: Vec<Typed>, awaits: &mut Vec<AwaitedOutput>) -> Result<(Type, Vec<Typed>)> {
    let ty = values.iter().fold(Type::Unconstrained, |ty, value| unify(&ty, &value.ty));
    let values = values.into_iter().map(|value| Ok(value.coerce(&ty)?.hoist_awaits(awaits))).collect::<Result<_>>()?;
    Ok((ty, values))
}
