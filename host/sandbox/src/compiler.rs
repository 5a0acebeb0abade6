//! Turns files into compiled components, and compiles the same bytes only once.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use wardian_grants::Limits;
use wasmtime::component::Linker;
use wasmtime::{Config, Engine, WasmBacktraceDetails};

use crate::bindings::RuntimePre;
use crate::cache::Cache;
use crate::limits::{HOST_STACK_BYTES, MAX_FRAMES, WASM_STACK_BYTES};
use crate::name_index::{self, IndexEntry, NameIndex};
use crate::state::HostState;
use crate::ticker::Ticker;
use crate::{Defect, LoadError, binary, compilation, contract, expansion, precompiled};

/// How many components stay in memory when no run uses them. An evicted one loads from the disk in milliseconds.
const MAX_RESIDENT: usize = 32;

/// wasmtime could not start on this machine.
#[derive(Debug, thiserror::Error)]
#[error("cannot set up the WebAssembly runtime: {0}")]
pub struct SetupError(String);

/// Compiles components. Make one for the process; its clones share their code.
#[derive(Clone)]
pub struct Compiler(Arc<Shared>);

struct Shared {
    linker: Linker<HostState>,
    ticker: Arc<Ticker>,
    cache: Option<(Cache, NameIndex)>,
    /// The most recently used comes first.
    resident: Mutex<VecDeque<(blake3::Hash, ResidentEntry)>>,
}

/// Stays locked while its component compiles, so that a second load of the same bytes waits for the first.
type ResidentEntry = Arc<Mutex<Option<CompiledComponent>>>;

/// A compiled and linked component, which holds no state of any run.
#[derive(Clone)]
pub struct CompiledComponent {
    pub(crate) linked: RuntimePre<HostState>,
    pub(crate) digest: blake3::Hash,
    pub(crate) is_interpreter: bool,
    pub(crate) ticker: Arc<Ticker>,
}

pub(crate) fn engine_config() -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(WASM_STACK_BYTES)
        .async_stack_size(WASM_STACK_BYTES + HOST_STACK_BYTES)
        .wasm_backtrace_details(WasmBacktraceDetails::Enable)
        .wasm_backtrace_max_frames(NonZeroUsize::new(MAX_FRAMES));
    config
}

impl Compiler {
    /// With a `cache_dir`, compiled code is kept in its folder `compiled`, which is made when it is first needed.
    pub fn new(cache_dir: Option<PathBuf>) -> Result<Self, SetupError> {
        let failed = |error: wasmtime::Error| SetupError(format!("{error:#}"));
        let engine = Engine::new(&engine_config()).map_err(failed)?;
        let linker = HostState::linker(&engine).map_err(failed)?;
        let cache = cache_dir.map(|directory| {
            let cache = Cache::new(directory.join("compiled"), &engine);
            let index = NameIndex(directory.join("shortcuts"));
            (cache, index)
        });
        let ticker = Ticker::start(engine).map_err(|error| SetupError(error.to_string()))?;
        Ok(Self(Arc::new(Shared { linker, cache, ticker: Arc::new(ticker), resident: Mutex::default() })))
    }

    /// Reads, compiles and links a component. This blocks, for seconds if the component is large and new.
    pub fn load(&self, path: &Path) -> Result<CompiledComponent, LoadError> {
        self.load_within(path, &Limits::default())
    }

    /// Like [`Compiler::load`], with these limits on the component's size and on the time that compiling it may take.
    pub fn load_within(&self, path: &Path, limits: &Limits) -> Result<CompiledComponent, LoadError> {
        let metadata = path.metadata().ok().filter(|metadata| metadata.len() <= limits.component_size);
        let name = metadata.as_ref().and_then(name_index::name_of);
        if let Some(component) = name.as_deref().and_then(|name| self.load_cached(name)) {
            return Ok(component);
        }
        let loaded = binary::read(path, limits).and_then(|bytes| self.load_and_index(bytes, name.as_deref(), limits));
        loaded.map_err(|defect| LoadError { path: path.to_owned(), defect })
    }

    /// Like [`Compiler::load_within`], for a component that is in memory. No other bytes may ever be given this name.
    pub fn load_bytes(&self, name: &str, bytes: Vec<u8>, limits: &Limits) -> Result<CompiledComponent, Defect> {
        self.load_and_index(binary::check(bytes, limits)?, Some(name), limits)
    }

    /// The component that some process has loaded under this name, if its code is still cached.
    pub fn load_cached(&self, name: &str) -> Option<CompiledComponent> {
        let (cache, index) = self.0.cache.as_ref()?;
        let IndexEntry { digest, file_id } = index.get(name)?;
        let link = || {
            let component = cache.get(&digest, Some(&file_id)).ok_or(())?;
            contract::link(&self.0.linker, &component).map_err(drop)
        };
        self.get_or_link(digest, link).ok()
    }

    fn load_and_index(&self, bytes: Vec<u8>, name: Option<&str>, limits: &Limits) -> Result<CompiledComponent, Defect> {
        let digest = blake3::hash(&bytes);
        let component = self.get_or_link(digest, || self.link(bytes, &digest, limits))?;
        if let Some((cache, index)) = &self.0.cache
            && let Some(name) = name
            && let Some(file_id) = cache.validate(&digest)
        {
            let _ = index.put(name, IndexEntry { digest, file_id });
        }
        Ok(component)
    }

    /// The resident component with this digest. If there is none, the result of `link` becomes resident.
    fn get_or_link<E>(
        &self,
        digest: blake3::Hash,
        link: impl FnOnce() -> Result<RuntimePre<HostState>, E>,
    ) -> Result<CompiledComponent, E> {
        let entry = self.resident_entry(digest);
        let mut entry = entry.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(component) = &*entry {
            return Ok(component.clone());
        }
        let linked = link()?;
        let is_interpreter = contract::is_interpreter(linked.instance_pre().component());
        let component = CompiledComponent { linked, digest, is_interpreter, ticker: Arc::clone(&self.0.ticker) };
        Ok(entry.insert(component).clone())
    }

    /// Finds or adds the entry for this digest, and makes it the most recently used.
    fn resident_entry(&self, digest: blake3::Hash) -> ResidentEntry {
        let mut resident = self.0.resident.lock().unwrap_or_else(PoisonError::into_inner);
        let position = resident.iter().position(|(known, _)| *known == digest);
        let found = position.and_then(|position| resident.remove(position));
        let entry = found.map(|(_, entry)| entry).unwrap_or_default();
        resident.push_front((digest, Arc::clone(&entry)));
        resident.truncate(MAX_RESIDENT);
        entry
    }

    fn link(&self, bytes: Vec<u8>, digest: &blake3::Hash, limits: &Limits) -> Result<RuntimePre<HostState>, Defect> {
        let Shared { linker, cache, .. } = &*self.0;
        if let Some(component) = cache.as_ref().and_then(|(cache, _)| cache.get(digest, None)) {
            return contract::link(linker, &component);
        }
        let component = match precompiled::find(linker.engine(), digest) {
            Some(component) => component,
            None => {
                expansion::check(&bytes)?;
                compilation::compile(linker.engine(), bytes, limits)?
            }
        };
        let linked = contract::link(linker, &component)?;
        if let Some((cache, _)) = cache {
            cache.put(digest, &component);
        }
        Ok(linked)
    }
}
