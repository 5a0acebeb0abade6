//! Whole processes, against the engine that answers at once.

use anyhow::{Context, Result, ensure};

use super::turns;
use crate::contender::Contender::{self, Wardian};
use crate::contender::{Load, Sample, run_plugin};
use crate::lab::Lab;
use crate::results::Goal::{Cap, Lead};
use crate::results::Unit::{Bytes, Seconds, Times};
use crate::results::{Measure, Results};

pub fn start(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const FIRST: Measure = Measure::of(Seconds, "Start to the first registration").goal(Lead(4.0));
    const MEMORY: Measure = Measure::of(Bytes, "One resource: peak memory").goal(Lead(2.0));
    for (contender, sample) in samples(lab, Load::flat(1), rounds)? {
        results.add_time(FIRST, contender, sample.first_registration);
        results.add(MEMORY, contender, sample.memory.peak);
    }
    Ok(())
}

pub fn flat(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const CPU: Measure = Measure::of(Seconds, "10,000 independent resources: CPU time").goal(Lead(4.0));
    const WALL: Measure = Measure::of(Seconds, "10,000 independent resources: wall time").goal(Lead(2.0));
    const MEMORY: Measure = Measure::of(Bytes, "10,000 independent resources: peak memory").goal(Lead(3.0));
    for (contender, sample) in samples(lab, Load::flat(10_000), rounds)? {
        results.add_time(CPU, contender, sample.cpu);
        results.add_time(WALL, contender, sample.wall);
        results.add(MEMORY, contender, sample.memory.peak);
    }
    Ok(())
}

pub fn chain(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const CPU: Measure = Measure::of(Seconds, "10,000 resources in a chain: CPU time").goal(Lead(3.0));
    for (contender, sample) in samples(lab, Load { shape: "chain", count: 10_000 }, rounds)? {
        results.add_time(CPU, contender, sample.cpu);
    }
    Ok(())
}

pub fn growth(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const CPU: Measure = Measure::of(Times, "100,000 resources against 10,000: CPU time").goal(Cap(12.0));
    const MEMORY: Measure = Measure::of(Times, "100,000 resources against 10,000: peak memory").goal(Cap(12.0));
    warm(lab, &[Wardian])?;
    for _ in 0..rounds {
        let few = Wardian.deploy(lab, Load::flat(10_000))?;
        let many = Wardian.deploy(lab, Load::flat(100_000))?;
        results.add(CPU, Wardian, many.cpu.div_duration_f64(few.cpu));
        results.add(MEMORY, Wardian, many.memory.peak / few.memory.peak);
    }
    Ok(())
}

/// The run cannot stall before the last resource that is not stuck has been answered, so the clock starts there.
pub fn stall(lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
    const REPORT: Measure = Measure::of(Seconds, "The report for a stall among 10,000 resources").goal(Cap(0.1));
    warm(lab, &[Wardian])?;
    for _ in 0..rounds {
        run_plugin(lab, Load { shape: "stall", count: 10_000 })?.finish()?;
        let seen = lab.engine.seen();
        let (reported, report) = seen.errors.first().context("the stall was not reported")?;
        ensure!(report.contains("[never-resolved]"), "the report is of something else:\n{report}");
        let answered = seen.registrations.last().context("the resource that is not stuck was not registered")?;
        results.add_time(REPORT, Wardian, *reported - *answered);
    }
    Ok(())
}

fn samples(lab: &Lab, load: Load, rounds: usize) -> Result<Vec<(Contender, Sample)>> {
    warm(lab, &Contender::BOTH)?;
    turns(&Contender::BOTH, rounds).map(|contender| Ok((*contender, contender.deploy(lab, load)?))).collect()
}

/// Fills the compile cache, and the system's cache of files.
fn warm(lab: &Lab, contenders: &[Contender]) -> Result<()> {
    contenders.iter().try_for_each(|contender| contender.deploy(lab, Load::flat(1)).map(drop))
}
