//! Identities and files that will not do.

use std::fs;
use std::path::Path;

use serde_json::json;
use wardian_harness::{Engine, Running};

use crate::case::Case;

#[test]
fn a_recording_that_cannot_be_opened_gets_one_clear_error() {
    let (mut case, other) = (Case::new(Engine::MockGrpc, "order"), Case::new(Engine::MockGrpc, "order"));
    case.stack.up().assert_ok();
    let (whole, key) = (fs::read(case.recording()).unwrap(), case.stack.scratch("key.txt"));
    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 1;
    let seal = |plain: &[u8]| age::encrypt(&case.recipient.parse::<age::x25519::Recipient>().unwrap(), plain).unwrap();

    let check = |bytes: &[u8], key: &Path, words: &str| {
        let file = case.stack.scratch("given.age");
        fs::write(&file, bytes).unwrap();
        let finished = Running::start(case.command(file).arg("-i").arg(key)).finish();
        assert!(finished.status.code() == Some(2) && finished.stdout.is_empty(), "{finished}");
        assert!(finished.stderr.contains(words) && finished.stderr.lines().count() == 1, "{finished}");
    };
    check(&whole, &other.stack.scratch("key.txt"), "no key opens it");
    check(&whole, &case.recording(), "not a file of age secret keys");
    check(&whole[..whole.len() - 1], &key, "cut short or damaged");
    check(&whole[..30], &key, "cut short or damaged");
    check(&damaged, &key, "cut short or damaged");
    check(b"name: recorded\n", &key, "it is not a recording");
    check(&seal(b"a letter"), &key, "it is not a recording");
    check(&seal(b"wardian recording 999\nanything"), &key, "upgrade Wardian");
}

#[test]
fn a_run_that_cannot_be_recorded_does_not_start() {
    let mut case = Case::new(Engine::MockGrpc, "order");
    let (dir, file) = (case.stack.scratch("recordings"), case.stack.scratch("key.txt"));
    for (record, words) in [
        (json!({"dir": dir}), "needs a key"),
        (json!({"dir": dir, "recipients": [case.recipient, "AGE-SECRET-KEY-1OOPS"]}), "recipient 2"),
        (json!({"dir": file, "recipients": case.recipient}), "set `record.dir` to a folder"),
    ] {
        let live = case.stack.option("record", record).up();
        live.assert_failed().assert_says(words).assert_never_says("OOPS").assert_changes(&[]);
    }
    assert!(!dir.exists());
}

#[test]
fn the_environment_alone_can_have_a_run_recorded() {
    let mut case = Case::new(Engine::Real, "order");
    let (dir, passphrase) = (case.stack.scratch("recordings"), "a pass phrase");
    case.stack.option("record", json!(null));
    case.stack.cli().env("WARDIAN_RECORD_DIR", dir).env("WARDIAN_RECORD_PASSPHRASE", passphrase);
    case.stack.preview().assert_ok().assert_says("dev-0001-preview.age");

    assert!(case.replay().stderr.contains("set WARDIAN_RECORD_PASSPHRASE"));
    let replayed = Running::start(case.command(case.recording()).env("WARDIAN_RECORD_PASSPHRASE", passphrase)).finish();
    assert!(replayed.assert_ok().stdout.contains("The preview of `recorded/dev` succeeds"));
}
