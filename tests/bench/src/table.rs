//! The results as a Markdown table.

use crate::contender::Contender;
use crate::results::{Goal, Results, Row, Unit};

pub fn render(results: &Results) -> String {
    let names = Contender::ALL.map(|contender| format!("{contender:?}")).join(" | ");
    let rule = "---|".repeat(Contender::ALL.len() + 3);
    let rows: String = results.rows.iter().map(line).collect();
    format!("| Measure | {names} | Go ÷ Wardian | Goal |\n|{rule}\n{rows}")
}

fn line(row: &Row) -> String {
    let unit = row.measure.unit;
    let cells = Contender::ALL.map(|contender| match row.samples.get(&contender) {
        Some(samples) => format!("{} ±{:.0}%", unit.show(samples.median()), samples.spread() * 100.0),
        None => String::new(),
    });
    let lead = row.lead().map(|lead| Unit::Times.show(lead)).unwrap_or_default();
    let goal = row.measure.goal.map(|goal| {
        let verdict = if row.meets(goal) { "holds" } else { "**missed**" };
        match goal {
            Goal::Lead(least) => format!("≥ {least}×, {verdict}"),
            Goal::Cap(most) => format!("≤ {}, {verdict}", unit.show(most)),
        }
    });
    format!("| {} | {} | {lead} | {} |\n", row.measure.title, cells.join(" | "), goal.unwrap_or_default())
}
