//! The unit that the archive has for systemd.

use std::fs;
use std::process::Command;

use wardian_harness::{Cli, Tools};

use crate::succeed;

fn unit() -> String {
    fs::read_to_string(Tools::checkout().join("host/cli/packaging/wardian.service")).unwrap()
}

/// The whole minutes that follow `before` in a text.
fn minutes_after(text: &str, before: &str) -> u32 {
    let rest = text.split_once(before).expect(before).1;
    rest.split_once('m').unwrap().0.parse().unwrap()
}

#[test]
fn systemd_finds_nothing_wrong_with_it() {
    let cli = Cli::for_runtime("outside", "wasm".into());
    let file = cli.scratch("wardian.service");
    // The executable must exist.
    fs::write(&file, unit().replace("/usr/local/bin/wardian", &format!("{:?}", Tools::wardian()))).unwrap();
    let verified = succeed(Command::new("systemd-analyze").arg("verify").arg(&file));
    assert!(!verified.text().contains("wardian.service"), "{verified}");
}

#[test]
fn systemd_waits_for_longer_than_the_service_drains() {
    let help = succeed(Command::new(Tools::wardian()).args(["serve", "--help"])).stdout;
    let default_of = |option| minutes_after(help.split_once(option).expect(option).1, "[default: ");
    let longest = default_of("--drain-time") + default_of("--cancel-time");
    assert!(minutes_after(&unit(), "TimeoutStopSec=") > longest, "{help}");
    assert!(unit().contains("\nKillMode=mixed\n"));
}
