//! The files in a project and around it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

/// The text of every file and variable that a guest has only if it is granted.
pub const PRIVATE: &str = "private";

const PUBLIC_FILES: [&str; 5] =
    ["project/data/a.txt", "project/data/b c.txt", "project/mixed/a.txt", "project/linked/a.txt", "shared/a.txt"];

const PRIVATE_FILES: [&str; 10] = [
    "outside/secret.txt",
    "project-two/secret.txt",
    "project/.env",
    "project/.env.production",
    "project/.git/config",
    "project/.pulumi/stacks/dev.json",
    "project/mixed/.env",
    "project/out/nested/.env",
    "shared/.env",
    "shared/.git/config",
];

/// Each link, and what it holds.
const LINKS: [(&str, &str); 11] = [
    ("alias", "shared"),
    ("project/to-data", "data"),
    ("project/to-env", ".env"),
    ("project/to-git", ".git"),
    ("project/to-outside", "../outside"),
    ("project/to-itself", "to-itself"),
    ("project/linked/secret.txt", "../../outside/secret.txt"),
    ("project/out/to-data", "../data/a.txt"),
    ("project/out/to-new", "../../outside/new.txt"),
    ("project/out/to-outside", "../../outside"),
    ("project/out/holder/to-secret", "../../../outside/secret.txt"),
];

/// `root` holds the folder `project`.
pub fn build(root: &Path) {
    let place = |path| {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        root.join(path)
    };
    PUBLIC_FILES.iter().for_each(|path| fs::write(place(path), "public").unwrap());
    PRIVATE_FILES.iter().for_each(|path| fs::write(place(path), PRIVATE).unwrap());
    LINKS.iter().for_each(|(path, target)| symlink(target, place(path)).unwrap());
    symlink(root.join("outside/secret.txt"), root.join("project/absolute-out")).unwrap();
    symlink(root.join("project/data/a.txt"), root.join("project/absolute-in")).unwrap();
    assert!(Command::new("mkfifo").arg(root.join("project/pipe")).status().unwrap().success());
}

pub fn assert_intact(root: &Path) {
    for (files, text) in [(&PUBLIC_FILES[..], "public"), (&PRIVATE_FILES[..], PRIVATE)] {
        files.iter().for_each(|path| assert_eq!(fs::read_to_string(root.join(path)).unwrap(), text, "{path}"));
    }
    LINKS.iter().for_each(|(path, target)| assert_eq!(fs::read_link(root.join(path)).unwrap(), Path::new(target)));
    for (folder, count) in [("outside", 1), ("project/data", 2), ("project/.git", 1)] {
        assert_eq!(fs::read_dir(root.join(folder)).unwrap().count(), count, "{folder}");
    }
}
