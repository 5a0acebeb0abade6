//! Runs `examples/scale` or its twin in Go against the engine that answers at once.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use serde::Serialize;
use wardian_engine_grpc::grpc;
use wardian_proto::{Dependencies, ProgramInfo, RunRequest, Struct, UrnTable};
use wardian_value::Value;

use crate::engine::{ORGANIZATION, PROJECT, STACK, Seen};
use crate::lab::Lab;
use crate::meter::{self, Metered};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Contender {
    Wardian,
    /// The same program under Node.js or CPython, or a Rust program's twin in Go.
    Native,
}

/// The configuration of `examples/scale`.
#[derive(Debug, Clone, Copy)]
pub struct Load {
    pub shape: &'static str,
    pub count: usize,
}

/// One run, from the start of its process.
pub struct Sample {
    pub first_registration: Duration,
    pub wall: Duration,
    pub cpu: Duration,
    pub memory: meter::Memory,
}

impl Load {
    pub fn flat(count: usize) -> Self {
        Self { shape: "flat", count }
    }

    pub fn config(self) -> BTreeMap<String, String> {
        [(format!("{PROJECT}:shape"), self.shape.into()), (format!("{PROJECT}:count"), self.count.to_string())].into()
    }

    /// What the stack's output `last` must be.
    fn last(self) -> serde_json::Value {
        let index = if self.shape == "chain" { 0 } else { self.count - 1 };
        serde_json::json!({"last": {"index": index, "name": format!("item-{index}"), "tags": {"a": "1", "b": "2"}}})
    }
}

impl Contender {
    pub const BOTH: [Self; 2] = [Self::Wardian, Self::Native];

    /// Runs the program, and checks that it did all of its work.
    pub fn deploy(self, lab: &Lab, load: Load) -> Result<Sample> {
        let process = match self {
            Self::Wardian => run_plugin(lab, load)?,
            Self::Native => start_twin(lab, load)?,
        };
        let began = process.began;
        let cost = process.finish()?;
        let seen = std::mem::take(&mut *lab.engine.seen());
        let registered = seen.registrations.len();
        ensure!(registered == load.count, "{self:?} registered {registered} resources of {load:?}: {:?}", seen.errors);
        let outputs = seen.outputs.unwrap_or_default().decode(&mut UrnTable::default())?.view().to_json();
        ensure!(outputs == Ok(load.last()), "{self:?} exported {outputs:?} for {load:?}");
        Ok(Sample {
            first_registration: seen.registrations[0] - began,
            wall: cost.wall,
            cpu: cost.cpu,
            memory: seen.memory.with_context(|| format!("{self:?} never signalled that it was done"))?,
        })
    }
}

/// The twin has no language host, so it is started as one would start it.
fn start_twin(lab: &Lab, load: Load) -> Result<Metered> {
    let mut command = lab.command(lab.tool("pulumi-go-scale"), &lab.scratch(""))?;
    command.env("PULUMI_CONFIG", serde_json::to_string(&load.config())?).envs([
        ("PULUMI_MONITOR", lab.engine_address.as_str()),
        ("PULUMI_ENGINE", &lab.engine_address),
        ("PULUMI_ORGANIZATION", ORGANIZATION),
        ("PULUMI_PROJECT", PROJECT),
        ("PULUMI_STACK", STACK),
        ("PULUMI_DRY_RUN", "false"),
    ]);
    let process = Metered::start(&mut command)?;
    *lab.engine.seen() = Seen { subject: Some(process.id), ..Seen::default() };
    Ok(process)
}

pub fn run_plugin(lab: &Lab, load: Load) -> Result<Metered> {
    let options = Value::map([("binary", lab.scale.display().to_string().into())]);
    run_plugin_in(lab, &lab.checkout.join("examples/scale"), options, load.config())
}

/// Does as the CLI does: starts the plugin, calls `Run`, closes the connection and interrupts the process.
pub fn run_plugin_in(lab: &Lab, folder: &Path, options: Value, config: BTreeMap<String, String>) -> Result<Metered> {
    let folder = folder.display().to_string();
    let options = Some(Struct::encode(options.view(), &UrnTable::default(), Dependencies::Drop)?);
    let request = RunRequest {
        organization: ORGANIZATION.into(),
        project: PROJECT.into(),
        stack: STACK.into(),
        config,
        monitor_address: lab.engine_address.clone(),
        info: Some(ProgramInfo {
            root_directory: folder.clone(),
            program_directory: folder,
            entry_point: ".".into(),
            options,
        }),
        ..Default::default()
    };

    *lab.engine.seen() = Seen::default();
    let mut command = lab.command(lab.scratch("bin/pulumi-language-wasm"), &lab.scratch(""))?;
    let mut process = Metered::start(command.arg(&lab.engine_address))?;
    let mut port = String::new();
    process.stdout.read_line(&mut port)?;
    let response = lab.runtime.block_on(async {
        let mut plugin = grpc::connect_language_runtime(grpc::channel(&format!("127.0.0.1:{}", port.trim()))?);
        anyhow::Ok(plugin.run(request).await?.into_inner())
    })?;
    ensure!(response.error.is_empty(), "the plugin failed: {}", response.error);
    lab.engine.seen().memory = Some(meter::memory(process.id)?);
    kill_process(Pid::from_raw(process.id.try_into()?).context("the plugin has no ID")?, Signal::INT)?;
    Ok(process)
}
