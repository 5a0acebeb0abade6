//! Guests that call the WIT directly.

use crate::host::check;
use crate::row::Expect::*;

#[test]
fn forged_handles_and_malformed_values() {
    let (entity, malformed) = (Fails("trap", "named entity"), Fails("trap", "malformed value"));
    check(&[
        ("raw forged-draft", Fails("trap", "unknown handle")),
        ("raw foreign-handle", Fails("trap", "wrong type")),
        ("raw reused-draft", Fails("trap", "unknown handle")),
        ("raw forged-owner", entity),
        ("raw forged-entity", entity),
        ("raw forged-dependency", entity),
        ("raw forged-seal", entity),
        ("raw forged-log", entity),
        ("raw forged-failure", Fails("trap", "named failure 12345")),
        ("raw forged-recovery", Fails("trap", "named failure 12345")),
        ("raw unsubmitted", Fails("abandoned", "`made`")),
        ("raw no-nodes", malformed),
        ("raw short-list", malformed),
        ("raw spare-nodes", malformed),
        ("raw no-map", Fails("invalid", "")),
        ("raw bottomless", Exceeds("value-depth")),
        ("raw marker", Fails("invalid", "")),
        ("raw signature", Fails("invalid", "")),
        ("raw bad-text", Fails("trap", "utf-8")),
        ("raw bad-pointer", Fails("trap", "out of bounds")),
        ("raw bad-case", Fails("trap", "discriminant")),
    ]);
}

#[test]
fn the_host_holds_no_more_than_a_guests_memory() {
    check(&[
        ("raw aliased | memory=8MiB", Exceeds("memory")),
        ("raw randomness", Fails("limit", "randomness at once")),
        ("raw streams", Fails("limit", "WASI's handles")),
        ("raw names | memory=2MiB", Exceeds("memory")),
        ("raw sites | memory=2MiB", Exceeds("memory")),
        ("raw packages | memory=2MiB", Exceeds("memory")),
        ("raw callbacks | memory=2MiB", Exceeds("memory")),
        ("raw exports | memory=2MiB", Exceeds("memory")),
        ("raw inputs | memory=2MiB", Exceeds("memory")),
        ("raw secrets | memory=2MiB", Exceeds("memory")),
        ("raw cancelled-timers | memory=2MiB", Exceeds("memory")),
        ("raw recovered-errors | memory=2MiB", Exceeds("memory")),
        ("raw skips | memory=2MiB", Exceeds("memory")),
        ("raw variables | memory=2MiB", Among("limit")),
        ("raw needs | memory=2MiB", Exceeds("memory")),
        // Were the ranges not counted, the limit on calls would come first.
        ("raw ranges | memory=2MiB calls=100", Exceeds("memory")),
        ("raw long-key", Fails("abandoned", "`made`")),
    ]);
}
