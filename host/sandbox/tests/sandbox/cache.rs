use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;
use wardian_sandbox::Compiler;

use crate::guest;

struct Fixture {
    directory: TempDir,
    component: PathBuf,
}

impl Fixture {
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
    let fixture = Fixture::new();
    fixture.load();
    let [entry] = &fixture.entries()[..] else { panic!("expected one entry") };
    assert_eq!(fixture.compiled().metadata().unwrap().mode() & 0o777, 0o700);
    let original = File::open(entry).unwrap();
    original.set_modified(SystemTime::UNIX_EPOCH).unwrap();

    fixture.load();
    assert_eq!(entry.metadata().unwrap().ino(), original.metadata().unwrap().ino());
    assert!(entry.metadata().unwrap().mtime() > 0);
}

#[test]
fn one_process_compiles_the_same_bytes_once() {
    let fixture = Fixture::new();
    let compiler = fixture.load();
    fs::remove_dir_all(fixture.compiled()).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| compiler.load(&fixture.component).unwrap());
        }
    });
    assert!(!fixture.compiled().exists());

    compiler.load(&guest::write(fixture.directory.path(), "(nop)")).unwrap();
    assert_eq!(fixture.entries().len(), 1, "other bytes at the same path are another program");
}

#[test]
fn a_damaged_entry_is_replaced() {
    let fixture = Fixture::new();
    fixture.load();
    let entry = fixture.entries().remove(0);
    let intact = fs::read(&entry).unwrap();
    let mut flipped = intact.clone();
    flipped[intact.len() / 2] ^= 1;
    for damaged in [&[][..], &intact[..30], &intact[..intact.len() - 1], &flipped] {
        fs::write(&entry, damaged).unwrap();
        fixture.load();
        let replaced = File::open(&entry).unwrap();
        assert!(fs::read(&entry).unwrap() != damaged);
        fixture.load();
        assert_eq!(entry.metadata().unwrap().ino(), replaced.metadata().unwrap().ino());
    }
}

#[test]
fn an_entry_that_others_could_have_written_is_replaced() {
    let fixture = Fixture::new();
    fixture.load();
    let entry = fixture.entries().remove(0);
    fs::set_permissions(&entry, Permissions::from_mode(0o666)).unwrap();
    fixture.load();
    assert_eq!(entry.metadata().unwrap().mode() & 0o777, 0o600);
}

#[test]
fn a_cache_that_cannot_be_written_is_left_alone() {
    let fixture = Fixture::new();
    let in_the_way = fixture.directory.path().join("cache");
    fs::write(&in_the_way, "a file").unwrap();
    fixture.load();
    assert_eq!(fs::read_to_string(in_the_way).unwrap(), "a file");
}

#[test]
fn the_least_recently_used_go_first() {
    let fixture = Fixture::new();
    fs::create_dir_all(fixture.compiled()).unwrap();
    for (name, second) in [("older.cwasm", 1), ("newer.cwasm", 2)] {
        // The files are sparse, so they take no room.
        let file = File::create(fixture.compiled().join(name)).unwrap();
        file.set_len(600 << 20).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(second)).unwrap();
    }
    fixture.load();
    assert!(!fixture.compiled().join("older.cwasm").exists());
    assert_eq!(fixture.entries().len(), 2);
}

#[test]
fn a_name_finds_its_code_only_while_the_entry_is_as_it_was() {
    let fixture = Fixture::new();
    let fresh = || Compiler::new(Some(fixture.directory.path().join("cache"))).unwrap();
    let load = || fresh().load_bytes("the name", fs::read(&fixture.component).unwrap(), &Default::default()).unwrap();
    drop(load());
    assert!(fresh().load_cached("the name").is_some() && fresh().load_cached("another name").is_none());

    let entry = fixture.entries().remove(0);
    let mut flipped = fs::read(&entry).unwrap();
    *flipped.last_mut().unwrap() ^= 1;
    fs::write(fixture.compiled().join("draft"), flipped).unwrap();
    fs::rename(fixture.compiled().join("draft"), &entry).unwrap();
    assert!(fresh().load_cached("the name").is_none());
    drop(load());
    assert!(fresh().load_cached("the name").is_some());
}

#[test]
fn a_file_that_is_rewritten_under_its_old_time_is_read_again() {
    let fixture = Fixture::new();
    let index = fixture.directory.path().join("cache/shortcuts");
    // A file gets an index entry once it is some seconds old.
    let is_indexed = |_| {
        std::thread::sleep(Duration::from_millis(500));
        fixture.load();
        index.exists()
    };
    assert!((0..20).any(is_indexed));

    let before = fixture.component.metadata().unwrap();
    fs::write(&fixture.component, vec![b'x'; before.len() as usize]).unwrap();
    File::open(&fixture.component).unwrap().set_modified(before.modified().unwrap()).unwrap();
    let compiler = Compiler::new(Some(fixture.directory.path().join("cache"))).unwrap();
    assert!(compiler.load(&fixture.component).is_err());
}
