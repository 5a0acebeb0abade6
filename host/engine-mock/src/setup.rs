//! What a deployment is asked to do, and how the engine should behave in it.

use std::collections::BTreeMap;
use std::sync::Arc;

use wardian_proto::{ResourceMonitorFeature as Feature, UNKNOWN};

use crate::{Delays, Fault, Properties, StandIn, urn};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Preview,
    Update,
    /// `pulumi destroy --run-program`.
    Destroy,
}

/// Where the unknown is in each of a Gen's outputs, in a preview.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Bare,
    /// `[unknown]`
    InList,
    /// `{"key": unknown}`
    InMap,
    InSecret,
}

impl Placement {
    pub const ALL: [Self; 4] = [Self::Bare, Self::InList, Self::InMap, Self::InSecret];
}

/// The default is an update of `organization/project/dev` by a current engine, with no delays and no faults.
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

    pub stand_in: Option<Arc<dyn StandIn>>,
    /// About how many bytes of resources and packages the mock stores before it gives up.
    pub capacity: u64,
    /// The outputs of other stacks, by `organization/project/stack`.
    pub stacks: BTreeMap<String, Properties>,
    /// The one of [`wardian_proto::UNKNOWN_MARKERS`] that is sent for every unknown.
    pub marker: &'static str,
    pub placement: Placement,

    /// The version of the CLI, for `RequirePulumiVersion`. With none it does not have that call.
    pub version: Option<&'static str>,
    pub features: Vec<Feature>,
    /// An old engine has no `GetDeploymentInfo`, and answers it with UNIMPLEMENTED.
    pub has_deployment_info: bool,
    /// When the real engine gives up, its refusal of the waiting calls with UNAVAILABLE races with its exit. This makes
    /// the refusals win. Otherwise those calls are never answered.
    pub refuses_after_giving_up: bool,
    pub delays: Delays,
    pub faults: Vec<Fault>,
}

impl Default for Setup {
    fn default() -> Self {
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
            stand_in: None,
            capacity: u64::MAX,
            stacks: BTreeMap::new(),
            marker: UNKNOWN,
            placement: Placement::Bare,
            version: Some("3.277.0"),
            features: features.filter(|feature| *feature != Feature::StateMigrations).collect(),
            has_deployment_info: true,
            refuses_after_giving_up: false,
            delays: Delays::None,
            faults: Vec::new(),
        }
    }
}

/// The names by which `SupportsFeature` knows features. The engine adds no more.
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
    /// A deployment of a real program, by an engine that has every feature and goes on after an error to find the next.
    pub fn with_stand_in(stand_in: Arc<dyn StandIn>) -> Self {
        let mut setup = Self { stand_in: Some(stand_in), continue_on_error: true, ..Self::default() };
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
