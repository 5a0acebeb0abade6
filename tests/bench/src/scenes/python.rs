//! A Python program that uses `pulumi-aws`, in the sandbox and under CPython, against the engine that answers at once.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::interpreted::{self, RESOURCES};
use super::turns;
use crate::contender::Contender::{self, Native, Wardian};
use crate::contender::Sample;
use crate::engine::PROJECT;
use crate::lab::Lab;
use crate::results::Goal::Lead;
use crate::results::Unit::{Bytes, Seconds};
use crate::results::{Measure, Results};

/// The rounds of these take seconds.
const MAX_SLOW_ROUNDS: usize = 3;

pub fn measure(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const CPU: Measure = Measure::of(Seconds, "Unchanged: CPU time").goal(Lead(2.0));
    const MEMORY: Measure = Measure::of(Bytes, "Unchanged: peak memory").goal(Lead(1.0));
    const ONE: Measure = Measure::of(Seconds, "One resource: CPU time").goal(Lead(4.0));
    const LARGE_CPU: Measure = Measure::of(Seconds, "1,000 resources: CPU time");
    const COLD: Measure = Measure::of(Seconds, "With no bytecode cached: CPU time").goal(Lead(0.67));

    let project = tempfile::tempdir_in(lab.scratch(""))?;
    let folder = project.path();
    fs::copy(lab.twin("python/service.py"), folder.join("__main__.py"))?;
    fs::write(folder.join("Pulumi.yaml"), format!("name: {PROJECT}\nruntime: wasm\n"))?;
    std::os::unix::fs::symlink(lab.cache.join("python-packages/current/venv"), folder.join("venv"))?;
    let both = Contender::BOTH;
    for &contender in turns(&both, 2) {
        deploy(lab, folder, contender, RESOURCES)?;
    }

    for &contender in turns(&both, rounds) {
        let sample = deploy(lab, folder, contender, RESOURCES)?;
        results.add_time(CPU, contender, sample.cpu);
        results.add(MEMORY, contender, sample.memory.peak);
    }
    for &contender in turns(&both, rounds) {
        results.add_time(ONE, contender, deploy(lab, folder, contender, 1)?.cpu);
    }
    for &contender in turns(&both, rounds.min(MAX_SLOW_ROUNDS)) {
        results.add_time(LARGE_CPU, contender, deploy(lab, folder, contender, 1_000)?.cpu);
    }
    interpreted::compare_live(lab, folder, launcher(lab, folder)?, 2.0, results)?;
    for &contender in turns(&both, rounds.min(MAX_SLOW_ROUNDS)) {
        remove_bytecode(lab, contender)?;
        results.add_time(COLD, contender, deploy(lab, folder, contender, RESOURCES)?.cpu);
    }
    Ok(())
}

/// Each side keeps its compiled interpreter and standard library. CPython is then as after `uv sync`.
fn remove_bytecode(lab: &Lab, contender: Contender) -> Result<()> {
    let folder = match contender {
        Wardian => lab.scratch("cache/bytecode"),
        Native => lab.python_bytecode_of(&lab.cache.join("python-packages"))?,
    };
    Ok(fs::remove_dir_all(folder)?)
}

fn deploy(lab: &Lab, folder: &Path, contender: Contender, resources: usize) -> Result<Sample> {
    interpreted::deploy(lab, folder, contender, resources, launcher(lab, folder)?)
}

/// Pulumi's launcher, as its language host would start it.
fn launcher(lab: &Lab, folder: &Path) -> Result<Command> {
    let environment = lab.cache.join("python-packages/current/venv").canonicalize()?;
    let mut command = lab.command(environment.join("bin/python"), folder)?;
    command.arg("-u").arg(lab.cache.join("stand-ins/pulumi-language-python-exec")).args([
        "--parallel",
        "64",
        "--dry_run",
        "false",
    ]);
    Ok(command)
}
