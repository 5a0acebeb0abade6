//! What the engine can do. An older engine ignores fields that it does not know, so each feature is checked before it
//! is used.

use wardian_proto::{Dependencies, ResourceMonitorFeature as Wire};

use crate::failure::Rejection;

/// The oldest Pulumi CLI that works. An older CLI cannot be asked for its version, so the run cannot know which fields
/// it ignores.
pub const OLDEST_CLI: &str = "3.217.0";

/// Whether a version of the Pulumi CLI is older than [`OLDEST_CLI`].
pub fn is_too_old_cli(version: &semver::Version) -> bool {
    semver::Version::parse(OLDEST_CLI).is_ok_and(|oldest| *version < oldest)
}

/// How a run finds out that the engine has a feature.
#[derive(Clone, Copy)]
pub(crate) enum Detection {
    /// `GetDeploymentInfo` lists it. Older engines offer only `SupportsFeature`, which has no name for newer features.
    Listed { number: Wire, name: Option<&'static str> },
    /// It came with this version of the CLI, and has no flag.
    Version(&'static str),
}

/// An engine that lists this is newer than every [`Detection::Version`], and need not be asked for its version.
const NEWER_THAN_ALL_VERSIONS: Wire = Wire::ByteString;

macro_rules! features {
    (
        listed { $($listed:ident, $name:expr, $listed_text:literal;)* }
        by version { $($dated:ident, $version:expr, $dated_text:literal;)* }
    ) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Feature {
            $($listed,)*
            $($dated,)*
        }

        impl Feature {
            pub const ALL: &[Feature] = &[$(Feature::$listed,)* $(Feature::$dated,)*];

            pub fn detection(self) -> Detection {
                match self {
                    $(Feature::$listed => Detection::Listed { number: Wire::$listed, name: $name },)*
                    $(Feature::$dated => Detection::Version($version),)*
                }
            }

            pub fn description(self) -> String {
                match self {
                    $(Feature::$listed => $listed_text.into(),)*
                    $(Feature::$dated => format!("{}, which needs {} or newer", $dated_text, $version),)*
                }
            }
        }
    };
}

features! {
    listed {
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
    by version {
        Supported, OLDEST_CLI, "Wardian";
        EnvVarMappings, "3.220.0", "the option `envVarMappings`";
        IgnoredHookErrors, "3.238.0", "a hook's `ignoreErrors`";
        ReadTimeout, "3.246.0", "a timeout for reads";
        Extensions, "3.247.0", "an extension package";
    }
}

#[derive(Default)]
pub(crate) struct Features {
    supported: Vec<Feature>,
    /// The numbers of the listed features that both the engine and `proto/pulumi` have. An SDK that is told of any
    /// other would send fields that the run refuses.
    pub listed: Vec<i32>,
    /// How many steps the engine runs at once, or 0 if it has not said.
    pub parallel: i32,
    /// Whether the engine has registered the run's [own hook](crate::preview_hook).
    pub has_preview_hook: bool,
    /// Whether the engine has called that hook to say that it would create the stack.
    pub creates_stack: bool,
    /// How many calls of the handshake are under way.
    pub unanswered: usize,
}

impl Features {
    /// For a run that has no engine.
    pub fn all() -> Self {
        Self { supported: Feature::ALL.into(), ..Self::default() }
    }

    /// Takes the list that `GetDeploymentInfo` gives.
    pub fn set(&mut self, numbers: &[i32]) {
        let is_supported = |feature: &Feature| match feature.detection() {
            Detection::Listed { number, .. } => numbers.contains(&number.into()),
            Detection::Version(_) => numbers.contains(&NEWER_THAN_ALL_VERSIONS.into()),
        };
        self.supported = Feature::ALL.iter().copied().filter(is_supported).collect();
        self.listed = numbers.iter().copied().filter(|number| Wire::try_from(*number).is_ok()).collect();
    }

    pub fn add(&mut self, feature: Feature) {
        self.supported.push(feature);
        if let Detection::Listed { number, .. } = feature.detection() {
            self.listed.push(number.into());
            self.listed.sort_unstable();
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.supported.contains(&feature)
    }

    /// How an invoke's arguments are sent.
    pub fn invoke_marks(&self) -> Dependencies {
        if self.has(Feature::InvokeOutputValues) { Dependencies::Keep } else { Dependencies::Drop }
    }

    pub fn require(&self, feature: Feature) -> Result<(), Rejection> {
        self.require_if(true, feature)
    }

    pub fn require_if(&self, used: bool, feature: Feature) -> Result<(), Rejection> {
        if used && !self.has(feature) { Err(Rejection::Unsupported(feature)) } else { Ok(()) }
    }
}
