use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;
use wardian_sandbox::Compiler;

use crate::guest;

struct Home {
    directory: TempDir,
    component: PathBuf,
}

impl Home {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self { component: guest::write(directory.path(), ""), directory }
    }

    fn compiled(&self) -> PathBuf {
        self.directory.path().join("cache/compiled")
    }

    /// Loads the component as a new process would.
    fn load(&self) -> Compiler {
        let compiler = Compiler::new(Some(self.directory.path().join("cache"))).unwrap();
        compiler.load(&self.component).unwrap();
        compiler
    }

    fn entries(&self) -> Vec<PathBuf> {
        fs::read_dir(self.compiled()).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

#[test]
fn a_second_process_uses_the_entry_and_marks_it_as_used() {
    let home = Home::new();
    home.load();
    let [entry] = &home.entries()[..] else { panic!("expected one entry") };
    assert_eq!(home.compiled().metadata().unwrap().mode() & 0o777, 0o700);
    let held = File::open(entry).unwrap();
    held.set_modified(SystemTime::UNIX_EPOCH).unwrap();

    home.load();
    assert_eq!(entry.metadata().unwrap().ino(), held.metadata().unwrap().ino());
    assert!(entry.metadata().unwrap().mtime() > 0);
}

#[test]
fn one_process_compiles_the_same_bytes_once() {
    let home = Home::new();
    let compiler = home.load();
    fs::remove_dir_all(home.compiled()).unwrap();
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| compiler.load(&home.component).unwrap()))));
    assert!(!home.compiled().exists());

    compiler.load(&guest::write(home.directory.path(), "(nop)")).unwrap();
    assert_eq!(home.entries().len(), 1, "other bytes at the same path are another program");
}

#[test]
fn a_damaged_entry_heals() {
    let home = Home::new();
    home.load();
    let entry = home.entries().remove(0);
    let sound = fs::read(&entry).unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for damaged in [&[][..], &sound[..30], &sound[..sound.len() - 1], &flipped] {
        fs::write(&entry, damaged).unwrap();
        home.load();
        let healed = File::open(&entry).unwrap();
        assert!(fs::read(&entry).unwrap() != damaged);
        home.load();
        assert_eq!(entry.metadata().unwrap().ino(), healed.metadata().unwrap().ino());
    }
}

#[test]
fn an_entry_that_others_could_have_written_is_replaced() {
    let home = Home::new();
    home.load();
    let entry = home.entries().remove(0);
    fs::set_permissions(&entry, Permissions::from_mode(0o666)).unwrap();
    home.load();
    assert_eq!(entry.metadata().unwrap().mode() & 0o777, 0o600);
}

#[test]
fn a_cache_that_cannot_be_written_is_left_alone() {
    let home = Home::new();
    let in_the_way = home.directory.path().join("cache");
    fs::write(&in_the_way, "a file").unwrap();
    home.load();
    assert_eq!(fs::read_to_string(in_the_way).unwrap(), "a file");
}

#[test]
fn the_least_recently_used_go_first() {
    let home = Home::new();
    fs::create_dir_all(home.compiled()).unwrap();
    for (name, second) in [("older.cwasm", 1), ("newer.cwasm", 2)] {
        // The files are sparse, so they take no room.
        let file = File::create(home.compiled().join(name)).unwrap();
        file.set_len(600 << 20).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(second)).unwrap();
    }
    home.load();
    assert!(!home.compiled().join("older.cwasm").exists());
    assert_eq!(home.entries().len(), 2);
}

#[test]
fn a_name_finds_its_code_only_while_the_entry_is_as_it_was() {
    let home = Home::new();
    let fresh = || Compiler::new(Some(home.directory.path().join("cache"))).unwrap();
    let load = || fresh().load_bytes("the name", fs::read(&home.component).unwrap(), &Default::default()).unwrap();
    drop(load());
    assert!(fresh().recall("the name").is_some() && fresh().recall("another name").is_none());

    let entry = home.entries().remove(0);
    let mut flipped = fs::read(&entry).unwrap();
    *flipped.last_mut().unwrap() ^= 1;
    fs::write(home.compiled().join("draft"), flipped).unwrap();
    fs::rename(home.compiled().join("draft"), &entry).unwrap();
    assert!(fresh().recall("the name").is_none());
    drop(load());
    assert!(fresh().recall("the name").is_some());
}

#[test]
fn a_file_that_is_rewritten_under_its_old_time_is_read_again() {
    let home = Home::new();
    let shortcuts = home.directory.path().join("cache/shortcuts");
    // A file gets a shortcut once it is some seconds old.
    let has_shortcut = |_| {
        std::thread::sleep(Duration::from_millis(500));
        home.load();
        shortcuts.exists()
    };
    assert!((0..20).any(has_shortcut));

    let before = home.component.metadata().unwrap();
    fs::write(&home.component, vec![b'x'; before.len() as usize]).unwrap();
    File::open(&home.component).unwrap().set_modified(before.modified().unwrap()).unwrap();
    let compiler = Compiler::new(Some(home.directory.path().join("cache"))).unwrap();
    assert!(compiler.load(&home.component).is_err());
}
