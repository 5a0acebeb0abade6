//! Finds the source files that reports quote. A guest chooses their names, so only what is plainly source is read.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::Dir;
use wardian_project::{Program, Project};

/// Each report masks the whole file, and one that is larger than this was not written by a person.
const MAX_SOURCE_BYTES: u64 = 2 << 20;

/// The most leading folders that are stripped from a site's path, however long a path the guest gives.
const MAX_FOLDERS_STRIPPED: usize = 16;

/// Where a program's source is. Nothing outside the folders named here is read, nor any hidden file or folder in them.
#[derive(Debug, Clone, Default)]
pub enum Sources {
    /// Reports give their sites, but quote no lines.
    #[default]
    None,
    /// Sites are relative to this folder, in which the program was built.
    Workspace(PathBuf),
    /// The program was built elsewhere, perhaps as a member of a larger workspace. A site is looked for in this folder,
    /// with fewer and fewer of its own leading folders.
    Project(PathBuf),
    /// A site is relative to `root`, or else is absolute and in `code`, as one in another package of a workspace is.
    Interpreted { root: PathBuf, code: Vec<PathBuf> },
}

impl Sources {
    pub fn of_program(project: &Project, program: &Program) -> Self {
        let root = program.files.root.clone();
        match &program.interpreted {
            Some(interpreted) => {
                let mut code = interpreted.code.clone();
                code.push(project.root_directory().to_owned());
                Sources::Interpreted { root, code }
            }
            None if program.files.is_prebuilt => Sources::Project(project.root_directory().to_owned()),
            None => Sources::Workspace(root),
        }
    }

    pub(crate) fn root(&self) -> Option<&Path> {
        match self {
            Sources::None => None,
            Sources::Workspace(root) | Sources::Project(root) | Sources::Interpreted { root, .. } => Some(root),
        }
    }

    pub(crate) fn read(&self, file: &str) -> Option<String> {
        let (root, strips) = match self {
            Sources::None => return None,
            Sources::Workspace(root) => (root, false),
            Sources::Project(root) => (root, true),
            Sources::Interpreted { root, code } => return read_code(&root.join(file), code),
        };
        let file = PathBuf::from(file.replace('\\', "/"));
        // Debug information has the paths of the machine that built the program.
        let relative = match file.strip_prefix(root) {
            Ok(relative) => relative,
            Err(_) if strips => file.strip_prefix("/").unwrap_or(&file),
            Err(_) => &file,
        };
        let names = visible_names(relative)?;
        let root = Dir::open_ambient_dir(root, ambient_authority()).ok()?;
        // Shortened, an SDK's `src/lib.rs` would be taken for the program's, and a bare file name for anything.
        let strips = strips && !names.iter().any(|name| ["sdks", "rustc"].map(Path::new).contains(name));
        let max_stripped = if strips { names.len().saturating_sub(2).min(MAX_FOLDERS_STRIPPED) } else { 0 };
        (0..=max_stripped).find_map(|stripped| read_within(&root, &names[stripped..].iter().collect::<PathBuf>()))
    }
}

/// Reads a file that is below one of the folders in `code`.
fn read_code(file: &Path, code: &[PathBuf]) -> Option<String> {
    code.iter().find_map(|folder| {
        let relative = file.strip_prefix(folder).ok()?;
        visible_names(relative)?;
        read_within(&Dir::open_ambient_dir(folder, ambient_authority()).ok()?, relative)
    })
}

/// The names in a path, if it is relative, never goes up, and has none that is hidden.
fn visible_names(path: &Path) -> Option<Vec<&Path>> {
    if wardian_grants::is_hidden(path) {
        return None;
    }
    let parts = path.components().filter(|part| *part != Component::CurDir);
    parts
        .map(|part| match part {
            Component::Normal(name) if !name.as_encoded_bytes().starts_with(b".") => Some(Path::new(name)),
            _ => None,
        })
        .collect()
}

fn read_within(root: &Dir, path: &Path) -> Option<String> {
    // A link may lead to a hidden file. cap-std refuses one that leaves the root.
    let path = root.canonicalize(path).ok()?;
    visible_names(&path)?;
    // Opening a pipe would block.
    let metadata = root.metadata(&path).ok()?;
    if !metadata.is_file() || metadata.len() > MAX_SOURCE_BYTES {
        return None;
    }
    let mut text = String::new();
    root.open(&path).ok()?.take(MAX_SOURCE_BYTES).read_to_string(&mut text).ok()?;
    Some(text)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn reads_only_visible_files_under_the_root() {
        let outer = tempfile::tempdir().unwrap();
        let root = outer.path().join("my project");
        for file in
            ["my project/src/lib.rs", "my project/.env", "my project/.git/config", "my project/prod.env", "outside.rs"]
        {
            let path = outer.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "text").unwrap();
        }
        symlink("../.env", root.join("src/hidden.rs")).unwrap();
        symlink("../../outside.rs", root.join("src/out.rs")).unwrap();
        fs::File::create(root.join("src/huge.rs")).unwrap().set_len(MAX_SOURCE_BYTES + 1).unwrap();

        let workspace = Sources::Workspace(root.clone());
        let project = Sources::Project(root.clone());
        let check = |file: &str, expected| {
            assert_eq!([&workspace, &project].map(|sources| sources.read(file).is_some()), expected, "{file}");
        };
        for file in ["src/lib.rs", "./src/lib.rs", "src\\lib.rs", root.join("src/lib.rs").to_str().unwrap()] {
            check(file, [true, true]);
        }
        check("infra/app/src/lib.rs", [false, true]);
        for file in ["", "src", ".env", ".git/config", "../outside.rs", "src/hidden.rs", "src/out.rs", "src/huge.rs"] {
            check(file, [false, false]);
        }
        check("prod.env", [false, false]);
        check("sdks/wardian/src/lib.rs", [false, false]);
        check("/rustc/abc/library/std/src/lib.rs", [false, false]);
        check("/builder/app/src/lib.rs", [false, true]);
    }

    #[test]
    fn reads_an_interpreted_programs_files_only_where_its_code_is() {
        let workspace = tempfile::tempdir().unwrap();
        let at = |path: &str| workspace.path().join(path);
        for file in ["infra/index.ts", "shared/names.ts", "shared/.env", "other/keys.ts"] {
            fs::create_dir_all(at(file).parent().unwrap()).unwrap();
            fs::write(at(file), file).unwrap();
        }
        let sources = Sources::Interpreted { root: at("infra"), code: vec![at("shared"), at("infra")] };
        let read_absolute = |file| sources.read(at(file).to_str().unwrap());

        assert_eq!(sources.read("index.ts").unwrap(), "infra/index.ts");
        assert_eq!(read_absolute("shared/names.ts").unwrap(), "shared/names.ts");
        for file in ["shared/.env", "other/keys.ts", "shared/../other/keys.ts"] {
            assert_eq!(read_absolute(file), None, "{file}");
        }
        assert_eq!(sources.read("../other/keys.ts"), None);
    }
}
