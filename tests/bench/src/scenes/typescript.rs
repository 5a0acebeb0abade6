//! A TypeScript program that uses `@pulumi/aws`, in the sandbox and under Node.js, against the engine that answers at
//! once.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::interpreted::{self, RESOURCES};
use super::turns;
use crate::contender::Contender::{self, Wardian};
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

    // The project finds its packages in the folder above it.
    let project = tempfile::tempdir_in(lab.cache.join("node-packages/current"))?;
    let folder = project.path();
    fs::copy(lab.twin("typescript/index.ts"), folder.join("index.ts"))?;
    fs::write(folder.join("package.json"), format!(r#"{{"name": "{PROJECT}", "main": "index.ts"}}"#))?;
    fs::write(folder.join("Pulumi.yaml"), format!("name: {PROJECT}\nruntime: wasm\n"))?;
    let both = Contender::BOTH;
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
        results.add_time(LARGE_CPU, contender, deploy(lab, folder, contender, 1_000)?.cpu);
    }
    interpreted::compare_live(lab, folder, launcher(lab, folder)?, 5.0, results)
}

fn deploy(lab: &Lab, folder: &Path, contender: Contender, resources: usize) -> Result<Sample> {
    interpreted::deploy(lab, folder, contender, resources, launcher(lab, folder)?)
}

/// The SDK's launcher as Pulumi's language host would start it, with type checking off.
fn launcher(lab: &Lab, folder: &Path) -> Result<Command> {
    let mut command = lab.command("node", folder)?;
    command.arg("../node_modules/@pulumi/pulumi/cmd/run").env("PULUMI_NODEJS_TYPESCRIPT", "true");
    Ok(command)
}
