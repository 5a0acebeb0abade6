//! The times of whole commands as an SVG chart, with a column for each language.

use crate::contender::Contender;
use crate::results::{Results, Row, Table};

/// How many of a table's first rows are drawn.
const ROWS: usize = 2;
const MARGIN: usize = 16;
const PANEL_WIDTH: usize = 300;
const NAME_WIDTH: usize = 66;
/// Leaves room for the figure after the longest bar.
const LONGEST_BAR: f64 = 160.0;
const LINE_HEIGHT: usize = 20;
const PANEL_HEIGHT: usize = 4 * LINE_HEIGHT;

pub fn render(all: &[Results]) -> String {
    let columns = Vec::from_iter(all.iter().filter(|results| results.table.has_commands));
    let drawn = columns.iter().flat_map(|results| results.rows.iter().take(ROWS));
    let largest = drawn.flat_map(|row| row.samples.values()).map(|it| it.median()).fold(f64::MIN_POSITIVE, f64::max);
    let mut panels = String::new();
    for (column, results) in columns.iter().enumerate() {
        for (line, row) in results.rows.iter().take(ROWS).enumerate() {
            let left = MARGIN + column * PANEL_WIDTH;
            let top = MARGIN + line * PANEL_HEIGHT;
            panels +=
                &format!("<g transform=\"translate({left} {top})\">\n{}</g>\n", panel(results.table, row, largest));
        }
    }
    let width = 2 * MARGIN + columns.len() * PANEL_WIDTH;
    let height = MARGIN + ROWS * PANEL_HEIGHT;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" \
         font-size=\"13\">\n<title>The median times of whole commands, on one scale.</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{panels}</svg>\n"
    )
}

fn panel(table: Table, row: &Row, largest: f64) -> String {
    let title = row.measure.title.to_lowercase();
    let mut panel = format!("<text y=\"13\" font-weight=\"bold\">{}: {title}</text>\n", table.language);
    for (line, (contender, samples)) in (1..).zip(&row.samples) {
        let top = line * LINE_HEIGHT;
        let baseline = top + 12;
        let length = (samples.median() / largest * LONGEST_BAR).max(1.0);
        let end = NAME_WIDTH as f64 + length + 6.0;
        let (name, colour) = match contender {
            Contender::Wardian => ("Wardian", "#1a7f37"),
            Contender::Native => (table.native, "#afb8c1"),
        };
        let figure = row.measure.unit.show(samples.median());
        panel += &format!(
            "<text y=\"{baseline}\">{name}</text>\
             <rect x=\"{NAME_WIDTH}\" y=\"{top}\" width=\"{length:.1}\" height=\"15\" fill=\"{colour}\"/>\
             <text x=\"{end:.1}\" y=\"{baseline}\">{figure}</text>\n"
        );
    }
    panel
}
