//! The defaults that a schema takes from environment variables.

use crate::boundary::{has_host, host};
use crate::data::{Data, Properties};
use crate::executor::Site;
use crate::output::{Absence, Marks};

/// The type that a variable's text is parsed as.
#[derive(Clone, Copy)]
pub enum Primitive {
    Bool,
    Number,
    String,
}

/// An input that the program has not set, and the variables that supply its default. The first variable that is set is
/// used.
#[derive(Clone)]
pub(super) struct FromEnvironment {
    pub key: &'static str,
    pub variables: &'static [&'static str],
    pub read_as: Primitive,
    pub is_secret: bool,
    pub site: Site,
}

impl FromEnvironment {
    /// Sets the input to the variable's value, which replaces the schema's fixed default if there is one.
    ///
    /// A variable that is not granted is left to the provider, which reads the variables for its own configuration
    /// itself. So such a variable causes a denial only if the input is not provider configuration and has a fixed
    /// default, which would be sent instead of the variable's value.
    pub fn apply(&self, inputs: &mut Properties, configures_provider: bool) {
        if !has_host() {
            return;
        }
        let set_variables = host().variable_names();
        for variable in self.variables {
            let Some((name, is_granted)) = set_variables.iter().find(|(name, _)| name == variable) else { continue };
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
