//! What the engine can do. An older one ignores fields that it does not know, so each is checked before it is used.

use wardian_proto::{Dependencies, ResourceMonitorFeature as Wire};

use crate::failure::Flaw;

macro_rules! features {
    ($($name:ident, $probe:expr, $description:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Feature {
            $($name,)*
        }

        impl Feature {
            pub const ALL: &[Feature] = &[$(Feature::$name),*];

            fn number(self) -> i32 {
                match self {
                    $(Feature::$name => Wire::$name.into(),)*
                }
            }

            /// Its name in `SupportsFeature`, which is all that older engines offer, and which lacks the newer ones.
            pub fn probe(self) -> Option<&'static str> {
                match self {
                    $(Feature::$name => $probe,)*
                }
            }

            pub fn description(self) -> &'static str {
                match self {
                    $(Feature::$name => $description,)*
                }
            }
        }
    };
}

features! {
    Secrets, Some("secrets"), "secrets";
    ResourceReferences, Some("resourceReferences"), "resource references";
    OutputValues, Some("outputValues"), "output values";
    AliasSpecs, Some("aliasSpecs"), "aliases";
    ReplacementTrigger, Some("replacementTrigger"), "the option `replacementTrigger`";
    DeletedWith, Some("deletedWith"), "the option `deletedWith`";
    ReplaceWith, Some("replaceWith"), "the option `replaceWith`";
    Transforms, Some("transforms"), "transforms";
    InvokeTransforms, Some("invokeTransforms"), "invoke transforms";
    Parameterization, Some("parameterization"), "parameterized packages";
    ResourceHooks, Some("resourceHooks"), "resource hooks";
    ErrorHooks, Some("errorHooks"), "error hooks";
    ByteString, None, "strings that are not UTF-8";
    InvokeOutputValues, None, "outputs in invokes";
    CallOutputValues, None, "outputs in the results of methods";
    StateMigrations, None, "state migrations";
}

#[derive(Default)]
pub(crate) struct Features {
    supported: Vec<i32>,
    /// Probes that are still unanswered.
    pub probing: usize,
}

impl Features {
    /// For a run that has no engine.
    pub fn all() -> Self {
        Self { supported: Feature::ALL.iter().map(|feature| feature.number()).collect(), probing: 0 }
    }

    pub fn set(&mut self, numbers: Vec<i32>) {
        self.supported = numbers;
    }

    pub fn add(&mut self, feature: Feature) {
        self.supported.push(feature.number());
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.supported.contains(&feature.number())
    }

    /// How an invoke's arguments are sent.
    pub fn invoke_marks(&self) -> Dependencies {
        if self.has(Feature::InvokeOutputValues) { Dependencies::Keep } else { Dependencies::Drop }
    }

    pub fn require(&self, feature: Feature) -> Result<(), Flaw> {
        self.require_if(true, feature)
    }

    pub fn require_if(&self, used: bool, feature: Feature) -> Result<(), Flaw> {
        if used && !self.has(feature) { Err(Flaw::Unsupported(feature)) } else { Ok(()) }
    }
}
