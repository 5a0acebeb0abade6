//! Enums and unions.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::literal;
use super::source::{SourceFile, put};
use crate::naming;
use crate::schema::{Enum, ItemKind, Property, Scalar, Type, Union};

impl SourceFile<'_> {
    pub fn enumeration(&mut self, enumeration: &Enum) {
        let head = self.import_support("enumeration") + "!";
        let base = self.input_type(&enumeration.base);
        self.open(&head);
        self.item_docs("One of the values that the schema lists, or else `Unlisted`.");
        self.open(&format!("pub enum {}: {base}", self.name));
        for (case, name) in enumeration.cases.iter().zip(naming::cases(&enumeration.cases)) {
            let value = match (&enumeration.base, &case.value) {
                (Type::Integer, Scalar::Number(number)) => literal::integer(*number),
                (_, Scalar::Number(number)) => literal::float(*number),
                (_, value) => literal::scalar(value),
            };
            self.docs(&case.docs, &[]);
            put!(self, "{name} = {value},");
        }
        self.close("");
        self.close("");
    }

    pub fn union(&mut self, union: &Union) {
        let member_names: Vec<_> =
            union.members.iter().map(|member| self.context.own.package.type_in_words(member)).collect();
        let mut members: Vec<_> = union.members.iter().zip(naming::variants(&member_names)).collect();
        members.sort_by_key(|(member, _)| self.match_order(member));

        let head = self.import_support("union_type") + "!";
        self.open(&head);
        put!(self, "/// One of several types. As an input, any of them can be given as it is.");
        self.open(&format!("pub enum {}", self.name));
        for (member, name) in &members {
            let ty = self.input_type(member);
            let tests = match self.context.target(member).map(|target| target.item()) {
                Some(item) if let ItemKind::Object(fields) = &item.kind => object_tests(union, &item.token, fields),
                Some(item) if let ItemKind::Enum(_) = &item.kind => vec![format!("listed({ty}::is_listed)")],
                _ => Vec::new(),
            };
            put!(self, "{name}({ty}){}{},", if tests.is_empty() { "" } else { " where " }, tests.join(" && "));
        }
        self.close("");
        self.close("");
        self.write_accepts_impls(&union.members);
    }

    /// A sort key. A value is read as the first member that it matches, so members that match more values come later.
    fn match_order(&self, member: &Type) -> (u8, Reverse<usize>) {
        match (member, self.kind_of(member)) {
            (_, Some(ItemKind::Enum(_))) => (0, Reverse(0)),
            (_, Some(ItemKind::Object(fields))) => (3, Reverse(fields.iter().filter(|field| field.required).count())),
            (Type::Number, _) => (2, Reverse(0)),
            (Type::Map(_), _) => (4, Reverse(0)),
            (Type::Foreign { .. }, None) => (5, Reverse(0)),
            _ => (1, Reverse(0)),
        }
    }

    /// Writes the impls that let each member be given as it is.
    fn write_accepts_impls(&mut self, members: &[Type]) {
        let mut accepted = BTreeSet::new();
        let mut lists = Vec::new();
        let mut maps = Vec::new();
        for member in members {
            match member {
                Type::List(item) => lists.push(item),
                Type::Map(item) => maps.push(item),
                Type::Number => accepted.extend(["f64".into(), "i64".into()]),
                Type::Asset => {
                    accepted.extend([
                        self.input_type(member),
                        self.import("wardian::Asset"),
                        self.import("wardian::Archive"),
                    ]);
                }
                _ => drop(accepted.insert(self.input_type(member))),
            }
        }
        self.blank_line();
        for given in accepted {
            put!(self, "impl {}<{given}> for {} {{}}", self.import_typed("Accepts"), self.name);
        }
        for (accepts, items) in [("AcceptsList", lists), ("AcceptsMap", maps)] {
            let item = match items[..] {
                [] => continue,
                [only] => self.input_type(only),
                _ => self.input_type(&Type::Any),
            };
            let head = format!("impl {} for {}", self.import_typed(accepts), self.name);
            self.blank_line();
            self.open(&head);
            put!(self, "type Item = {item};");
            self.close("");
        }
    }
}

/// The tests that tell an object from the union's other members: its tag, or else its constants, or else its required
/// fields.
fn object_tests(union: &Union, token: &str, fields: &[Property]) -> Vec<String> {
    let tagged = |key: &str, tags: Vec<&String>| format!("tagged({}, {})", literal::text(key), literal::texts(tags));
    let is_this = |target: &str| target == token || token.rsplit(':').next() == Some(target);
    let tags: Vec<_> = union.mapping.iter().filter(|(_, target)| is_this(target)).map(|(tag, _)| tag).collect();
    if let Some(key) = &union.discriminator
        && !tags.is_empty()
    {
        return vec![tagged(key, tags)];
    }
    let constant = |field: &Property| match &field.constant {
        Some(Scalar::Text(tag)) => Some(tagged(&field.name, vec![tag])),
        _ => None,
    };
    let mut tests: Vec<_> = fields.iter().filter_map(constant).collect();
    let required: Vec<_> = fields.iter().filter(|field| field.required).map(|field| &field.name).collect();
    if tests.is_empty() && !required.is_empty() {
        tests.push(format!("has({})", literal::texts(required)));
    }
    tests
}
