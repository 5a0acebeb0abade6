//! `pulumi preview`, on the real CLI.

use std::fs;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use serde_json::json;

use super::turns;
use crate::contender::Contender::{self, Go, Wardian};
use crate::lab::Lab;
use crate::meter;
use crate::project::Project;
use crate::results::Goal::Lead;
use crate::results::Unit::Seconds;
use crate::results::{Measure, Results};

const BRIDGE: &str = "terraform-provider";
/// Without a version the CLI asks GitHub for the latest.
const BRIDGE_VERSION: &str = "0.0.0-dev";

/// The word in both typed programs that an edit replaces.
const EDITED: &str = "EDITED";

/// Wardian's project is source, and Go's is a prebuilt binary.
pub fn unchanged(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const TIME: Measure = Measure::of(Seconds, "`pulumi preview`, unchanged: one resource").goal(Lead(1.0));
    scale(lab, &Contender::ALL, 1, rounds, TIME, results)
}

pub fn thousand(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const TIME: Measure = Measure::of(Seconds, "`pulumi preview`, unchanged: 1,000 resources");
    scale(lab, &[Wardian, Go], 1_000, rounds, TIME, results)
}

fn scale(
    lab: &Lab,
    contenders: &[Contender],
    count: usize,
    rounds: usize,
    measure: Measure,
    results: &mut Results,
) -> Result<()> {
    let mut projects = Vec::new();
    for contender in contenders {
        let name = format!("{contender:?}-{count}").to_lowercase();
        let project = match contender.twin(lab) {
            Some(words) => Project::shimmed(lab, &name, json!({"run": words}))?,
            None => Project::rust(lab, &name, &lab.checkout.join("examples/scale/src/lib.rs"))?,
        };
        project.pulumi(["config", "set", "count", "1"])?;
        // The first preview builds the program, and the second learns that the build stays as it is.
        (0..2).try_for_each(|_| project.preview(1, &[]).map(drop))?;
        project.pulumi(["config", "set", "count", &count.to_string()])?;
        projects.push((*contender, project));
    }
    for (contender, project) in turns(&projects, rounds) {
        results.add_time(measure, *contender, project.preview(count, &[])?);
    }
    Ok(())
}

pub fn edited(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const TIME: Measure = Measure::of(Seconds, "`pulumi preview` after an edit, typed provider").goal(Lead(1.0));
    let programs = typed_programs(lab)?;
    for program in &programs {
        program.edit()?;
        program.project.preview(2, &[])?;
    }
    for program in turns(&programs, rounds) {
        let word = program.edit()?;
        results.add_time(TIME, program.contender, program.project.preview(2, &[&word])?);
    }
    Ok(())
}

struct Typed<'a> {
    contender: Contender,
    project: Project<'a>,
    file: PathBuf,
    source: String,
}

impl<'a> Typed<'a> {
    fn new(contender: Contender, project: Project<'a>, file: &str) -> Result<Self> {
        let file = project.folder.join(file);
        Ok(Self { contender, project, source: fs::read_to_string(&file)?, file })
    }

    /// Puts a word in the program that no cache has seen.
    fn edit(&self) -> Result<String> {
        let word = format!("host-{}", SystemTime::now().duration_since(UNIX_EPOCH)?.as_micros());
        ensure!(self.source.contains(EDITED), "the source of {} has no {EDITED} to edit", self.file.display());
        fs::write(&self.file, self.source.replace(EDITED, &word))?;
        Ok(word)
    }
}

/// The same program in both languages, each with its generated SDK for Terraform's `random`.
fn typed_programs(lab: &Lab) -> Result<[Typed<'_>; 2]> {
    let text = |path: PathBuf| path.display().to_string();
    let (bridge, provider) = (lab.tool(&format!("pulumi-resource-{BRIDGE}")), lab.tool(&format!("{BRIDGE}-random")));
    let (package, provider) = (format!("{BRIDGE}@{BRIDGE_VERSION}"), text(provider));

    let rust = Project::rust(lab, "typed-rust", &lab.twin("typed/lib.rs"))?;
    rust.pulumi(["plugin", "install", "resource", BRIDGE, BRIDGE_VERSION, "--file", &text(bridge)])?;
    rust.pulumi(["package", "add", &package, &provider])?;

    let go = Project::shimmed(lab, "typed-go", json!({"build": ["go", "build", "-o", "main"], "run": ["./main"]}))?;
    // The tools' module has every dependency, at versions that are downloaded already.
    for name in ["go.mod", "go.sum"] {
        fs::copy(lab.checkout.join("tests/tools/pulumi").join(name), go.folder.join(name))?;
    }
    let schema = go.folder.join("schema.json");
    fs::write(&schema, rust.pulumi(["package", "get-schema", &package, &provider])?.stdout)?;
    let mut generator = lab.command(lab.tool("pulumi-go-sdk"), &go.folder)?;
    meter::run(generator.arg(schema).args(["wardian.test/tools/pulumi/sdks", "sdks"]))?;
    fs::copy(lab.twin("typed/main.go"), go.folder.join("main.go"))?;
    // `make lint` cannot, since it has no generated SDK.
    meter::run(lab.command("go", &go.folder)?.arg("vet"))?;

    Ok([Typed::new(Wardian, rust, "src/lib.rs")?, Typed::new(Go, go, "main.go")?])
}
