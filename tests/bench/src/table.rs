//! The results as a Markdown table.

use crate::contender::Contender;
use crate::results::{Goal, Results, Row, Table, Unit};

pub fn render(results: &Results) -> String {
    let Table { language, native, .. } = results.table;
    let rows: String = results.rows.iter().map(line).collect();
    format!("| {language} | Wardian | {native} | {native} ÷ Wardian | Goal |\n|---|---|---|---|---|\n{rows}\n")
}

fn line(row: &Row) -> String {
    let unit = row.measure.unit;
    let cells = Contender::BOTH.iter().map(|contender| match row.samples.get(contender) {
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
    format!(
        "| {} | {} | {lead} | {} |\n",
        row.measure.title,
        Vec::from_iter(cells).join(" | "),
        goal.unwrap_or_default()
    )
}
