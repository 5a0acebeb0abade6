//! The examples with the real AWS and Kubernetes providers, against servers on loopback.

mod aws;
mod cluster;
mod deployer;
mod example;
mod figures;
mod kubernetes;
mod moto;

use std::net::TcpListener;
use std::path::PathBuf;

use wardian_harness::Tools;

/// A path in what `cloud-setup.sh` installs.
fn installed(path: &str) -> PathBuf {
    let path = Tools::cache().join("clouds").join(path);
    assert!(path.exists(), "{} is missing: run `make cloud-test`", path.display());
    path
}

/// For a server that cannot say which port the system gave it.
fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
