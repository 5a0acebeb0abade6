//! Loads an operation's components, and checks out its project.

use std::collections::BTreeMap;
use std::sync::Arc;

use wardian_grants::{Absent, DefaultVariables};
use wardian_project_archive::{Digest, Manifest, ProgramKind};
use wardian_report::Vocabulary;
use wardian_run_wasm::{Interpreter, Sources};
use wardian_sandbox::CompiledComponent;
use wardian_service_operation::CheckedOutProject;
use wardian_service_store::{Component, Operation, OperationKind, Records, Tenant};

use crate::app_state::AppState;
use crate::compile::compile;
use crate::error::{Result, ServiceError, run_blocking};
use crate::project::{self, Checkout};
use crate::request::OperationRequest;
use crate::role::ComponentRole;
use crate::settings::Settings;

#[derive(Default)]
pub(super) struct Loaded {
    pub program: Option<CompiledComponent>,
    pub project: Option<CheckedOutProject>,
    pub checkout: Option<Checkout>,
    pub providers: BTreeMap<String, CompiledComponent>,
    pub policy_packs: Vec<CompiledComponent>,
}

pub(super) struct Loader<'a> {
    pub app: &'a AppState,
    pub record: &'a Operation,
    pub tenant: &'a Tenant,
    pub settings: &'a Settings,
}

impl Loader<'_> {
    /// `components` has digests by role. A project that runs adds its defaults to the request's configuration.
    pub async fn load(&self, components: &BTreeMap<String, String>, request: &mut OperationRequest) -> Result<Loaded> {
        let mut loaded = Loaded::default();
        for (role, digest) in components {
            let (component, manifest) = self.find(digest).await?;
            match (ComponentRole::parse(role), manifest) {
                (Some(ComponentRole::Program), Some(manifest)) => {
                    project::apply_declarations(&manifest.name, &manifest.config, &mut request.configuration)?;
                    let (mut project, checkout) = self.check_out(digest, &manifest).await?;
                    loaded.program = Some(self.program_of(&manifest, &mut project, request).await?);
                    loaded.project = Some(project);
                    loaded.checkout = Some(checkout);
                }
                (Some(ComponentRole::Files), Some(manifest)) => {
                    let (project, checkout) = self.check_out(digest, &manifest).await?;
                    loaded.project = Some(project);
                    loaded.checkout = Some(checkout);
                }
                (Some(ComponentRole::Program), None) => loaded.program = Some(self.component(component).await?),
                (Some(ComponentRole::Provider(name)), _) => {
                    loaded.providers.insert(name.to_owned(), self.component(component).await?);
                }
                (Some(ComponentRole::PolicyPack(_)), _) => loaded.policy_packs.push(self.component(component).await?),
                (Some(ComponentRole::Files) | None, _) => {}
            }
        }
        if self.record.action == OperationKind::Up {
            for path in self.settings.policy_packs.clone() {
                let compiler = self.app.compiler.clone();
                let pack = run_blocking(move || compiler.load(&path).map_err(ServiceError::internal)).await?;
                loaded.policy_packs.push(pack);
            }
        }
        Ok(loaded)
    }

    /// A component, with its manifest if it is a project.
    async fn find(&self, digest: &str) -> Result<(Component, Option<Arc<Manifest>>)> {
        let tenant = self.tenant.name.clone();
        let digest = digest.to_owned();
        let find = move |records: &mut Records| {
            let component = records.component(&tenant, &digest)?;
            let component = component.ok_or_else(|| ServiceError::internal("a held component is gone"))?;
            let manifest = if component.is_project { Some(project::manifest_of(records, &component)?) } else { None };
            Ok((component, manifest.map(Arc::new)))
        };
        self.app.store.read(find).await
    }

    async fn component(&self, Component { tenant, digest, size, .. }: Component) -> Result<CompiledComponent> {
        if let Some(cached) = self.cached(&digest, size).await? {
            return Ok(cached);
        }
        let name = digest.clone();
        let bytes = self.app.store.read(move |records| records.component_bytes(&tenant, &name)).await?;
        compile(self.app, bytes, &digest, self.settings).await
    }

    /// The component that is one of a project's contents.
    async fn built_program(&self, content: &Digest) -> Result<CompiledComponent> {
        let name = format!("sha256:{content}");
        let tenant = self.tenant.name.clone();
        let digests = project::texts([content]);
        let read = {
            let tenant = tenant.clone();
            let digests = digests.clone();
            self.app.store.read(move |records| records.content_lengths(&tenant, &digests))
        };
        if let Some(cached) = self.cached(&name, read.await?.into_values().sum()).await? {
            return Ok(cached);
        }
        let contents = self.app.store.read(move |records| records.contents(&tenant, &digests)).await?;
        let content = content.clone();
        let bytes = run_blocking(move || Ok(project::inflate(&contents, &content)?)).await?;
        compile(self.app, bytes, &name, self.settings).await
    }

    /// `None` also for a component that is over the tenant's limit, which compiling it then reports.
    async fn cached(&self, digest: &str, size: i64) -> Result<Option<CompiledComponent>> {
        if size as u64 > self.settings.limits().component_size {
            return Ok(None);
        }
        let compiler = self.app.compiler.clone();
        let name = digest.to_owned();
        run_blocking(move || Ok(compiler.load_cached(&name))).await
    }

    /// Checks out a project, with the settings of a built component. [`Loader::program_of`] adds those of a runtime.
    async fn check_out(&self, digest: &str, manifest: &Arc<Manifest>) -> Result<(CheckedOutProject, Checkout)> {
        let AppState { checkouts, store, .. } = self.app;
        let checkout = checkouts.check_out(store, self.tenant, &self.record.stack, digest, manifest).await?;
        let root = checkout.files.join(&manifest.root);
        let source_root = checkout.files.join(&manifest.source_root);
        let sources = match manifest.program {
            ProgramKind::Component { is_prebuilt: true, .. } => Sources::Project(root.clone()),
            _ => Sources::Workspace(source_root.clone()),
        };
        let in_checkout = |path| checkout.files.join(path);
        let absent = &manifest.absent;
        let project = CheckedOutProject {
            withheld: manifest.withheld.iter().map(in_checkout).collect(),
            absent: Absent { env: absent.env.clone(), files: absent.files.iter().map(in_checkout).collect() },
            files: checkout.files.clone(),
            entry: checkout.files.join(&manifest.entry),
            temporary: checkout.temporary.clone(),
            vocabulary: &Vocabulary::RUST,
            variables: DefaultVariables::default(),
            allow_incomplete: manifest.allow_incomplete,
            interpreter: None,
            plugins: manifest.plugins.clone(),
            settings: manifest.settings_in(&checkout.files),
            root,
            source_root,
            sources,
        };
        Ok((project, checkout))
    }

    /// The component that runs the project. For an interpreted language, the project gets all that its runtime needs.
    async fn program_of(
        &self,
        manifest: &Manifest,
        project: &mut CheckedOutProject,
        request: &OperationRequest,
    ) -> Result<CompiledComponent> {
        let (language, code) = match &manifest.program {
            ProgramKind::Component { content, .. } => return self.built_program(content).await,
            ProgramKind::Interpreted { language, code, .. } => (language, code),
        };
        let (runtime, component) = self.app.runtimes.load(language, &self.app.compiler).await?;
        let code = Vec::from_iter(code.iter().map(|path| project.files.join(path)));
        // A runtime does not verify cached bytecode, so none goes to a run that is trusted with more than its maker was.
        let trust = match self.record.kind {
            _ if request.withholds_secrets => "previews-without-secrets",
            kind if kind.is_read_only() => "previews",
            _ => "updates",
        };
        let quoted = code.iter().chain([&project.root]).cloned().collect();
        project.sources = Sources::Interpreted { root: project.source_root.clone(), code: quoted };
        project.vocabulary = runtime.vocabulary;
        project.variables = runtime.variables;
        project.interpreter = Some(Interpreter {
            runtime_directory: runtime.directory,
            code,
            cache_directory: Some(self.app.data.join("cache").join(trust)),
            scratch: project.temporary.join("scratch"),
        });
        Ok(component)
    }
}
