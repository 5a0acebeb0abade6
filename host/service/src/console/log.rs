//! An operation's log, in blocks. A browser lays out only the blocks that are in view.

use std::collections::VecDeque;

use super::words::name_in;
use crate::proto::{self, Severity};

/// The style sheet takes a block that is out of view to be this long.
const BLOCK_LINES: usize = 200;

/// A page has the end of a longer log. It is twice what a program may log by default.
const MAX_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Log {
    pub blocks: VecDeque<Block>,
    pub omitted_lines: usize,
    bytes: usize,
}

/// Lines of one severity.
pub(super) struct Block {
    pub text: String,
    severity: Severity,
    lines: usize,
}

impl Block {
    pub fn class(&self) -> &'static str {
        match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            _ if self.lines >= BLOCK_LINES => "full",
            _ => "",
        }
    }
}

impl Log {
    pub fn add(&mut self, log: &proto::Log) {
        let severity = log.severity();
        let about = if log.urn.is_empty() { String::new() } else { format!("{}: ", name_in(&log.urn)) };
        for line in (about + &log.message).trim_end_matches('\n').split('\n') {
            if !self.blocks.back().is_some_and(|last| last.severity == severity && last.lines < BLOCK_LINES) {
                self.blocks.push_back(Block { text: String::new(), severity, lines: 0 });
            }
            let Some(block) = self.blocks.back_mut() else { continue };
            block.text.extend([line, "\n"]);
            block.lines += 1;
            self.bytes += line.len() + 1;
        }
        while self.bytes > MAX_BYTES
            && let Some(oldest) = self.blocks.pop_front()
        {
            self.bytes -= oldest.text.len();
            self.omitted_lines += oldest.lines;
        }
    }
}
