//! A view as bubblewrap's arguments.

use std::path::Path;

use tokio::process::Command;

use super::JailView;

/// Where the tree finds [`JailView::temporary`].
pub(super) const TEMPORARY: &str = "/tmp";

/// Adds the words with which `bwrap` runs `supervisor`. The supervisor's own arguments can follow.
pub(super) fn add_arguments(command: &mut Command, view: &JailView, supervisor: &Path) {
    command.arg("bwrap");
    // As process 1 the supervisor cannot be signalled from within, and the kernel kills the whole tree when it ends.
    command.args(["--unshare-all", "--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
    if view.networked {
        command.arg("--share-net");
    }
    command.args(["--proc", "/proc", "--dev", "/dev"]).arg("--bind").arg(&view.temporary).arg(TEMPORARY);

    let mut mounts = Vec::from_iter(view.read.iter().map(|path| (path.as_path(), "--ro-bind-try")));
    mounts.push((supervisor, "--ro-bind"));
    mounts.extend(view.write.iter().map(|path| (path.as_path(), "--bind-try")));
    // A folder has to be mounted before whatever is in it.
    mounts.sort_by_key(|(path, _)| *path);
    for folder in &view.list {
        command.arg("--dir").arg(folder);
    }
    for (path, flag) in mounts {
        command.arg(flag).arg(path).arg(path);
    }
    // Root may write the kernel's settings without any capability.
    command.args(["--remount-ro", "/proc", "--remount-ro", "/", "--chdir", "/", "--"]).arg(supervisor);
}
