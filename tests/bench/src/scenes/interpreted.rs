//! One run of the program on AWS that each interpreted language has.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wardian_value::Value;

use crate::contender::{Contender, Sample, run_plugin_in};
use crate::engine::{ORGANIZATION, PROJECT, STACK, Seen};
use crate::lab::Lab;
use crate::meter::Metered;
use crate::results::{Goal, Measure, Results, Unit};

/// What the program declares besides its extra queues.
pub const RESOURCES: usize = 10;

/// Runs the program, and checks that it did all of its work. The native one is started with `launcher`.
pub fn deploy(lab: &Lab, folder: &Path, contender: Contender, resources: usize, launcher: Command) -> Result<Sample> {
    let config = BTreeMap::from([(format!("{PROJECT}:resources"), resources.to_string())]);
    let process = match contender {
        Contender::Wardian => run_plugin_in(lab, folder, Value::empty_map(), config)?,
        Contender::Native => launch(lab, launcher, &config)?,
    };
    let began = process.began;
    let cost = process.finish()?;
    let seen = std::mem::take(&mut *lab.engine.seen());
    let registered = seen.registrations.len();
    ensure!(registered == resources, "{contender:?} registered {registered} of {resources}: {:?}", seen.errors);
    ensure!(seen.errors.is_empty() && seen.outputs.is_some(), "{contender:?} did not finish: {:?}", seen.errors);
    Ok(Sample {
        first_registration: seen.registrations[0] - began,
        wall: cost.wall,
        cpu: cost.cpu,
        memory: seen.memory.with_context(|| format!("{contender:?} never signalled that it was done"))?,
    })
}

/// 200 live stacks in one host, against as many native processes. Those would not fit on most machines, so they count as
/// 200 times the memory that one has to itself once it has declared its resources.
pub fn compare_live(lab: &Lab, folder: &Path, launcher: Command, lead: f64, results: &mut Results) -> Result<()> {
    const LIVE: u32 = 200;
    let measure = Measure::of(Unit::Bytes, "200 live stacks: memory").goal(Goal::Lead(lead));
    results.add(measure, Contender::Wardian, super::stacks::memory_of_live(lab, folder, LIVE)?);
    let native = deploy(lab, folder, Contender::Native, RESOURCES, launcher)?;
    results.add(measure, Contender::Native, native.memory.own * f64::from(LIVE));
    Ok(())
}

fn launch(lab: &Lab, mut launcher: Command, config: &BTreeMap<String, String>) -> Result<Metered> {
    let address = &lab.engine_address;
    launcher
        .args(["--monitor", address, "--engine", address])
        .args(["--organization", ORGANIZATION, "--project", PROJECT, "--stack", STACK, "."])
        .env("PULUMI_CONFIG", serde_json::to_string(config)?);
    let process = Metered::start(&mut launcher)?;
    *lab.engine.seen() = Seen { subject: Some(process.id), ..Seen::default() };
    Ok(process)
}
