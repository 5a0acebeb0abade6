//! A cgroup for each capped process tree, below the service's own.

use std::path::{Path, PathBuf};
use std::{fs, io, process};

use super::caps::{Cap, Caps};
use crate::random_hex;

const MOUNT: &str = "/sys/fs/cgroup";
const CONTROLLERS: [&str; 3] = ["memory", "pids", "cpu"];

/// A tree's cgroup is named by this, the service's process ID, and a random number.
const PREFIX: &str = "wardian-";

/// In version 2, a cgroup with controlled children can have no process of its own. So the service moves into this child.
const SERVICE_LEAF: &str = "service";

/// Where the service may make cgroups. The default is nowhere.
#[derive(Debug, Clone, Default)]
pub struct Cgroups {
    /// The one folder of version 2, or one for each controller of version 1.
    parents: Vec<PathBuf>,
    is_unified: bool,
}

/// Dropping it removes its folders. It has none if the service has no cgroups.
pub(super) struct Cgroup {
    folders: Vec<PathBuf>,
    is_unified: bool,
}

impl Cgroups {
    /// Finds this process's cgroups, and uses them if it may.
    pub fn find() -> Self {
        let own = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let found = Self::below(Path::new(MOUNT), &own).unwrap_or_default();
        found.remove_leftovers();
        if found.try_create(&Caps::default()).is_ok() { found } else { Self::default() }
    }

    pub fn are_used(&self) -> bool {
        !self.parents.is_empty()
    }

    /// The most memory that the service's own cgroup allows, if it has a limit.
    pub fn own_memory_limit() -> Option<u64> {
        let own = fs::read_to_string("/proc/self/cgroup").ok()?;
        let folders = [("", "memory.max"), ("memory", "memory.limit_in_bytes")];
        let limits = folders.into_iter().filter_map(|(controller, file)| {
            let folder = own_folder(Path::new(MOUNT), &own, controller)?;
            let read = |folder: &Path| fs::read_to_string(folder.join(file)).ok()?.trim().parse::<u64>().ok();
            folder.ancestors().filter_map(read).min()
        });
        limits.min()
    }

    /// `own` is the text of `/proc/self/cgroup`.
    fn below(mount: &Path, own: &str) -> Option<Self> {
        if !mount.join("cgroup.controllers").exists() {
            let parents = CONTROLLERS.iter().map(|controller| own_folder(mount, own, controller));
            return Some(Self { parents: parents.collect::<Option<_>>()?, is_unified: false });
        }
        let parent = own_folder(mount, own, "")?;
        let read = |file| fs::read_to_string(parent.join(file)).ok();
        let available = read("cgroup.controllers")?;
        let controllers = CONTROLLERS.into_iter().filter(|it| available.split_whitespace().any(|name| name == *it));
        let controllers = Vec::from_iter(controllers.map(|controller| format!("+{controller}")));
        if controllers.is_empty() || read("cgroup.procs")?.trim() != process::id().to_string() {
            return None;
        }
        fs::create_dir_all(parent.join(SERVICE_LEAF)).ok()?;
        fs::write(parent.join(SERVICE_LEAF).join("cgroup.procs"), "0").ok()?;
        fs::write(parent.join("cgroup.subtree_control"), controllers.join(" ")).ok()?;
        Some(Self { parents: vec![parent], is_unified: true })
    }

    /// Removes the cgroups of services that were killed. The kernel removes none that has a process.
    fn remove_leftovers(&self) {
        for entry in self.parents.iter().filter_map(|parent| parent.read_dir().ok()).flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if let Some((owner, _)) = name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('-'))
                && !Path::new("/proc").join(owner).exists()
            {
                let _ = fs::remove_dir(entry.path());
            }
        }
    }

    /// If no cgroup can be made, the tree is only watched.
    pub(super) fn create(&self, caps: &Caps) -> Cgroup {
        self.try_create(caps).unwrap_or_else(|error| {
            tracing::warn!(%error, "a cgroup could not be made");
            Cgroup { folders: Vec::new(), is_unified: false }
        })
    }

    fn try_create(&self, caps: &Caps) -> io::Result<Cgroup> {
        let name = format!("{PREFIX}{}-{}", process::id(), random_hex(6));
        let mut cgroup = Cgroup { folders: Vec::new(), is_unified: self.is_unified };
        for parent in &self.parents {
            fs::create_dir(parent.join(&name))?;
            cgroup.folders.push(parent.join(&name));
        }
        // An engine that outlived its provider would record the provider's steps as failed, though they may have taken
        // effect. So version 2 kills the whole tree at its cap, and version 1, which cannot, pauses it.
        if self.is_unified {
            cgroup.set("memory.max", caps.memory)?;
            cgroup.set("memory.oom.group", 1)?;
            // A kernel without swap does not have this file.
            let _ = cgroup.set("memory.swap.max", 0);
        } else {
            cgroup.set("memory.limit_in_bytes", caps.memory)?;
            cgroup.set("memory.oom_control", 1)?;
        }
        cgroup.set("pids.max", caps.processes)?;
        Ok(cgroup)
    }
}

/// This process's folder in a controller's hierarchy. Version 2 has no controller's name.
fn own_folder(mount: &Path, own: &str, controller: &str) -> Option<PathBuf> {
    own.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let has_controller = controllers.split(',').any(|name| name == controller);
        if has_controller { Some(mount.join(controller).join(path.trim_start_matches('/'))) } else { None }
    })
}

impl Cgroup {
    /// The files to which a process with one thread writes 0 in order to join.
    pub fn membership_files(&self) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().map(|folder| folder.join(if self.is_unified { "cgroup.procs" } else { "tasks" }))
    }

    pub fn hit(&self) -> Option<Cap> {
        let memory = if self.is_unified { "memory.events" } else { "memory.oom_control" };
        let has_counted = |file: &str, keys: &[&str]| {
            let text = self.file(file).and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
            let mut counts = text.lines().filter_map(|line| line.split_once(' '));
            counts.any(|(name, count)| keys.contains(&name) && count != "0")
        };
        if has_counted(memory, &["oom_kill", "under_oom"]) {
            Some(Cap::Memory)
        } else if has_counted("pids.events", &["max"]) {
            Some(Cap::Processes)
        } else {
            None
        }
    }

    /// Version 1 pauses only a page fault. A system call at the cap fails instead, and `under_oom` does not tell of it.
    /// A kill is always counted.
    pub fn kill_at_cap(&self) {
        if !self.is_unified {
            let _ = self.set("memory.oom_control", 0);
        }
    }

    pub fn release(&self) {
        if !self.is_unified {
            let _ = self.set("memory.limit_in_bytes", -1);
        }
    }

    fn set(&self, file: &str, value: impl ToString) -> io::Result<()> {
        self.file(file).map_or(Ok(()), |path| fs::write(path, value.to_string()))
    }

    /// The path of a control file. In version 1, the prefix of its name says which controller's folder has it.
    fn file(&self, name: &str) -> Option<PathBuf> {
        let index = if self.is_unified { 0 } else { CONTROLLERS.iter().position(|it| name.starts_with(it))? };
        Some(self.folders.get(index)?.join(name))
    }
}

impl Drop for Cgroup {
    fn drop(&mut self) {
        for folder in &self.folders {
            let _ = fs::remove_dir(folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plain files stand for the kernel's, since a machine has only one version of the controllers.
    #[test]
    fn in_version_2_the_service_moves_aside_and_only_if_the_cgroup_is_its_own() {
        let mount = tempfile::tempdir().unwrap();
        let own = mount.path().join("wardian.service");
        let read = |path: PathBuf| fs::read_to_string(path).unwrap();
        fs::create_dir(&own).unwrap();
        fs::write(mount.path().join("cgroup.controllers"), "").unwrap();
        fs::write(own.join("cgroup.controllers"), "io memory pids\n").unwrap();
        fs::write(own.join("cgroup.procs"), format!("1\n{}\n", process::id())).unwrap();
        assert!(Cgroups::below(mount.path(), "0::/wardian.service\n").is_none());

        fs::write(own.join("cgroup.procs"), format!("{}\n", process::id())).unwrap();
        let cgroups = Cgroups::below(mount.path(), "0::/wardian.service\n").unwrap();
        assert_eq!(read(own.join("service/cgroup.procs")), "0");
        assert_eq!(read(own.join("cgroup.subtree_control")), "+memory +pids");

        let cgroup = cgroups.create(&Caps { memory: 4096, processes: 7, ..Caps::default() });
        let folder = &cgroup.folders[0];
        let limits = ["memory.max", "memory.oom.group", "pids.max"].map(|file| read(folder.join(file)));
        assert_eq!(limits, ["4096", "1", "7"]);
        fs::write(folder.join("memory.events"), "max 9\noom_kill 0\n").unwrap();
        assert_eq!(cgroup.hit(), None);
        fs::write(folder.join("memory.events"), "max 9\noom_kill 3\n").unwrap();
        assert_eq!(cgroup.hit(), Some(Cap::Memory));
    }
}
