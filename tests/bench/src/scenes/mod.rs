//! The parts of the benchmark. Within each, the contenders take turns, so that a busy moment costs them all.

mod commands;
mod instant;
mod interpreted;
mod python;
pub mod stacks;
mod typescript;

use anyhow::Result;

use self::commands::Plan;
use crate::lab::Lab;
use crate::project;
use crate::results::{Results, Table};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Scene {
    /// Whole commands on a TypeScript program, against Node.js
    TypescriptCommands,
    /// Whole commands on a Python program, against CPython
    PythonCommands,
    /// Whole commands on a Rust program, against Go
    RustCommands,
    /// The TypeScript program alone
    Typescript,
    /// The Python program alone
    Python,
    /// One resource in Rust
    Start,
    /// 10,000 independent resources in Rust
    Flat,
    /// 10,000 resources in a chain
    Chain,
    /// 100,000 resources against 10,000
    Growth,
    /// One more live stack in a running host
    Stacks,
    /// The report for a stall among 10,000 resources
    Stall,
}

impl Scene {
    pub fn rounds(self) -> usize {
        match self {
            Self::Growth => 5,
            Self::Start | Self::Stall => 15,
            _ => 7,
        }
    }

    pub fn table(self) -> Table {
        let (language, native) = match self {
            Self::TypescriptCommands | Self::Typescript => ("TypeScript", "Node.js"),
            Self::PythonCommands | Self::Python => ("Python", "CPython"),
            _ => ("Rust", "Go"),
        };
        let has_commands = matches!(self, Self::TypescriptCommands | Self::PythonCommands | Self::RustCommands);
        Table { language, native, has_commands }
    }

    pub fn measure(self, lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
        let (twins, plan) = match self {
            Self::TypescriptCommands => {
                (project::typescript(lab)?, Plan { unchanged_lead: 2.5, edited_lead: None, cold_rounds: 3 })
            }
            Self::PythonCommands => {
                (project::python(lab)?, Plan { unchanged_lead: 1.5, edited_lead: None, cold_rounds: 3 })
            }
            // Go takes minutes to compile Pulumi's SDK.
            Self::RustCommands => {
                (project::rust(lab)?, Plan { unchanged_lead: 1.0, edited_lead: Some(1.0), cold_rounds: 1 })
            }
            Self::Typescript => return typescript::measure(lab, rounds, results),
            Self::Python => return python::measure(lab, rounds, results),
            Self::Start => return instant::start(lab, rounds, results),
            Self::Flat => return instant::flat(lab, rounds, results),
            Self::Chain => return instant::chain(lab, rounds, results),
            Self::Growth => return instant::growth(lab, rounds, results),
            Self::Stacks => return stacks::measure(lab, rounds, results),
            Self::Stall => return instant::stall(lab, rounds, results),
        };
        commands::measure(lab, twins, plan, rounds, results)
    }
}

/// Each of `contenders`, in each of the rounds.
fn turns<T>(contenders: &[T], rounds: usize) -> impl Iterator<Item = &T> {
    contenders.iter().cycle().take(contenders.len() * rounds)
}
