//! What is measured, and the samples that were taken.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use crate::contender::Contender;

/// One row of the table. Less is better in each.
#[derive(Clone, Copy, Serialize)]
pub struct Measure {
    pub title: &'static str,
    pub unit: Unit,
    pub goal: Option<Goal>,
}

#[derive(Clone, Copy, Serialize)]
pub enum Unit {
    Seconds,
    Bytes,
    Times,
}

#[derive(Clone, Copy, Serialize)]
pub enum Goal {
    /// The native median is at least this many times Wardian's.
    Lead(f64),
    /// Wardian's median is at most this.
    Cap(f64),
}

impl Measure {
    pub const fn of(unit: Unit, title: &'static str) -> Self {
        Self { title, unit, goal: None }
    }

    pub const fn goal(self, goal: Goal) -> Self {
        Self { goal: Some(goal), ..self }
    }
}

impl Unit {
    /// A quantity, to two or three digits.
    pub fn show(self, quantity: f64) -> String {
        let (number, name) = match self {
            Unit::Seconds if quantity < 1.0 => (quantity * 1e3, " ms"),
            Unit::Seconds => (quantity, " s"),
            Unit::Bytes if quantity < 1_048_576.0 => (quantity / 1024.0, " KiB"),
            Unit::Bytes => (quantity / 1_048_576.0, " MiB"),
            Unit::Times => (quantity, "×"),
        };
        let decimals = [100.0, 10.0].into_iter().filter(|limit| number < *limit).count();
        format!("{number:.decimals$}{name}")
    }
}

/// What one table compares.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Table {
    pub language: &'static str,
    /// The name of [`Contender::Native`].
    pub native: &'static str,
    /// Whether its rows are whole commands, and not the language's side alone.
    pub has_commands: bool,
}

#[derive(Serialize)]
pub struct Results {
    pub table: Table,
    /// In the order in which they were first measured.
    pub rows: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    pub measure: Measure,
    pub samples: BTreeMap<Contender, Samples>,
}

/// Never empty.
#[derive(Default, Serialize)]
pub struct Samples(Vec<f64>);

impl Results {
    pub fn new(table: Table) -> Self {
        Self { table, rows: Vec::new() }
    }

    /// Gives these rows an order other than that in which they are measured.
    pub fn reserve(&mut self, measures: impl IntoIterator<Item = Measure>) {
        self.rows.extend(measures.into_iter().map(|measure| Row { measure, samples: BTreeMap::new() }));
    }

    pub fn add(&mut self, measure: Measure, contender: Contender, sample: f64) {
        let at = self.rows.iter().position(|row| row.measure.title == measure.title).unwrap_or_else(|| {
            self.rows.push(Row { measure, samples: BTreeMap::new() });
            self.rows.len() - 1
        });
        self.rows[at].samples.entry(contender).or_default().0.push(sample);
    }

    pub fn add_time(&mut self, measure: Measure, contender: Contender, time: Duration) {
        self.add(measure, contender, time.as_secs_f64());
    }
}

impl Row {
    pub fn median(&self, contender: Contender) -> Option<f64> {
        self.samples.get(&contender).map(Samples::median)
    }

    /// How many times Wardian's median the native one is.
    pub fn lead(&self) -> Option<f64> {
        Some(self.median(Contender::Native)? / self.median(Contender::Wardian)?)
    }

    pub fn meets(&self, goal: Goal) -> bool {
        match goal {
            Goal::Lead(least) => self.lead().is_some_and(|lead| lead >= least),
            Goal::Cap(most) => self.median(Contender::Wardian).is_some_and(|median| median <= most),
        }
    }
}

impl Samples {
    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// Half the distance between the quartiles, as a share of the median.
    pub fn spread(&self) -> f64 {
        (self.quantile(0.75) - self.quantile(0.25)) / 2.0 / self.median()
    }

    fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let rank = share * (sorted.len() - 1) as f64;
        let (below, above) = (sorted[rank.floor() as usize], sorted[rank.ceil() as usize]);
        below + (above - below) * rank.fract()
    }
}
