//! Compiles one component within the limit on compile time.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use cranelift_codegen::timing::{Pass, Profiler, set_thread_profiler};
use wardian_grants::{Limit, Limits};
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::Defect;

/// Each compilation has threads of its own, so that a slow compilation does not hold up the others.
pub(crate) fn compile(engine: &Engine, bytes: Vec<u8>, limits: &Limits) -> Result<Component, Defect> {
    let cancel_flag = CancelFlag::default();
    let profiler = cancel_flag.clone();
    let pool = rayon::ThreadPoolBuilder::new()
        .thread_name(|_| "wardian-compiler".to_owned())
        .start_handler(move |_| drop(set_thread_profiler(Box::new(profiler.clone()))))
        .build()
        .map_err(|error| Defect::Compiler(error.to_string()))?;
    let engine = engine.clone();
    let (sender, receiver) = mpsc::channel();
    pool.spawn(move || {
        let compiled = catch_unwind(AssertUnwindSafe(|| Component::from_binary(&engine, &bytes)));
        // The receiver is gone if the time is up.
        let _ = sender.send(compiled);
    });
    match receiver.recv_timeout(limits.compile_time) {
        Ok(Ok(component)) => component.map_err(|error| Defect::Invalid(error.root_cause().to_string())),
        Ok(Err(_)) => Err(Defect::Invalid("the compiler gave up on it".to_owned())),
        Err(_) => {
            cancel_flag.0.store(true, Ordering::Relaxed);
            Err(Defect::Limit(limits.exceeded(Limit::CompileTime)))
        }
    }
}

/// Stops a compilation. Cranelift cannot be cancelled, but it tells a profiler of each pass over each function.
#[derive(Clone, Default)]
struct CancelFlag(Arc<AtomicBool>);

impl Profiler for CancelFlag {
    fn start_pass(&self, _: Pass) -> Box<dyn Any> {
        if self.0.load(Ordering::Relaxed) {
            // Unlike a panic, this prints nothing.
            resume_unwind(Box::new(()));
        }
        Box::new(())
    }
}
