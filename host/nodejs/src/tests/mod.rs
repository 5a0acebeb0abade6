//! Projects on disk, as the package managers lay them out.

mod code;
mod installed;
mod settings;

use wardian_project::Project;
use wardian_test_folder::Folder;

const PROJECT_FILE: &str = "name: app\nruntime: nodejs\n";

fn project_in(folder: &Folder, path: &str) -> Project {
    Project::find(&folder.path(path), &[]).unwrap()
}
