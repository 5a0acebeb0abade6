//! The examples with the real AWS and Kubernetes providers, against servers on loopback.

mod aws;
mod cluster;
mod deployer;
mod example;
mod figures;
mod kubernetes;
mod moto;

use std::path::PathBuf;

use wardian_harness::Tools;
use wardian_service_tests::free_port;

/// A path in what `cloud-setup.sh` installs.
fn installed(path: &str) -> PathBuf {
    let path = Tools::cache().join("clouds").join(path);
    assert!(path.exists(), "{} is missing: run `make cloud-test`", path.display());
    path
}
