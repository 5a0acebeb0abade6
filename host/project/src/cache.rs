//! The location of Wardian's cache.

use std::env;
use std::path::{self, PathBuf};

use etcetera::BaseStrategy;

/// The folder for compiled components: `WARDIAN_CACHE_DIR`, or else `wardian` in the user's cache folder.
///
/// The folder may not exist yet. Returns `None` for a user with no home folder: the cache holds machine code, so a
/// folder that others can write to, such as the temporary folder, is no substitute.
pub fn cache_dir() -> Option<PathBuf> {
    if let Some(chosen) = env::var_os("WARDIAN_CACHE_DIR").filter(|value| !value.is_empty()) {
        return path::absolute(chosen).ok();
    }
    let platform = etcetera::base_strategy::choose_native_strategy().ok()?;
    Some(platform.cache_dir().join("wardian"))
}
