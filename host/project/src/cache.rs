//! Where Wardian keeps what it can make again.

use std::env;
use std::path::{self, PathBuf};

use etcetera::BaseStrategy;

/// The folder for compiled components: `WARDIAN_CACHE_DIR`, or else `wardian` in the user's cache folder.
///
/// It may not exist yet. A user with no home has none: the cache holds machine code, so a folder that others can
/// write to, such as the temporary one, is no substitute.
pub fn cache_dir() -> Option<PathBuf> {
    match env::var_os("WARDIAN_CACHE_DIR").filter(|value| !value.is_empty()) {
        Some(chosen) => path::absolute(chosen).ok(),
        None => Some(etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join("wardian")),
    }
}
