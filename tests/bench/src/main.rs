//! Measures Wardian side by side with Pulumi's own SDKs. `make bench` builds what this needs, and runs it.

mod chart;
mod contender;
mod engine;
mod lab;
mod meter;
mod project;
mod results;
mod scenes;
mod service;
mod table;

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use crate::lab::Lab;
use crate::results::Results;
use crate::scenes::{Scene, stacks};

/// As in Wardian's executables.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Arguments {
    /// Measures, prints a table, and writes it with the samples and a chart
    Run {
        /// What to measure [default: all]
        scenes: Vec<Scene>,
        /// How often to measure, in place of each scene's own number
        #[arg(long)]
        rounds: Option<NonZeroUsize>,
        /// The root of Wardian's source
        #[arg(long)]
        checkout: PathBuf,
        /// The folder that setup.sh fills. The results go to its folder `bench`
        #[arg(long)]
        cache: PathBuf,
    },
    #[command(hide = true)]
    Host(stacks::Host),
}

fn main() -> Result<()> {
    let (mut scenes, rounds, lab) = match Arguments::parse() {
        Arguments::Host(host) => return host.serve(),
        Arguments::Run { scenes, rounds, checkout, cache } => (scenes, rounds, Lab::prepare(checkout, cache)?),
    };
    if scenes.is_empty() {
        scenes = Scene::value_variants().to_vec();
    }
    let mut all: Vec<Results> = Vec::new();
    for scene in scenes {
        let began = Instant::now();
        let rounds = rounds.map_or(scene.rounds(), NonZeroUsize::get);
        eprint!("{scene:?}, {rounds} rounds: ");
        let shared = all.pop_if(|last| last.table == scene.table());
        let mut results = shared.unwrap_or_else(|| Results::new(scene.table()));
        scene.measure(&lab, rounds, &mut results).with_context(|| format!("the scene {scene:?} failed"))?;
        all.push(results);
        eprintln!("{:.0?}", began.elapsed());
    }

    let table: String = all.iter().map(table::render).collect();
    let folder = lab.output();
    println!("\n{table}");
    let samples = serde_json::to_string_pretty(&all)?;
    for (name, text) in [("table.md", table), ("samples.json", samples), ("performance.svg", chart::render(&all))] {
        let path = folder.join(name);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    eprintln!("The table, the samples and the chart are in {}", folder.display());
    Ok(())
}
