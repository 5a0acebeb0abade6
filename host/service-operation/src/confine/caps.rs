//! Caps the memory, the CPU time and the processes of a process tree.
//!
//! The tree is watched in any case. Where the service has cgroups, the kernel also holds the tree to its memory and its
//! processes between two looks, and gives each tree an equal share of the cores.

use std::fs;
use std::time::Duration;

use tokio::process::Command;

use super::cgroup::{Cgroup, Cgroups};

/// How often a tree is looked at.
const INTERVAL: Duration = Duration::from_millis(200);

/// Makes its process ignore SIGTERM and join the cgroups before `--`, and then runs the command after that. A service's
/// manager may send SIGTERM to every process at once, and only the service is to act on it.
const LAUNCHER: &str = r#"trap '' TERM; while [ "$1" != -- ]; do echo 0 >"$1" || exit; shift; done; shift; exec "$@""#;

/// The most that a process tree may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Caps {
    /// In bytes. Code that is mapped from files does not count.
    pub memory: u64,
    pub cpu: Duration,
    /// Threads count too.
    pub processes: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cap {
    Memory,
    Cpu,
    Processes,
}

/// The caps of one tree. It must outlive the tree.
pub struct Capped {
    caps: Caps,
    cgroup: Cgroup,
}

#[derive(Default)]
struct Usage {
    memory: u64,
    cpu: Duration,
    processes: u64,
}

impl Default for Caps {
    /// An engine with a few of a large cloud's providers fits.
    fn default() -> Self {
        Self { memory: 2 << 30, cpu: Duration::from_secs(30 * 60), processes: 2048 }
    }
}

impl Capped {
    pub fn new(caps: Caps, cgroups: &Cgroups) -> Self {
        Self { caps, cgroup: cgroups.create(&caps) }
    }

    /// For a tree of one process, which the kernel may kill at its cap since no other outlives it.
    pub fn for_one_process(caps: Caps, cgroups: &Cgroups) -> Self {
        let capped = Self::new(caps, cgroups);
        capped.cgroup.kill_at_cap();
        capped
    }

    /// A command whose arguments, which are still to be added, are the program of the tree's root and that program's own.
    pub fn launcher(&self) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", LAUNCHER, "sh"]).args(self.cgroup.membership_files()).arg("--");
        // In a process group of its own, the tree does not get the terminal's Ctrl-C.
        command.process_group(0).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
    }

    /// Returns once the tree under `root` has exceeded a cap. The caller must then kill the tree.
    pub async fn exceeded(&self, root: u32) -> Cap {
        loop {
            tokio::time::sleep(INTERVAL).await;
            let usage = tokio::task::spawn_blocking(move || Usage::of_tree(root)).await.unwrap_or_default();
            if let Some(cap) = self.hit().or_else(|| usage.exceeds(&self.caps)) {
                return cap;
            }
        }
    }

    /// The cap at which the kernel has stopped the tree, if it has.
    pub fn hit(&self) -> Option<Cap> {
        self.cgroup.hit()
    }

    /// Lets a tree that the kernel has paused at its cap run again, so that it can die.
    pub fn release(&self) {
        self.cgroup.release();
    }
}

impl Usage {
    fn of_tree(root: u32) -> Self {
        let mut usage = Self::default();
        let mut pending = vec![root];
        while let Some(process) = pending.pop() {
            // A process may end at any moment.
            let _ = usage.add(process, &mut pending);
        }
        usage
    }

    fn add(&mut self, process: u32, children: &mut Vec<u32>) -> Option<()> {
        for thread in fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten() {
            self.processes += 1;
            let listed = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            children.extend(listed.split_whitespace().filter_map(|id| id.parse::<u32>().ok()));
        }
        let numbers = |text: &str| Vec::from_iter(text.split_whitespace().map(|it| it.parse::<u64>().unwrap_or(0)));
        // The second and third numbers are the resident pages, and those of them that are mapped from files.
        let pages = numbers(&fs::read_to_string(format!("/proc/{process}/statm")).ok()?);
        self.memory += pages.get(1)?.saturating_sub(*pages.get(2)?) * rustix::param::page_size() as u64;
        // The name is in parentheses, and may hold anything. The four times are the process's own, and those of the
        // children that it has waited for.
        let status = String::from_utf8_lossy(&fs::read(format!("/proc/{process}/stat")).ok()?).into_owned();
        let ticks: u64 = numbers(status.rsplit_once(')')?.1).get(11..15)?.iter().sum();
        self.cpu += Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
        Some(())
    }

    fn exceeds(&self, caps: &Caps) -> Option<Cap> {
        if self.memory > caps.memory {
            Some(Cap::Memory)
        } else if self.processes > caps.processes.into() {
            Some(Cap::Processes)
        } else if self.cpu > caps.cpu {
            Some(Cap::Cpu)
        } else {
            None
        }
    }
}
