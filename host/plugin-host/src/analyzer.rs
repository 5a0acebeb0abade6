//! The `Analyzer` service, for a policy pack.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::Mutex;
use tonic::{Request, Response, Status};
use wardian_engine_grpc::grpc::analyzer_server;
use wardian_proto::{self as proto, AnalyzerResource, EnforcementLevel, UrnTable};
use wardian_run::{Masker, Settings, stack_settings};
use wardian_value::Value;

use crate::Answer;
use crate::findings::Findings;
use crate::guest::Guest;
use crate::pack::{Pack, Stage};
use crate::refusal;
use crate::subject::{before_its_step, subject};

pub(crate) struct Analyzer {
    guest: Guest,
    told: Mutex<Told>,
}

/// What the engine and the pack have said so far.
#[derive(Default)]
struct Told {
    stack: Settings,
    tags: BTreeMap<String, String>,
    /// The level and the settings of each policy that is configured.
    configuration: BTreeMap<String, (EnforcementLevel, Value)>,
    /// Asked for when it is first needed, since the list of policies may depend on the stack.
    pack: Option<Arc<Pack>>,
}

impl Analyzer {
    pub fn new(guest: Guest) -> Self {
        Self { guest, told: Mutex::default() }
    }

    async fn pack(&self) -> Result<Arc<Pack>, Status> {
        let mut told = self.told.lock().await;
        if let Some(pack) = &told.pack {
            return Ok(Arc::clone(pack));
        }
        let question = Value::map([("kind", "describe-policies".into())]);
        let answer = self.guest.ask("describing the policy pack", question, told.stack.clone()).await?;
        Ok(Arc::clone(told.pack.insert(Arc::new(Pack::read(&answer).map_err(refusal)?))))
    }

    /// Runs the policies that belong to a stage. If there are none, no instance is made.
    async fn check(&self, stage: Stage, resources: Vec<AnalyzerResource>) -> Result<Option<Findings>, Status> {
        let pack = self.pack().await?;
        let told = self.told.lock().await;
        let (mut asked, mut policies) = (Vec::new(), Vec::new());
        for (index, policy) in pack.policies.iter().enumerate() {
            let configured = told.configuration.get(&policy.name).cloned();
            let (level, settings) = configured.unwrap_or_else(|| (policy.level(), Value::empty_map()));
            if policy.runs(stage, level) {
                asked.push((index, level));
                policies.push((policy.name.as_str(), settings));
            }
        }
        if asked.is_empty() {
            return Ok(None);
        }
        let (stack, tags) =
            (told.stack.clone(), Value::map(told.tags.iter().map(|(key, it)| (key, it.as_str().into()))));
        drop(told);

        let resources = Value::list(resources.into_iter().map(subject).collect::<Result<Vec<_>, _>>()?);
        let mut secrets = Masker::of_config(&stack);
        secrets.add_secrets_in(resources.view());
        let question = Value::map([
            ("kind", stage.kind().into()),
            ("policies", Value::map(policies)),
            ("tags", tags),
            ("resources", resources.clone()),
        ]);
        let answer = self.guest.ask(&format!("policy pack `{}`", pack.name), question, stack).await?;
        Ok(Some(Findings { pack, asked, resources, answer, secrets }))
    }

    async fn validate(&self, stage: Stage, resources: Vec<AnalyzerResource>) -> Answer<proto::AnalyzeResponse> {
        let diagnostics = self.check(stage, resources).await?.map_or(Ok(Vec::new()), |it| it.diagnostics());
        Ok(Response::new(proto::AnalyzeResponse { diagnostics: diagnostics.map_err(refusal)? }))
    }
}

#[tonic::async_trait]
impl analyzer_server::Analyzer for Analyzer {
    async fn get_plugin_info(&self, _: Request<()>) -> Answer<proto::PluginInfo> {
        Ok(Response::new(proto::PluginInfo { version: self.pack().await?.version.clone() }))
    }

    async fn get_analyzer_info(&self, _: Request<()>) -> Answer<proto::AnalyzerInfo> {
        Ok(Response::new(self.pack().await?.info().map_err(refusal)?))
    }

    async fn configure_stack(
        &self,
        request: Request<proto::AnalyzerStackConfigureRequest>,
    ) -> Answer<proto::AnalyzerStackConfigureResponse> {
        let request = request.into_inner();
        let mut told = self.told.lock().await;
        told.stack = stack_settings!(request);
        (told.tags, told.pack) = (request.tags, None);
        Ok(Response::new(proto::AnalyzerStackConfigureResponse {}))
    }

    async fn configure(&self, request: Request<proto::ConfigureAnalyzerRequest>) -> Answer<()> {
        let mut configuration = BTreeMap::new();
        for (name, config) in request.into_inner().policy_config {
            let level = EnforcementLevel::try_from(config.enforcement_level)
                .map_err(|_| refusal(format!("the level of `{name}` is one that this Wardian does not know")))?;
            let settings = config.properties.unwrap_or_default().decode(&mut UrnTable::default());
            let settings =
                settings.map_err(|error| refusal(format!("cannot read the settings of `{name}`: {error}")))?;
            configuration.insert(name, (level, settings));
        }
        self.told.lock().await.configuration = configuration;
        Ok(Response::new(()))
    }

    async fn remediate(&self, request: Request<proto::AnalyzeRequest>) -> Answer<proto::RemediateResponse> {
        let findings = self.check(Stage::Remediate, vec![before_its_step(request.into_inner())]).await?;
        let remediations =
            findings.map_or(Ok(Vec::new()), |it| it.remediations(&*self.guest.plugin)).map_err(refusal)?;
        Ok(Response::new(proto::RemediateResponse { remediations }))
    }

    async fn analyze(&self, request: Request<proto::AnalyzeRequest>) -> Answer<proto::AnalyzeResponse> {
        self.validate(Stage::Validate, vec![before_its_step(request.into_inner())]).await
    }

    async fn analyze_stack(&self, request: Request<proto::AnalyzeStackRequest>) -> Answer<proto::AnalyzeResponse> {
        self.validate(Stage::ValidateStack, request.into_inner().resources).await
    }

    async fn cancel(&self, _: Request<()>) -> Answer<()> {
        self.guest.interrupt();
        Ok(Response::new(()))
    }
}
