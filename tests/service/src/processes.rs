//! A service's processes, as Linux shows them.

use std::fs;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    /// The first 15 bytes of its name.
    pub name: String,
    /// Its start time, which tells it from a later process with the same ID.
    started: String,
}

impl Process {
    /// A process that is alive, with its parent's ID.
    fn find(id: u32) -> Option<(Self, u32)> {
        let status = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let (name, fields) = status.split_once('(')?.1.rsplit_once(')')?;
        let fields = Vec::from_iter(fields.split_whitespace());
        let is_zombie = fields[0] == "Z";
        if is_zombie {
            return None;
        }
        let parent = fields[1].parse().ok()?;
        Some((Self { id, name: name.into(), started: fields[19].into() }, parent))
    }

    /// For a process in the tree of one that the test started.
    pub fn kill_if_alive(&self) {
        if self.is_alive() {
            wardian_harness::signal(self.id, "KILL");
        }
    }

    pub fn is_alive(&self) -> bool {
        Self::find(self.id).is_some_and(|(found, _)| found.started == self.started)
    }
}

/// The process, and then all that descend from it.
pub fn tree_of(root: u32) -> Vec<Process> {
    let ids = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let all = Vec::from_iter(ids.filter_map(Process::find));
    let mut tree = Vec::from_iter(Process::find(root).map(|(root, _)| root));
    let mut next = 0;
    while let Some(parent) = tree.get(next).map(|process| process.id) {
        tree.extend(all.iter().filter(|(_, of)| *of == parent).map(|(child, _)| child.clone()));
        next += 1;
    }
    tree
}

/// Bytes in use, with page tables, and with a shared page divided among its users. It is 0 for a process that is gone.
pub fn memory_of(id: u32) -> u64 {
    let figure = |file: &str, key: &str| {
        let text = fs::read_to_string(format!("/proc/{id}/{file}")).ok()?;
        text.lines().find_map(|line| line.strip_prefix(key)?.trim().strip_suffix(" kB")?.parse::<u64>().ok())
    };
    (figure("smaps_rollup", "Pss:").unwrap_or(0) + figure("status", "VmPTE:").unwrap_or(0)) << 10
}
