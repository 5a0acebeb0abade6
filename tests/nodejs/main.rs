//! TypeScript and JavaScript programs in the sandbox, with real Node.js as the control.

mod builtins;

use std::path::PathBuf;

use wardian_harness::Tools;

/// A path in this suite's folder.
fn in_suite(path: &str) -> PathBuf {
    Tools::checkout().join("tests/nodejs").join(path)
}
