//! The guest's standard output and error. They go to the engine's log in whole lines, so that a secret that is written
//! in pieces is still masked.

use wardian_proto::LogSeverity;

use crate::run::Run;

/// A line that grows past this is sent as it is, so that a guest cannot make the host hold unbounded text.
const LONGEST_LINE: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// The unfinished line of each stream.
#[derive(Default)]
pub(crate) struct Console([Vec<u8>; 2]);

impl Run {
    pub fn guest_wrote(&mut self, stream: Stream, bytes: &[u8]) {
        if self.count_log(bytes.len()).is_err() {
            return;
        }
        let pending = &mut self.console.0[stream as usize];
        let mut end = bytes.iter().rposition(|byte| *byte == b'\n').map(|index| pending.len() + index + 1);
        pending.extend_from_slice(bytes);
        if end.is_none() && pending.len() > LONGEST_LINE {
            end = Some(pending.len());
        }
        if let Some(end) = end {
            let rest = pending.split_off(end);
            let lines = std::mem::replace(pending, rest);
            self.print(&lines);
        }
    }

    pub(crate) fn flush_console(&mut self) {
        for line in std::mem::take(&mut self.console).0.iter().filter(|line| !line.is_empty()) {
            self.print(line);
        }
    }

    fn print(&mut self, lines: &[u8]) {
        let text = String::from_utf8_lossy(lines);
        self.write_log(LogSeverity::Info, text.strip_suffix('\n').unwrap_or(&text), String::new());
    }
}
