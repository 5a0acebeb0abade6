//! A view as bubblewrap's arguments.

use std::path::Path;

use tokio::process::Command;

use super::View;

/// Where the tree finds [`View::temporary`].
pub(super) const TEMPORARY: &str = "/tmp";

/// The command for `bwrap` to run `keeper`, to which the keeper's own arguments can be added.
pub(super) fn command(view: &View, keeper: &Path) -> Command {
    let mut command = Command::new("bwrap");
    // As process 1 the keeper cannot be signalled from within, and its end is the end of all.
    command.args(["--unshare-all", "--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
    command.args(view.networked.then_some("--share-net"));
    command.args(["--proc", "/proc", "--dev", "/dev"]).arg("--bind").arg(&view.temporary).arg(TEMPORARY);

    let read = view.read.iter().map(|path| (path.as_path(), "--ro-bind-try")).chain([(keeper, "--ro-bind")]);
    let mut mounts: Vec<_> = read.chain(view.write.iter().map(|path| (path.as_path(), "--bind-try"))).collect();
    // A folder has to be mounted before whatever is in it.
    mounts.sort_by_key(|(path, _)| *path);
    for folder in &view.list {
        command.arg("--dir").arg(folder);
    }
    for (path, flag) in mounts {
        command.arg(flag).arg(path).arg(path);
    }
    // Root may write the kernel's settings without any capability.
    command.args(["--remount-ro", "/proc", "--remount-ro", "/", "--chdir", "/", "--"]).arg(keeper);
    command
}
