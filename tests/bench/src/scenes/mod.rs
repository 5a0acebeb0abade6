//! The parts of the benchmark. Within each, the contenders take turns, so that a busy moment costs them all.

mod instant;
mod interpreted;
mod preview;
mod python;
pub mod stacks;
mod typescript;

use anyhow::Result;

use crate::lab::Lab;
use crate::results::Results;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Scene {
    /// One resource in each language, and a cold start
    Start,
    /// 1,000 independent resources in each language
    Thousand,
    /// 10,000 independent resources
    Flat,
    /// 10,000 resources in a chain
    Chain,
    /// 100,000 resources against 10,000
    Growth,
    /// One more live stack in a running host
    Stacks,
    /// The report for a stall among 10,000 resources
    Stall,
    /// `pulumi preview` of an unchanged project in each language
    Preview,
    /// An edit, then `pulumi preview`, with a typed provider
    Edit,
    /// `pulumi preview` of 1,000 resources
    Engine,
    /// A TypeScript program on AWS, against Node.js
    Typescript,
    /// A Python program on AWS, against CPython
    Python,
}

impl Scene {
    pub fn rounds(self) -> usize {
        match self {
            Self::Thousand | Self::Engine => 3,
            Self::Growth => 5,
            Self::Flat | Self::Chain | Self::Stacks | Self::Edit | Self::Typescript | Self::Python => 7,
            Self::Start | Self::Stall | Self::Preview => 15,
        }
    }

    pub fn measure(self, lab: &Lab, rounds: usize, results: &mut Results) -> Result<()> {
        let scene = match self {
            Self::Start => instant::start,
            Self::Thousand => instant::thousand,
            Self::Flat => instant::flat,
            Self::Chain => instant::chain,
            Self::Growth => instant::growth,
            Self::Stacks => stacks::measure,
            Self::Stall => instant::stall,
            Self::Preview => preview::unchanged,
            Self::Edit => preview::edited,
            Self::Engine => preview::thousand,
            Self::Typescript => typescript::measure,
            Self::Python => python::measure,
        };
        scene(lab, rounds, results)
    }
}

/// Each of `contenders`, in each of the rounds.
fn turns<T>(contenders: &[T], rounds: usize) -> impl Iterator<Item = &T> {
    contenders.iter().cycle().take(contenders.len() * rounds)
}
