//! Keeps the code of a large package's crate in step with what programs ask of it.
//!
//! Reading a large schema takes seconds. So the crate's `src` also has the words that the package knows, and a record
//! of what was last asked. A build that asks for the same reads only those two.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wardian_rust_cargo::{CrateUsers, KEPT_SCHEMA};

use super::kept_schema::KeptSchema;
use crate::naming::{self, Demand};
use crate::{Layout, Package};

const SOURCES: &str = "src";
const RECORD: &str = "written.json";

/// The sorted checksums of the package's words, in four bytes each. A clash only has the schema read once more.
const VOCABULARY: &str = "vocabulary";

#[derive(Serialize, Deserialize)]
struct Record {
    /// The generator's version, and the checksum of the kept schema.
    origin: (String, u32),
    /// The program's words that are in the vocabulary.
    words: BTreeSet<String>,
    features: BTreeSet<String>,
}

/// What happens to the code of items that are no longer asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Unused {
    Removed,
    /// For a caller that may not have found every user of the crate.
    Kept,
}

/// Writes the code that a crate's users ask for, unless it is there. `on_start` is called before the slow part.
pub fn write_on_demand(users: &CrateUsers, unused: Unused, on_start: impl FnOnce()) -> Result<(), String> {
    let path = users.directory.join(KEPT_SCHEMA);
    let unreadable = |error: io::Error| format!("cannot read {}: {error}", path.display());
    let mut file = File::open(&path).map_err(unreadable)?;
    // Another stack of the project may be building at this moment.
    file.lock().map_err(unreadable)?;
    let mut kept = Vec::new();
    file.read_to_end(&mut kept).map_err(unreadable)?;

    let folder = users.directory.join(SOURCES);
    let mut demand = demand_of(users);
    let last = read_record(&folder, &kept);
    if let Some((record, vocabulary)) = &last {
        if unused == Unused::Kept {
            demand.words.extend(record.words.iter().cloned());
            demand.features.extend(record.features.iter().cloned());
        }
        if known_words(&demand, vocabulary) == record.words && demand.features == record.features {
            return Ok(());
        }
    }
    on_start();
    let (package, layout) = KeptSchema::decode(&kept).map_err(|problem| format!("{}: {problem}", path.display()))?;
    let generated = crate::generate_on_demand(&package, &layout, &demand).map_err(|error| error.to_string())?;
    let vocabulary = last.map_or_else(|| vocabulary_of(&package), |(_, vocabulary)| vocabulary);
    write_sources(&users.directory, generated.files, &vocabulary, &demand, &kept)
}

/// Writes a new crate, which has no item's code yet. Returns the generator's warnings.
pub(super) fn write_new(
    directory: &Path,
    package: &Package,
    layout: &Layout,
    kept: Vec<u8>,
    extra_files: BTreeMap<String, Vec<u8>>,
) -> Result<Vec<String>, String> {
    let demand = Demand::default();
    let generated = crate::generate_on_demand(package, layout, &demand).map_err(|error| error.to_string())?;
    let (sources, mut others): (BTreeMap<_, _>, BTreeMap<_, _>) =
        generated.files.into_iter().partition(|(name, _)| Path::new(name).starts_with(SOURCES));
    write_sources(directory, sources, &vocabulary_of(package), &demand, &kept)?;
    others.insert(KEPT_SCHEMA.into(), kept);
    others.extend(extra_files);
    super::generate::write_files(directory, &others)?;
    Ok(generated.warnings)
}

/// A file that cannot be read is left for rustc to report.
fn demand_of(users: &CrateUsers) -> Demand {
    let mut words = BTreeSet::new();
    for source in users.sources.iter().filter_map(|path| fs::read_to_string(path).ok()) {
        let distinct = BTreeSet::from_iter(naming::words_in(&source));
        words.extend(distinct.into_iter().map(str::to_owned));
    }
    Demand { words, features: users.features.clone() }
}

/// The record and the vocabulary, unless they come from another schema or another generator.
fn read_record(folder: &Path, kept: &[u8]) -> Option<(Record, Vec<[u8; 4]>)> {
    let record: Record = serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()?;
    if record.origin != origin(kept) {
        return None;
    }
    Some((record, fs::read(folder.join(VOCABULARY)).ok()?.as_chunks().0.to_vec()))
}

/// Makes the crate's `src` hold those of `files` that belong there, and nothing else. The record is written last.
fn write_sources(
    directory: &Path,
    mut files: BTreeMap<String, Vec<u8>>,
    vocabulary: &[[u8; 4]],
    demand: &Demand,
    kept: &[u8],
) -> Result<(), String> {
    files.retain(|name, _| Path::new(name).starts_with(SOURCES));
    files.insert(format!("{SOURCES}/{VOCABULARY}"), vocabulary.concat());

    let folder = directory.join(SOURCES);
    let wanted: BTreeSet<PathBuf> = files.keys().map(|name| directory.join(name)).collect();
    let record_path = folder.join(RECORD);
    let present = walkdir::WalkDir::new(&folder).follow_root_links(false).into_iter().flatten();
    let present = present.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    let mut unwanted = Vec::from_iter(present.filter(|path| !wanted.contains(path)));
    // The record goes first, so that an interruption leaves no record that claims missing files.
    unwanted.sort_by_key(|path| *path != record_path);
    for path in unwanted {
        fs::remove_file(&path).map_err(|error| format!("cannot remove {}: {error}", path.display()))?;
    }
    super::generate::write_files(directory, &files)?;

    let words = known_words(demand, vocabulary);
    let record = Record { origin: origin(kept), words, features: demand.features.clone() };
    let record = serde_json::to_vec(&record).map_err(|error| error.to_string())?;
    super::generate::write_files(&folder, &BTreeMap::from([(RECORD.into(), record)]))
}

fn vocabulary_of(package: &Package) -> Vec<[u8; 4]> {
    let words = naming::vocabulary(package, &naming::item_paths(package));
    Vec::from_iter(BTreeSet::from_iter(words.iter().map(|word| key_of(word))))
}

fn known_words(demand: &Demand, vocabulary: &[[u8; 4]]) -> BTreeSet<String> {
    demand.words.iter().filter(|word| vocabulary.binary_search(&key_of(word)).is_ok()).cloned().collect()
}

fn origin(kept: &[u8]) -> (String, u32) {
    (env!("CARGO_PKG_VERSION").into(), checksum(kept))
}

fn key_of(word: &str) -> [u8; 4] {
    checksum(word.as_bytes()).to_be_bytes()
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
