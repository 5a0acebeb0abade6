//! Limits, through the SDK.

use crate::host::check;
use crate::row::Expect::*;

#[test]
fn each_limit_stops_its_flood() {
    check(&[
        ("flood spin | cpu=200ms", Exceeds("cpu")),
        ("flood turns | cpu=200ms", Exceeds("cpu")),
        ("flood nap | cpu=300ms", Gives("()")),
        ("flood slow-provider | cpu=300ms", Gives("done")),
        ("flood spin | wall-time=300ms", Exceeds("wall-time")),
        ("flood block | wall-time=300ms", Exceeds("wall-time")),
        ("flood wait | wall-time=300ms", Exceeds("wall-time")),
        ("flood memory | memory=32MiB", Exceeds("memory")),
        ("flood stack", Fails("limit", "overflowed its stack")),
        ("flood tasks | tasks=1000", Exceeds("tasks")),
        ("flood resources | resources=200", Exceeds("resources")),
        ("flood calls | calls=200", Exceeds("calls")),
        ("flood timers | calls=200", Exceeds("calls")),
        ("flood log | log-size=100KiB", Exceeds("log-size")),
        ("flood empty-lines | log-size=10KiB", Exceeds("log-size")),
        ("flood one-line | log-size=2MiB", Exceeds("log-size")),
        ("flood large-value | value-size=1MiB", Exceeds("value-size")),
        ("flood deep-value | value-depth=50", Exceeds("value-depth")),
        // With no limit of its own in the way, each of these must still be held by that on memory.
        ("flood tasks | memory=4MiB", Exceeds("memory")),
        ("flood timers | memory=4MiB", Exceeds("memory")),
        ("flood errors | memory=4MiB", Among("limit")),
    ]);
}
