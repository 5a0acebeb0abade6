//! The results as an SVG chart: a panel of bars for each measure that sets Wardian against Go.

use crate::contender::Contender;
use crate::results::{Results, Row};

const COLUMNS: usize = 2;
const MARGIN: usize = 16;
const PANEL_WIDTH: usize = 440;
const NAME_WIDTH: usize = 76;
/// Leaves room for the figure after the longest bar.
const LONGEST_BAR: f64 = 270.0;
const LINE_HEIGHT: usize = 20;

pub fn render(results: &Results) -> String {
    let compared: Vec<_> = results.rows.iter().filter(|row| row.lead().is_some()).collect();
    let (mut panels, mut top) = (String::new(), MARGIN);
    for side_by_side in compared.chunks(COLUMNS) {
        for (column, row) in side_by_side.iter().enumerate() {
            let left = MARGIN + column * PANEL_WIDTH;
            panels += &format!("<g transform=\"translate({left} {top})\">\n{}</g>\n", panel(row));
        }
        let bars = side_by_side.iter().map(|row| row.samples.len()).max().unwrap_or_default();
        top += (bars + 2) * LINE_HEIGHT;
    }
    let width = 2 * MARGIN + COLUMNS * PANEL_WIDTH;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {top}\" font-family=\"sans-serif\" \
         font-size=\"13\">\n<title>Medians, each panel on its own linear scale. Shorter is better.</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{panels}</svg>\n"
    )
}

fn panel(row: &Row) -> String {
    let largest = row.samples.values().map(|samples| samples.median()).fold(f64::MIN_POSITIVE, f64::max);
    let mut panel = format!("<text y=\"13\" font-weight=\"bold\">{}</text>\n", row.measure.title.replace('`', ""));
    for (line, (contender, samples)) in (1..).zip(&row.samples) {
        let (top, length) = (line * LINE_HEIGHT, (samples.median() / largest * LONGEST_BAR).max(1.0));
        let (baseline, end) = (top + 12, NAME_WIDTH as f64 + length + 6.0);
        let colour = if *contender == Contender::Wardian { "#1a7f37" } else { "#afb8c1" };
        let figure = row.measure.unit.show(samples.median());
        panel += &format!(
            "<text y=\"{baseline}\">{contender:?}</text>\
             <rect x=\"{NAME_WIDTH}\" y=\"{top}\" width=\"{length:.1}\" height=\"15\" fill=\"{colour}\"/>\
             <text x=\"{end:.1}\" y=\"{baseline}\">{figure}</text>\n"
        );
    }
    panel
}
