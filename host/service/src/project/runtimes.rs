//! The runtimes of the interpreted languages. They are the operator's, and each is loaded when it is first needed.

use tokio::sync::OnceCell;
use wardian_project::{Interpreter, Language, LanguageRuntime};
use wardian_sandbox::{CompiledComponent, Compiler};

use crate::error::{Result, ServiceError, run_blocking};

pub(crate) struct Runtimes(Vec<Runtime>);

struct Runtime {
    language: &'static str,
    interpreter: &'static dyn Interpreter,
    loaded: OnceCell<(LanguageRuntime, CompiledComponent)>,
}

impl Runtimes {
    pub fn new(languages: &[&'static dyn Language]) -> Self {
        let runtime = |language: &&'static dyn Language| {
            Some(Runtime {
                language: language.name().key(),
                interpreter: language.interpreter()?,
                loaded: OnceCell::new(),
            })
        };
        Self(languages.iter().filter_map(runtime).collect())
    }

    pub fn require(&self, language: &str) -> Result<()> {
        self.find(language).map(drop)
    }

    pub async fn load(&self, language: &str, compiler: &Compiler) -> Result<(LanguageRuntime, CompiledComponent)> {
        let Runtime { language, interpreter, loaded } = self.find(language)?;
        let unavailable = |error: String| {
            tracing::error!(error, language, "a runtime cannot be loaded");
            ServiceError::NoRuntime(language)
        };
        let load = async || {
            let mut log = |event| tracing::info!(?event, language, "a runtime is being built");
            let runtime = interpreter.runtime(&mut log).await.map_err(|error| unavailable(error.to_string()))?;
            let compiler = compiler.clone();
            let path = runtime.component.clone();
            let component = run_blocking(move || Ok(compiler.load(&path))).await?;
            Ok((runtime, component.map_err(|error| unavailable(error.to_string()))?))
        };
        loaded.get_or_try_init(load).await.cloned()
    }

    fn find(&self, language: &str) -> Result<&Runtime> {
        let found = self.0.iter().find(|runtime| runtime.language == language);
        found.ok_or_else(|| ServiceError::not_found("runtime for the language", language))
    }
}
