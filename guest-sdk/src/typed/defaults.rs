//! The defaults that a schema takes from environment variables.

use crate::boundary::{has_host, host};
use crate::data::{Data, Properties};
use crate::executor::Site;
use crate::output::{Absence, Marks};

/// What a variable's text is read as.
#[derive(Clone, Copy)]
pub enum Primitive {
    Bool,
    Number,
    String,
}

/// An input that the program has not set, and the variables that stand in for it. The first that is set counts.
#[derive(Clone)]
pub(super) struct FromEnvironment {
    pub key: &'static str,
    pub variables: &'static [&'static str],
    pub read_as: Primitive,
    pub is_secret: bool,
    pub site: Site,
}

impl FromEnvironment {
    /// Puts the variable's value in the place of the schema's fixed default, if there is one.
    ///
    /// A variable that is not granted is left to the provider, which reads those of its own configuration itself. So
    /// it is a denial only where the fixed default of some other input would be sent in its place.
    pub fn apply(&self, inputs: &mut Properties, configures_provider: bool) {
        if !has_host() {
            return;
        }
        let set = host().variable_names();
        for (name, is_granted) in self.variables.iter().filter_map(|name| set.iter().find(|(it, _)| it == name)) {
            if !is_granted && (configures_provider || !inputs.contains(self.key)) {
                inputs.remove(self.key);
                return;
            }
            let value = match host().variable(name, self.site.to_wit()) {
                Ok(Some(text)) if !text.is_empty() => self.parse(name, text),
                Ok(_) => continue,
                Err(denial) => Data::Absent(Absence::from_failure(denial)),
            };
            inputs.0.insert(self.key.into(), value.marked(&Marks { secret: self.is_secret, ..Marks::default() }));
            return;
        }
    }

    fn parse(&self, name: &str, text: String) -> Data {
        let mistyped = |expected| Data::invalid(format_args!("its default, the variable `{name}`, is not {expected}"));
        match self.read_as {
            Primitive::String => Data::Text(text),
            Primitive::Number => text.trim().parse().map_or_else(|_| mistyped("a number"), Data::Number),
            Primitive::Bool => match text.trim().to_ascii_lowercase().as_str() {
                "true" | "t" | "1" => Data::Bool(true),
                "false" | "f" | "0" => Data::Bool(false),
                _ => mistyped("true or false"),
            },
        }
    }
}
