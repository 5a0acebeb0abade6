//! What a deployment is asked to do, and how the engine should behave in it.

use std::collections::BTreeMap;
use std::sync::Arc;

use wardian_proto::ResourceMonitorFeature as Feature;

use crate::stand_in::StandInBehavior;
use crate::{Mode, StandIn, urn};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Preview,
    Update,
    /// `pulumi destroy --run-program`.
    Destroy,
}

/// The fields behind the feature `testing` have no effect with a stand-in.
#[derive(Debug, Clone)]
pub struct Setup {
    pub organization: String,
    pub project: String,
    pub stack: String,
    /// By full key, such as `project:size`. The key `test:prefix` configures the default provider.
    pub config: BTreeMap<String, String>,
    pub secret_keys: Vec<String>,

    pub operation: Operation,
    pub continue_on_error: bool,
    /// URNs, in which `*` stands for any text without a colon and `**` for any text.
    pub targets: Vec<String>,
    pub excludes: Vec<String>,

    pub mode: Mode,
    /// About how many bytes of resources and packages the mock stores before it gives up.
    pub capacity: u64,
    pub features: Vec<Feature>,

    /// The outputs of other stacks, by `organization/project/stack`.
    #[cfg(feature = "testing")]
    pub stacks: BTreeMap<String, crate::Properties>,
    /// The one of [`wardian_proto::UNKNOWN_MARKERS`] that is sent for every unknown.
    #[cfg(feature = "testing")]
    pub marker: &'static str,
    #[cfg(feature = "testing")]
    pub placement: crate::Placement,
    /// The version of the CLI, for `RequirePulumiVersion`. With `None` the engine does not have that call.
    #[cfg(feature = "testing")]
    pub version: Option<&'static str>,
    /// An old engine has no `GetDeploymentInfo`, and answers it with UNIMPLEMENTED.
    #[cfg(feature = "testing")]
    pub has_deployment_info: bool,
    /// When the real engine gives up, its refusal of the waiting calls with UNAVAILABLE races with its exit. This makes
    /// the refusals win. Otherwise those calls are never answered.
    #[cfg(feature = "testing")]
    pub refuses_after_giving_up: bool,
    #[cfg(feature = "testing")]
    pub delays: crate::Delays,
    #[cfg(feature = "testing")]
    pub faults: Vec<crate::Fault>,
}

/// The names by which `SupportsFeature` knows features. The engine adds no names for newer features.
const FEATURE_NAMES: [(&str, Feature); 13] = [
    ("secrets", Feature::Secrets),
    ("resourceReferences", Feature::ResourceReferences),
    ("outputValues", Feature::OutputValues),
    ("aliasSpecs", Feature::AliasSpecs),
    ("replacementTrigger", Feature::ReplacementTrigger),
    ("deletedWith", Feature::DeletedWith),
    ("replaceWith", Feature::ReplaceWith),
    ("transforms", Feature::Transforms),
    ("invokeTransforms", Feature::InvokeTransforms),
    ("parameterization", Feature::Parameterization),
    ("resourceHooks", Feature::ResourceHooks),
    ("errorHooks", Feature::ErrorHooks),
    ("sendsOptionsToHooks", Feature::SendsOptionsToHooks),
];

impl Setup {
    /// An update of `organization/project/dev` by a current engine.
    pub(crate) fn new(mode: Mode) -> Self {
        let features = (0..).map_while(|number| Feature::try_from(number).ok());
        Self {
            organization: "organization".to_owned(),
            project: "project".to_owned(),
            stack: "dev".to_owned(),
            config: BTreeMap::new(),
            secret_keys: Vec::new(),
            operation: Operation::Update,
            continue_on_error: false,
            targets: Vec::new(),
            excludes: Vec::new(),
            mode,
            capacity: u64::MAX,
            features: features.filter(|feature| *feature != Feature::StateMigrations).collect(),
            #[cfg(feature = "testing")]
            stacks: BTreeMap::new(),
            #[cfg(feature = "testing")]
            marker: wardian_proto::UNKNOWN,
            #[cfg(feature = "testing")]
            placement: crate::Placement::Bare,
            #[cfg(feature = "testing")]
            version: Some("3.277.0"),
            #[cfg(feature = "testing")]
            has_deployment_info: true,
            #[cfg(feature = "testing")]
            refuses_after_giving_up: false,
            #[cfg(feature = "testing")]
            delays: crate::Delays::None,
            #[cfg(feature = "testing")]
            faults: Vec::new(),
        }
    }

    /// A deployment of a real program, by an engine that has every feature and goes on after an error to find the next.
    pub fn with_stand_in(stand_in: Arc<dyn StandIn>) -> Self {
        let mut setup = Self::new(Mode(Arc::new(StandInBehavior(stand_in))));
        setup.continue_on_error = true;
        setup.features.push(Feature::StateMigrations);
        setup
    }

    pub fn is_preview(&self) -> bool {
        self.operation == Operation::Preview
    }

    pub(crate) fn supports(&self, name: &str) -> bool {
        FEATURE_NAMES.iter().any(|(known, feature)| *known == name && self.features.contains(feature))
    }

    /// Whether `--target` and `--exclude` let the deployment change this resource.
    pub(crate) fn includes(&self, urn: &str) -> bool {
        let any = |patterns: &[String]| patterns.iter().any(|pattern| urn::matches(pattern, urn));
        if self.targets.is_empty() { !any(&self.excludes) } else { any(&self.targets) }
    }
}
