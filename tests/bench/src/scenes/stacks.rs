//! What one more live stack costs a host that is running already.

use std::env;
use std::path::{Path, PathBuf};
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
        let figures: [f64; 3] = serde_json::from_str(&meter::run(&mut host)?.stdout)?;
        for (measure, figure) in measures.iter().zip(figures) {
            results.add(*measure, Contender::Wardian, figure);
        }
    }
    Ok(())
}

/// The whole memory of a host that has `count` live stacks of the project in a folder.
pub fn memory_of_live(lab: &Lab, folder: &Path, count: u32) -> Result<f64> {
    let mut host = lab.command(env::current_exe()?, folder)?;
    host.args(["host", "--stacks", &count.to_string()]).arg(folder).arg(lab.scratch("cache"));
    let [_, _, whole] = serde_json::from_str::<[f64; 3]>(&meter::run(&mut host)?.stdout)?;
    Ok(whole)
}

/// A process of its own, so that it has no freed memory to reuse, and no other work to be charged for.
#[derive(clap::Args)]
pub struct Host {
    /// A component, or a project's folder.
    program: PathBuf,
    cache: PathBuf,
    /// Without an address, the engine is a function in this process.
    engine: Option<String>,
    #[arg(long, default_value_t = STACKS)]
    stacks: u32,
}

impl Host {
    /// Prints the bytes and the seconds that each stack after the first took, and the bytes of the whole process.
    pub fn serve(self) -> Result<()> {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let mut built = None;
            if self.program.is_dir() {
                let project = wardian_languages::find_project(&self.program)?;
                let program = wardian_languages::language_of(&project)?.build(&project, &mut |_| {}).await?;
                built = Some((project, program));
            }
            let component = built.as_ref().map_or(&self.program, |(_, program)| &program.component);
            let component = Compiler::new(Some(self.cache.clone()))?.load(component)?;
            let job = || -> Result<Job> {
                let mut config = Load::flat(RESOURCES).config();
                config.insert(format!("{PROJECT}:resources"), super::interpreted::RESOURCES.to_string());
                let settings = Settings { project: PROJECT.into(), stack: STACK.into(), config, ..Settings::default() };
                Ok(match &built {
                    Some((project, program)) => Job::for_project(project, program, project.permissions()?, settings),
                    None => Job { settings, ..Job::default() },
                })
            };
            // Nothing calls back, so nothing needs to listen.
            let callbacks = Callbacks::new(String::new());
            self.add_stack(&component, job()?, &callbacks).await?;
            let memory = meter::own_memory()?;
            let began = cpu_time()?;
            let further = self.stacks - 1;
            for _ in 0..further {
                self.add_stack(&component, job()?, &callbacks).await?;
            }
            let time = (cpu_time()? - began) / further;
            let whole = meter::own_memory()?;
            println!("[{}, {}, {whole}]", (whole - memory) / f64::from(further), time.as_secs_f64());
            Ok(())
        })
    }

    /// Runs the program until all of its resources are registered, and leaves it alive.
    async fn add_stack(&self, program: &CompiledComponent, job: Job, callbacks: &Callbacks) -> Result<()> {
        let engine: Box<dyn Link> = match &self.engine {
            Some(address) => Box::new(GrpcLink::new(address, address)?),
            None => Box::<Engine>::default(),
        };
        let link = Arc::new(Holding { engine, complete: Notify::new() });
        let program = program.clone();
        let callbacks = callbacks.clone();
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
