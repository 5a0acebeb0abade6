//! The `Analyzer` service, for a policy pack.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::Mutex;
use tonic::{Request, Response, Status};
use wardian_engine_grpc::grpc::analyzer_server;
use wardian_proto::{self as proto, AnalyzerResource, EnforcementLevel, UrnTable};
use wardian_run::{Masker, Settings, stack_settings};
use wardian_value::Value;

use crate::RpcResult;
use crate::analyzed_resource::{resource_of_request, resource_to_value};
use crate::findings::Findings;
use crate::pack::{Pack, Stage};
use crate::refusal;
use crate::runner::PluginRunner;

pub(crate) struct Analyzer {
    runner: PluginRunner,
    state: Mutex<AnalyzerState>,
}

/// What the engine has configured so far, and the pack's description of itself.
#[derive(Default)]
struct AnalyzerState {
    stack: Settings,
    tags: BTreeMap<String, String>,
    /// The level and the settings of each policy that is configured.
    configuration: BTreeMap<String, (EnforcementLevel, Value)>,
    /// Asked for when it is first needed, since the list of policies may depend on the stack.
    pack: Option<Arc<Pack>>,
}

impl Analyzer {
    pub fn new(runner: PluginRunner) -> Self {
        Self { runner, state: Mutex::default() }
    }

    async fn pack(&self) -> Result<Arc<Pack>, Status> {
        let mut state = self.state.lock().await;
        if let Some(pack) = &state.pack {
            return Ok(Arc::clone(pack));
        }
        let question = Value::map([("kind", "describe-policies".into())]);
        let answer = self.runner.ask("describing the policy pack", question, state.stack.clone()).await?;
        let pack = Arc::new(Pack::read(&answer).map_err(refusal)?);
        state.pack = Some(Arc::clone(&pack));
        Ok(pack)
    }

    /// Runs the policies that belong to a stage. If there are none, no instance is made.
    async fn check(&self, stage: Stage, resources: Vec<AnalyzerResource>) -> Result<Option<Findings>, Status> {
        let pack = self.pack().await?;
        let state = self.state.lock().await;
        let mut selected = Vec::new();
        let mut policies = Vec::new();
        for (index, policy) in pack.policies.iter().enumerate() {
            let configured = state.configuration.get(&policy.name).cloned();
            let (level, settings) = configured.unwrap_or_else(|| (policy.level(), Value::empty_map()));
            if policy.runs(stage, level) {
                selected.push((index, level));
                policies.push((policy.name.as_str(), settings));
            }
        }
        if selected.is_empty() {
            return Ok(None);
        }
        let stack = state.stack.clone();
        let tags = Value::map(state.tags.iter().map(|(key, value)| (key, value.as_str().into())));
        drop(state);

        let resources = Value::list(resources.into_iter().map(resource_to_value).collect::<Result<Vec<_>, _>>()?);
        let mut secrets = Masker::of_config(&stack);
        secrets.add_secrets_in(resources.view());
        let question = Value::map([
            ("kind", stage.kind().into()),
            ("policies", Value::map(policies)),
            ("tags", tags),
            ("resources", resources.clone()),
        ]);
        let answer = self.runner.ask(&format!("policy pack `{}`", pack.name), question, stack).await?;
        Ok(Some(Findings { pack, selected, resources, answer, secrets }))
    }

    async fn validate(&self, stage: Stage, resources: Vec<AnalyzerResource>) -> RpcResult<proto::AnalyzeResponse> {
        let diagnostics = match self.check(stage, resources).await? {
            Some(findings) => findings.diagnostics().map_err(refusal)?,
            None => Vec::new(),
        };
        Ok(Response::new(proto::AnalyzeResponse { diagnostics }))
    }
}

#[tonic::async_trait]
impl analyzer_server::Analyzer for Analyzer {
    async fn get_plugin_info(&self, _: Request<()>) -> RpcResult<proto::PluginInfo> {
        Ok(Response::new(proto::PluginInfo { version: self.pack().await?.version.clone() }))
    }

    async fn get_analyzer_info(&self, _: Request<()>) -> RpcResult<proto::AnalyzerInfo> {
        Ok(Response::new(self.pack().await?.info().map_err(refusal)?))
    }

    async fn configure_stack(
        &self,
        request: Request<proto::AnalyzerStackConfigureRequest>,
    ) -> RpcResult<proto::AnalyzerStackConfigureResponse> {
        let request = request.into_inner();
        let mut state = self.state.lock().await;
        state.stack = stack_settings!(request);
        state.tags = request.tags;
        state.pack = None;
        Ok(Response::new(proto::AnalyzerStackConfigureResponse {}))
    }

    async fn configure(&self, request: Request<proto::ConfigureAnalyzerRequest>) -> RpcResult<()> {
        let mut configuration = BTreeMap::new();
        for (name, config) in request.into_inner().policy_config {
            let level = EnforcementLevel::try_from(config.enforcement_level)
                .map_err(|_| refusal(format!("the level of `{name}` is one that this Wardian does not know")))?;
            let settings = config.properties.unwrap_or_default().decode(&mut UrnTable::default());
            let settings =
                settings.map_err(|error| refusal(format!("cannot read the settings of `{name}`: {error}")))?;
            configuration.insert(name, (level, settings));
        }
        self.state.lock().await.configuration = configuration;
        Ok(Response::new(()))
    }

    async fn remediate(&self, request: Request<proto::AnalyzeRequest>) -> RpcResult<proto::RemediateResponse> {
        let findings = self.check(Stage::Remediate, vec![resource_of_request(request.into_inner())]).await?;
        let remediations = match findings {
            Some(findings) => findings.remediations(&*self.runner.plugin).map_err(refusal)?,
            None => Vec::new(),
        };
        Ok(Response::new(proto::RemediateResponse { remediations }))
    }

    async fn analyze(&self, request: Request<proto::AnalyzeRequest>) -> RpcResult<proto::AnalyzeResponse> {
        self.validate(Stage::Validate, vec![resource_of_request(request.into_inner())]).await
    }

    async fn analyze_stack(&self, request: Request<proto::AnalyzeStackRequest>) -> RpcResult<proto::AnalyzeResponse> {
        self.validate(Stage::ValidateStack, request.into_inner().resources).await
    }

    async fn cancel(&self, _: Request<()>) -> RpcResult<()> {
        self.runner.interrupt();
        Ok(Response::new(()))
    }
}
