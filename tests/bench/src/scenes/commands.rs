//! Whole commands on the real CLI, and through the service: the time that a user waits.

use std::time::Duration;

use anyhow::Result;

use super::turns;
use crate::contender::Contender::{Native, Wardian};
use crate::lab::Lab;
use crate::project::{Command, Project, Twins};
use crate::results::Goal::Lead;
use crate::results::Unit::Seconds;
use crate::results::{Measure, Results};
use crate::service::Service;

const CREATED: &str = "11 created";
const UNCHANGED: &str = "11 unchanged";
/// The resources that have the edited tag.
const TO_UPDATE: &str = "5 to update";
const UPDATED: &str = "5 updated";

/// What differs between the languages.
pub struct Plan {
    /// How many times as fast as its twin's an unchanged preview should be.
    pub unchanged_lead: f64,
    /// The same for a preview after an edit.
    pub edited_lead: Option<f64>,
    pub cold_rounds: usize,
}

pub fn measure(lab: &Lab, twins: Twins, plan: Plan, rounds: usize, results: &mut Results) -> Result<()> {
    let preview = Measure::of(Seconds, "Preview, unchanged").goal(Lead(plan.unchanged_lead));
    let edited_preview = Measure { goal: plan.edited_lead.map(Lead), ..Measure::of(Seconds, "Preview after an edit") };
    let cold_preview = Measure::of(Seconds, "Preview with empty caches");
    let served_preview = Measure::of(Seconds, "Preview, unchanged, through the service");
    let up = Measure::of(Seconds, "Up, unchanged");
    let edited_up = Measure::of(Seconds, "Up after an edit");
    let cold_up = Measure::of(Seconds, "First up, with empty caches");
    let served_up = Measure::of(Seconds, "Up after an edit, through the service");
    results.reserve([preview, edited_preview, cold_preview, served_preview, up, edited_up, cold_up, served_up]);

    let both = [(Wardian, &twins.wardian), (Native, &twins.native)];
    let mut time = |measure, rounds, step: &dyn Fn(&Project) -> Result<Duration>| {
        for (contender, project) in turns(&both, rounds) {
            results.add_time(measure, *contender, step(project)?);
        }
        anyhow::Ok(())
    };
    let cold_rounds = rounds.min(plan.cold_rounds);
    time(cold_up, cold_rounds, &|project| {
        project.pulumi(["destroy", "--yes"])?;
        project.empty_caches()?;
        project.time(Command::Up, CREATED)
    })?;
    time(cold_preview, cold_rounds, &|project| {
        project.empty_caches()?;
        project.time(Command::Preview, UNCHANGED)
    })?;
    time(preview, rounds, &|project| project.time(Command::Preview, UNCHANGED))?;
    time(up, rounds, &|project| project.time(Command::Up, UNCHANGED))?;
    time(edited_preview, rounds, &|project| {
        project.edit()?;
        project.time(Command::Preview, TO_UPDATE)
    })?;
    time(edited_up, rounds, &|project| {
        project.edit()?;
        project.time(Command::Up, UPDATED)
    })?;

    // A native program has no service, so its own commands are the baseline.
    let service = Service::start(lab)?;
    service.time(&twins.wardian, Command::Up, CREATED)?;
    for _ in 0..rounds {
        results.add_time(served_preview, Wardian, service.time(&twins.wardian, Command::Preview, UNCHANGED)?);
        results.add_time(served_preview, Native, twins.native.time(Command::Preview, UNCHANGED)?);
    }
    for _ in 0..rounds {
        twins.wardian.edit()?;
        results.add_time(served_up, Wardian, service.time(&twins.wardian, Command::Up, UPDATED)?);
        twins.native.edit()?;
        results.add_time(served_up, Native, twins.native.time(Command::Up, UPDATED)?);
    }
    Ok(())
}
