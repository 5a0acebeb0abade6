//! A TypeScript program that uses `@pulumi/aws`, in the sandbox and under Node.js, against the engine that answers at
//! once.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::interpreted::{self, RESOURCES};
use super::turns;
use crate::contender::Contender::{self, Node, Wardian};
use crate::contender::Sample;
use crate::engine::PROJECT;
use crate::lab::Lab;
use crate::results::Goal::Lead;
use crate::results::Unit::{Bytes, Seconds};
use crate::results::{Measure, Results};

/// Node.js takes half a minute for each round of these.
const MAX_LARGE_ROUNDS: usize = 3;

pub fn measure(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const CPU: Measure = Measure::of(Seconds, "Unchanged: CPU time").goal(Lead(10.0));
    const MEMORY: Measure = Measure::of(Bytes, "Unchanged: peak memory").goal(Lead(4.0));
    const EDITED: Measure = Measure::of(Seconds, "After an edit: CPU time").goal(Lead(4.0));
    const LARGE_CPU: Measure = Measure::of(Seconds, "1,000 resources: CPU time").goal(Lead(5.0));
    const LARGE_MEMORY: Measure = Measure::of(Bytes, "1,000 resources: peak memory");
    const COLD: Measure = Measure::of(Seconds, "With nothing cached: CPU time");

    // The project finds its packages in the folder above it.
    let project = tempfile::tempdir_in(lab.cache.join("node-packages/current"))?;
    let folder = project.path();
    fs::copy(lab.twin("typescript/index.ts"), folder.join("index.ts"))?;
    fs::write(folder.join("package.json"), format!(r#"{{"name": "{PROJECT}", "main": "index.ts"}}"#))?;
    fs::write(folder.join("Pulumi.yaml"), format!("name: {PROJECT}\nruntime: wasm\n"))?;
    let both = [Wardian, Node];
    for &contender in turns(&both, 2) {
        deploy(lab, folder, contender, RESOURCES)?;
    }

    for &contender in turns(&both, rounds) {
        let sample = deploy(lab, folder, contender, RESOURCES)?;
        results.add_time(CPU, contender, sample.cpu);
        results.add(MEMORY, contender, sample.memory.peak);
    }
    for (edit, &contender) in turns(&both, rounds).enumerate() {
        writeln!(fs::File::options().append(true).open(folder.join("index.ts"))?, "export const edit{edit} = true;")?;
        results.add_time(EDITED, contender, deploy(lab, folder, contender, RESOURCES)?.cpu);
    }
    deploy(lab, folder, Wardian, RESOURCES)?;
    for &contender in turns(&both, rounds.min(MAX_LARGE_ROUNDS)) {
        let sample = deploy(lab, folder, contender, 1_000)?;
        results.add_time(LARGE_CPU, contender, sample.cpu);
        results.add(LARGE_MEMORY, contender, sample.memory.peak);
    }
    for _ in 0..rounds.min(MAX_LARGE_ROUNDS) {
        interpreted::compare_live(lab, folder, Node, launcher(lab, folder)?, 5.0, results)?;
    }
    for _ in 0..rounds.min(MAX_LARGE_ROUNDS) {
        fs::remove_dir_all(lab.scratch("cache"))?;
        results.add_time(COLD, Wardian, deploy(lab, folder, Wardian, RESOURCES)?.cpu);
    }
    Ok(())
}

fn deploy(lab: &Lab, folder: &Path, contender: Contender, resources: usize) -> Result<Sample> {
    interpreted::deploy(lab, folder, contender, resources, launcher(lab, folder)?)
}

/// The SDK's launcher as Pulumi's language host would start it, with type checking off.
fn launcher(lab: &Lab, folder: &Path) -> Result<Command> {
    let mut command = lab.command(lab.cache.join("twins/node/bin/node"), folder)?;
    command
        .arg("../node_modules/@pulumi/pulumi/cmd/run")
        .env_remove("NODE_PATH")
        .env("PULUMI_NODEJS_TYPESCRIPT", "true")
        .env("PULUMI_NODEJS_TRANSPILE_ONLY", "true");
    Ok(command)
}
