//! Tests that need no cargo. The tests that run cargo are in `host/cli/tests`.

mod folder;
mod link;
mod new;
mod pack;
mod scaffold;

use std::path::Path;

use wardian_project::Project;

use self::folder::Folder;

fn find(directory: impl AsRef<Path>) -> Project {
    Project::find(directory.as_ref(), &["Cargo.toml"]).unwrap()
}
