//! Certificates for servers on loopback.

use std::path::Path;
use std::process::Command;

use wardian_harness::Running;

/// Writes a key and its self-signed certificate to these files of a folder. It is for 127.0.0.1, and for no name.
pub fn write_certificate(folder: &Path, key: &str, certificate: &str) {
    let mut openssl = Command::new("openssl");
    openssl.args("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=wardian".split(' '));
    openssl.args(["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"]);
    openssl.args(["-keyout", key, "-out", certificate]);
    Running::start(openssl.current_dir(folder)).finish().assert_ok();
}
