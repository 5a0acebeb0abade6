//! The results as a Markdown table.

use crate::contender::Contender;
use crate::results::{Goal, Results, Row, Unit};

/// `contenders` starts with Wardian and the baseline. Without rows there is no table.
pub fn render(results: &Results, contenders: &[Contender]) -> String {
    if results.rows.is_empty() {
        return String::new();
    }
    let names = Vec::from_iter(contenders.iter().map(|contender| format!("{contender:?}")));
    let rule = "---|".repeat(contenders.len() + 3);
    let rows: String = results.rows.iter().map(|row| line(row, contenders)).collect();
    format!("| Measure | {} | {} ÷ Wardian | Goal |\n|{rule}\n{rows}\n", names.join(" | "), names[1])
}

fn line(row: &Row, contenders: &[Contender]) -> String {
    let unit = row.measure.unit;
    let cells = contenders.iter().map(|contender| match row.samples.get(contender) {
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
