//! Which project a component was built for.
//!
//! In a shared target directory cargo does not tell two packages of one name apart: it calls the second fresh and
//! hands back the first one's component. Deploying that would delete the stack's resources. So a note beside the
//! component names its manifest, and the component's time shows whether the note still describes it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// Whether this very file is known to have been built from another manifest.
pub(super) fn is_foreign(component: &Path, manifest: &Path) -> bool {
    let (Some(time), Ok(note)) = (modified(component), fs::read_to_string(note_path(component))) else { return false };
    note.split_once('\n').is_some_and(|(noted, origin)| noted == time && origin != manifest.to_string_lossy())
}

pub(super) fn record(component: &Path, manifest: &Path) {
    let Some(time) = modified(component) else { return };
    let (path, note) = (note_path(component), format!("{time}\n{}", manifest.to_string_lossy()));
    if !fs::read_to_string(&path).is_ok_and(|found| found == note) {
        // A target directory that cannot be written to is not one that another project builds in.
        _ = fs::write(path, note);
    }
}

fn note_path(component: &Path) -> PathBuf {
    component.with_extension("origin")
}

fn modified(component: &Path) -> Option<String> {
    Some(component.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos().to_string())
}
