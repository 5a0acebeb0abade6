//! Maps the paths that a guest knows onto the places where its code is now.

use std::path::{Path, PathBuf};

/// Where code is, if that is not where the guest takes it to be. The default changes no path.
///
/// In a replay the guest sees the recorded run's paths, although the project may have moved.
#[derive(Debug, Clone, Default)]
pub struct Relocation {
    /// Each folder or file as the guest knows it, and its real path.
    moves: Vec<(PathBuf, PathBuf)>,
}

impl Relocation {
    /// Shows the guest what is at the real path `present` as `known`.
    pub fn add(&mut self, known: PathBuf, present: PathBuf) {
        if known != present {
            self.moves.push((known, present));
        }
    }

    /// `None` if the path has not moved.
    pub(super) fn to_present(&self, path: &str) -> Option<String> {
        let moves = self.moves.iter().map(|(known, present)| (known, present));
        replace_prefix(Path::new(path), moves)?.into_os_string().into_string().ok()
    }

    pub(super) fn to_known(&self, path: PathBuf) -> PathBuf {
        let moves = self.moves.iter().map(|(known, present)| (present, known));
        replace_prefix(&path, moves).unwrap_or(path)
    }

    /// Whether the path is a folder above one that has moved. To the guest such a folder still exists.
    pub(super) fn is_above_a_move(&self, path: &str) -> bool {
        self.moves.iter().any(|(known, _)| known.ancestors().skip(1).any(|ancestor| ancestor == Path::new(path)))
    }
}

/// Applies the move whose first path is the longest prefix of `path`.
fn replace_prefix<'a>(path: &Path, moves: impl Iterator<Item = (&'a PathBuf, &'a PathBuf)>) -> Option<PathBuf> {
    let matches = moves.filter_map(|(from, to)| Some((path.strip_prefix(from).ok()?, to)));
    let (rest, to) = matches.min_by_key(|(rest, _)| rest.as_os_str().len())?;
    Some(to.components().chain(rest.components()).collect())
}
