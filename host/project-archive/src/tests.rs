use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use walkdir::WalkDir;
use wardian_project::{LanguageName, Project, ProjectFile, Shipment};

use super::*;

fn project_with(files: &[&str]) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap().join("my shop");
    write(&root, "Pulumi.yaml", "name: shop\nruntime: wasm\n");
    for file in files {
        write(&root, file, file);
    }
    (folder, root)
}

fn write(root: &Path, file: &str, text: &str) {
    fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
    fs::write(root.join(file), text).unwrap();
}

fn packed(root: &Path) -> Result<Packed, PackError> {
    let project = Project::find(root, &[]).unwrap();
    let file = ProjectFile::of_program(root).unwrap().unwrap();
    let shipment = Shipment { source_root: root.to_owned(), ..Shipment::default() };
    pack(
        &project,
        &file,
        ProgramSource::Interpreted(LanguageName::Nodejs, shipment),
        Vec::new(),
        &[root.join("private")],
    )
}

/// Reads an archive as a service does, and checks it out in `folder/files`.
fn unpack(packed: &Packed, folder: &Path) {
    let content = |digest: &Digest| packed.content(digest).unwrap().unwrap();
    let manifest = Manifest::parse(&packed.manifest).unwrap();
    let tree = Tree::read(&manifest, manifest.listings.iter().map(|digest| Ok(content(digest)))).unwrap();
    let objects = Objects::open(folder.join("objects")).unwrap();
    for (digest, executable) in objects.missing(&tree).into_keys() {
        objects.add(&digest, executable, &content(&digest)).unwrap();
    }
    check_out(&tree, &objects, &folder.join("files")).unwrap();
}

/// Each file's text and whether it is executable, through any links.
fn files_in(root: &Path) -> BTreeMap<String, (String, bool)> {
    let files = WalkDir::new(root).follow_links(true).into_iter().flatten().filter(|it| it.file_type().is_file());
    let describe = |entry: walkdir::DirEntry| {
        let is_executable = entry.metadata().unwrap().permissions().mode() & 0o100 != 0;
        let name = entry.path().strip_prefix(root).unwrap().display().to_string();
        (name, (fs::read_to_string(entry.path()).unwrap(), is_executable))
    };
    files.map(describe).collect()
}

#[test]
fn hidden_names_credentials_and_build_products_stay_behind() {
    let kept =
        [".editorconfig", "Pulumi.yaml", "node_modules/a/.npmrc.example", "site/.well-known/a", "site/é \n.html"];
    let left = [".env", ".git/config", "Pulumi.dev.yaml", "a.token", "app/.env", "app/.npmrc", "big.iso", "private"];
    let built = ["target/CACHEDIR.TAG", "target/a.wasm", "venv/pyvenv.cfg", "app/__pycache__/a.pyc"];
    let (folder, root) = project_with(&[&kept[..1], &kept[2..], &left, &built].concat());
    write(&root, ".wardianignore", "\u{feff}*.iso\r!.editorconfig\r\n!.env\r\n!private\r\n");
    let packed = packed(&root).unwrap();
    unpack(&packed, folder.path());
    assert_eq!(Vec::from_iter(files_in(&folder.path().join("files/shop")).into_keys()), kept);

    let withheld = [".env", ".git", ".wardianignore", "Pulumi.dev.yaml", "a.token", "app/.env", "app/.npmrc"];
    assert_eq!(Manifest::parse(&packed.manifest).unwrap().withheld, withheld.map(|name| format!("shop/{name}")));
}

#[test]
fn a_link_out_of_the_project_and_a_file_that_changes_are_errors() {
    let (folder, root) = project_with(&["index.ts"]);
    let before = packed(&root).unwrap();
    write(&root, "index.ts", "edited");
    assert!(matches!(before.content(&Digest::of(b"index.ts")), Err(PackError::Changed(_))));
    symlink(folder.path(), root.join("out")).unwrap();
    assert!(matches!(packed(&root), Err(PackError::LinkOut { .. })));
}

#[test]
fn one_new_file_changes_few_of_many_listings() {
    let names = Vec::from_iter((0..3000).map(|index| format!("files/{index}")));
    let (_folder, root) = project_with(&Vec::from_iter(names.iter().map(String::as_str)));
    let listings = || Manifest::parse(&packed(&root).unwrap().manifest).unwrap().listings;
    let before = listings();
    write(&root, "files/1500a", "");
    assert!(before.len() > 5 && listings().iter().filter(|it| !before.contains(it)).count() == 1);
}

#[derive(Debug, Clone)]
enum Change {
    Write { path: String, text: String, is_executable: bool },
    Link { path: String, target: String },
    Remove(String),
}

fn changes() -> impl Strategy<Value = Vec<Change>> {
    let path = || "[ab]( |-|/[ab]){0,2}";
    let change = prop_oneof![
        (path(), "[xy]?", any::<bool>()).prop_map(|(path, text, is_executable)| Change::Write {
            path,
            text,
            is_executable
        }),
        (path(), path()).prop_map(|(path, target)| Change::Link { path, target }),
        path().prop_map(Change::Remove),
    ];
    prop::collection::vec(change, 1..20)
}

/// A change that the folder does not allow, such as a file below a file, is left out.
fn apply(change: Change, root: &Path) -> std::io::Result<()> {
    match change {
        Change::Write { path, text, is_executable } => {
            fs::create_dir_all(root.join(&path).parent().unwrap())?;
            fs::write(root.join(&path), text)?;
            fs::set_permissions(root.join(path), fs::Permissions::from_mode(if is_executable { 0o755 } else { 0o644 }))
        }
        Change::Link { path, target } => symlink(root.join(target), root.join(path)),
        Change::Remove(path) => fs::remove_dir_all(root.join(&path)).or_else(|_| fs::remove_file(root.join(path))),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(21), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_checkout_follows_every_change_to_its_project(changes in changes()) {
        let (folder, root) = project_with(&[]);
        for change in changes {
            let _ = apply(change, &root);
            unpack(&packed(&root).unwrap(), folder.path());
            prop_assert_eq!(files_in(&folder.path().join("files/shop")), files_in(&root));
        }
    }
}
