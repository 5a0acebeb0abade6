//! Turns files into programs, once each.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use wardian_grants::Limits;
use wasmtime::component::Linker;
use wasmtime::{Config, Engine, WasmBacktraceDetails};

use crate::bindings::ProgramPre;
use crate::cache::Cache;
use crate::limits::{HOST_STACK_BYTES, MAX_FRAMES, WASM_STACK_BYTES};
use crate::shortcuts::{self, Shortcut, Shortcuts};
use crate::state::State;
use crate::ticker::Ticker;
use crate::{Defect, LoadError, binary, compilation, contract, unfolding};

/// How many programs stay in memory when no run uses them. Another comes back from the disk in milliseconds.
const MAX_RESIDENT: usize = 32;

/// wasmtime could not start on this machine.
#[derive(Debug, thiserror::Error)]
#[error("cannot set up the WebAssembly runtime: {0}")]
pub struct SetupError(String);

/// Compiles components. Make one for the process; its clones share their code.
#[derive(Clone)]
pub struct Compiler(Arc<Shared>);

struct Shared {
    linker: Linker<State>,
    ticker: Arc<Ticker>,
    cache: Option<(Cache, Shortcuts)>,
    /// The most recently used comes first.
    resident: Mutex<VecDeque<(blake3::Hash, Slot)>>,
}

/// Stays locked while its program compiles, so that a second load of the same bytes waits for the first.
type Slot = Arc<Mutex<Option<CompiledComponent>>>;

/// A compiled and linked component, which holds no state of any run.
#[derive(Clone)]
pub struct CompiledComponent {
    pub(crate) linked: ProgramPre<State>,
    pub(crate) ticker: Arc<Ticker>,
}

impl Compiler {
    /// With a `cache_dir`, compiled code is kept in its folder `compiled`, which is made when it is first needed.
    pub fn new(cache_dir: Option<PathBuf>) -> Result<Self, SetupError> {
        let failed = |error: wasmtime::Error| SetupError(format!("{error:#}"));
        let mut config = Config::new();
        config
            .epoch_interruption(true)
            .max_wasm_stack(WASM_STACK_BYTES)
            .async_stack_size(WASM_STACK_BYTES + HOST_STACK_BYTES)
            .wasm_backtrace_details(WasmBacktraceDetails::Enable)
            .wasm_backtrace_max_frames(NonZeroUsize::new(MAX_FRAMES));
        let engine = Engine::new(&config).map_err(failed)?;
        Ok(Self(Arc::new(Shared {
            linker: State::linker(&engine).map_err(failed)?,
            cache: cache_dir.map(|it| (Cache::new(it.join("compiled"), &engine), Shortcuts(it.join("shortcuts")))),
            ticker: Arc::new(Ticker::start(engine).map_err(|error| SetupError(error.to_string()))?),
            resident: Mutex::default(),
        })))
    }

    /// Reads, compiles and links a component. This blocks, for seconds if the component is large and new.
    pub fn load(&self, path: &Path) -> Result<CompiledComponent, LoadError> {
        self.load_within(path, &Limits::default())
    }

    /// The same, with these limits on the component's size and on the time that compiling it may take.
    pub fn load_within(&self, path: &Path, limits: &Limits) -> Result<CompiledComponent, LoadError> {
        let file = path.metadata().ok().filter(|file| file.len() <= limits.component_size);
        let name = file.as_ref().and_then(shortcuts::name_of);
        if let Some(program) = name.as_deref().and_then(|name| self.recall(name)) {
            return Ok(program);
        }
        let program = binary::read(path, limits).and_then(|bytes| self.program(bytes, name.as_deref(), limits));
        program.map_err(|defect| LoadError { path: path.to_owned(), defect })
    }

    /// The same for a component that is in memory. No other bytes may ever be given this name.
    pub fn load_bytes(&self, name: &str, bytes: Vec<u8>, limits: &Limits) -> Result<CompiledComponent, Defect> {
        self.program(binary::check(bytes, limits)?, Some(name), limits)
    }

    /// The program that some process has loaded under this name, if its code is still at hand.
    pub fn recall(&self, name: &str) -> Option<CompiledComponent> {
        let (cache, shortcuts) = self.0.cache.as_ref()?;
        let Shortcut { digest, stamp } = shortcuts.get(name)?;
        let link = || contract::link(&self.0.linker, &cache.get(&digest, Some(&stamp)).ok_or(())?).map_err(drop);
        self.resident_or(digest, link).ok()
    }

    fn program(&self, bytes: Vec<u8>, name: Option<&str>, limits: &Limits) -> Result<CompiledComponent, Defect> {
        let digest = blake3::hash(&bytes);
        let program = self.resident_or(digest, || self.link(bytes, &digest, limits))?;
        if let Some(((cache, shortcuts), name)) = self.0.cache.as_ref().zip(name)
            && let Some(stamp) = cache.vouch(&digest)
        {
            let _ = shortcuts.put(name, Shortcut { digest, stamp });
        }
        Ok(program)
    }

    fn resident_or<E>(
        &self,
        digest: blake3::Hash,
        link: impl FnOnce() -> Result<ProgramPre<State>, E>,
    ) -> Result<CompiledComponent, E> {
        let slot = self.slot(digest);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        match &*slot {
            Some(program) => Ok(program.clone()),
            None => Ok(slot.insert(CompiledComponent { linked: link()?, ticker: Arc::clone(&self.0.ticker) }).clone()),
        }
    }

    fn slot(&self, digest: blake3::Hash) -> Slot {
        let mut resident = self.0.resident.lock().unwrap_or_else(PoisonError::into_inner);
        let found = resident.iter().position(|(known, _)| *known == digest).and_then(|at| resident.remove(at));
        let slot = found.map(|(_, slot)| slot).unwrap_or_default();
        resident.push_front((digest, Arc::clone(&slot)));
        resident.truncate(MAX_RESIDENT);
        slot
    }

    fn link(&self, bytes: Vec<u8>, digest: &blake3::Hash, limits: &Limits) -> Result<ProgramPre<State>, Defect> {
        let Shared { linker, cache, .. } = &*self.0;
        if let Some(component) = cache.as_ref().and_then(|(cache, _)| cache.get(digest, None)) {
            return contract::link(linker, &component);
        }
        unfolding::check(&bytes)?;
        let component = compilation::compile(linker.engine(), bytes, limits)?;
        let linked = contract::link(linker, &component)?;
        if let Some((cache, _)) = cache {
            cache.put(digest, &component);
        }
        Ok(linked)
    }
}
