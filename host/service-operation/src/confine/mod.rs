//! Runs a process tree that sees only what it is shown, and that cannot outlive the service.
//!
//! The tree's root is a **supervisor**, which is this executable again. It starts the command, hands the service
//! sockets in the tree's network, and kills the whole tree as soon as its control socket to the service closes.

mod bubblewrap;
mod caps;
mod cgroup;
mod control;
mod jail;
mod landlock;
mod sigterm;
mod supervisor;
mod view;

use std::fmt;

pub use caps::{Cap, Capped, Caps};
pub use cgroup::Cgroups;
pub(crate) use control::JailCommand;
pub(crate) use jail::{Exit, Jail, Jailer};
pub use supervisor::supervise;
pub(crate) use view::JailView;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confinement {
    /// Namespaces of its own for files, processes and the network.
    Bubblewrap,
    /// Confines only files, and signals where the kernel can. The network is the machine's.
    Landlock,
    None,
}

impl Confinement {
    pub const ALL: [Self; 3] = [Self::Bubblewrap, Self::Landlock, Self::None];

    /// What an operator has to know about this confinement.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Bubblewrap => "each engine has its own files, processes and network",
            Self::Landlock => {
                "each engine has its own files, but engines share the machine's network, where their ports are open \
                 to any provider or local user"
            }
            Self::None => "engines are NOT confined: any provider can read the database and its key",
        }
    }
}

impl fmt::Display for Confinement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "landlock",
            Self::None => "none",
        })
    }
}
