//! Tests that need no cargo. The tests that run cargo are in `host/cli/tests`.

mod link;
mod new;
mod pack;
mod scaffold;

use std::path::Path;

use wardian_project::Project;

use wardian_test_folder::Folder;

fn find(directory: impl AsRef<Path>) -> Project {
    Project::find(directory.as_ref(), &["Cargo.toml"]).unwrap()
}
