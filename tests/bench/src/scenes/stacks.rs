//! What one more live stack costs a host that is running already.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use futures::FutureExt;
use futures::future::BoxFuture;
use rustix::time::{ClockId, clock_gettime};
use tokio::sync::Notify;
use wardian_engine_grpc::{Callbacks, GrpcLink, Link};
use wardian_proto::{Reply, Request};
use wardian_run::Settings;
use wardian_run_wasm::{Control, Job};
use wardian_sandbox::{CompiledComponent, Compiler};

use crate::contender::{Contender, Load};
use crate::engine::{Engine, PROJECT, STACK};
use crate::lab::Lab;
use crate::meter;
use crate::results::Goal::Cap;
use crate::results::Unit::{Bytes, Seconds};
use crate::results::{Measure, Results};

/// Each may have a connection, and many systems give a process only 1,024 descriptors.
const STACKS: u32 = 500;
const RESOURCES: usize = 20;

pub fn measure(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const ALONE: [Measure; 2] = [
        Measure::of(Bytes, "One more live stack: memory").goal(Cap(256.0 * 1024.0)),
        Measure::of(Seconds, "One more live stack: CPU time").goal(Cap(0.001)),
    ];
    const CONNECTED: [Measure; 2] = [
        Measure::of(Bytes, "One more live stack, with its gRPC: memory").goal(Cap(256.0 * 1024.0)),
        Measure::of(Seconds, "One more live stack, with its gRPC: CPU time").goal(Cap(0.001)),
    ];
    for (measures, engine) in super::turns(&[(ALONE, None), (CONNECTED, Some(&lab.engine_address))], rounds) {
        let mut host = lab.command(env::current_exe()?, &lab.scratch(""))?;
        host.arg("host").arg(&lab.scale).arg(lab.scratch("cache")).args(engine);
        let figures: [f64; 2] = serde_json::from_str(&meter::run(&mut host)?.stdout)?;
        measures.iter().zip(figures).for_each(|(measure, figure)| results.add(*measure, Contender::Wardian, figure));
    }
    Ok(())
}

/// A process of its own, so that it has no freed memory to reuse, and no other work to be charged for.
#[derive(clap::Args)]
pub struct Host {
    component: PathBuf,
    cache: PathBuf,
    /// Without an address, the engine is a function in this process.
    engine: Option<String>,
}

impl Host {
    /// Prints the bytes and the seconds that each stack took.
    pub fn serve(self) -> Result<()> {
        let program = Compiler::new(Some(self.cache.clone()))?.load(&self.component)?;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            // Nothing calls back, so nothing needs to listen.
            let callbacks = Callbacks::new(String::new());
            self.add_stack(&program, &callbacks).await?;
            let (memory, began) = (meter::own_memory()?, cpu_time()?);
            for _ in 0..STACKS {
                self.add_stack(&program, &callbacks).await?;
            }
            let time = (cpu_time()? - began) / STACKS;
            println!("[{}, {}]", (meter::own_memory()? - memory) / f64::from(STACKS), time.as_secs_f64());
            Ok(())
        })
    }

    /// Runs the program until all of its resources are registered, and leaves it alive.
    async fn add_stack(&self, program: &CompiledComponent, callbacks: &Callbacks) -> Result<()> {
        let engine: Box<dyn Link> = match &self.engine {
            Some(address) => Box::new(GrpcLink::new(address, address)?),
            None => Box::<Engine>::default(),
        };
        let link = Arc::new(Holding { engine, complete: Notify::new() });
        let config = Load::flat(RESOURCES).config();
        let settings = Settings { project: PROJECT.into(), stack: STACK.into(), config, ..Settings::default() };
        let (job, program, callbacks) = (Job { settings, ..Job::default() }, program.clone(), callbacks.clone());
        let held = Arc::clone(&link);
        let run = async move {
            wardian_run_wasm::run(&program, held, &callbacks, job, Control::new(Default::default())).await
        };
        tokio::select! {
            () = link.complete.notified() => Ok(()),
            outcome = tokio::spawn(run) => bail!("a stack ended early: {}", outcome?.text),
        }
    }
}

/// An engine whose delete phase never ends.
struct Holding {
    engine: Box<dyn Link>,
    complete: Notify,
}

impl Link for Holding {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        if request != Request::Shutdown {
            return self.engine.call(request);
        }
        self.complete.notify_one();
        std::future::pending().boxed()
    }
}

fn cpu_time() -> Result<Duration> {
    Ok(clock_gettime(ClockId::ProcessCPUTime).try_into()?)
}
