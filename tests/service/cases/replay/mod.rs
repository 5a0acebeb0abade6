//! Holds our replay of journals to upstream's replayer, cut at every entry.

mod generated;
mod real;

use std::process::Command;

use serde_json::{Value as Json, json};
use wardian_checkpoint::{Replayer, State};
use wardian_harness::{Running, Tools};

struct Journal {
    base: Json,
    entries: Vec<Json>,
}

/// For each journal, the states that both replayers give after each entry. They end where upstream refuses an entry.
fn assert_agree(journals: &[Journal]) -> Vec<Vec<Json>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let all = Json::from_iter(journals.iter().map(|it| json!({"base": it.base, "entries": it.entries})));
    std::fs::write(&file, all.to_string()).unwrap();
    let printed = Running::start(Command::new(Tools::pinned("pulumi-replay")).arg(file.path())).finish().assert_ok();
    assert_eq!(printed.stdout.lines().count(), journals.len());

    let compare = |(journal, line): (&Journal, &str)| {
        let theirs = Vec::from_iter(serde_json::from_str::<Vec<Json>>(line).unwrap().into_iter().map(canonical));
        for (last, expected) in theirs.iter().enumerate() {
            let entries = &journal.entries[..=last];
            assert_eq!(replay(&journal.base, entries), *expected, "from {}\nafter {}", journal.base, json!(entries));
        }
        theirs
    };
    journals.iter().zip(printed.stdout.lines()).map(compare).collect()
}

fn replay(base: &Json, entries: &[Json]) -> Json {
    let mut replayer = Replayer::new(State::parse(&base.to_string()).unwrap());
    for entry in entries {
        replayer.add(serde_json::from_str(&entry.to_string()).unwrap()).unwrap();
    }
    canonical(serde_json::from_str(&replayer.finish().to_json()).unwrap())
}

/// Leaves out what a state need not have: its time, its provider of secrets, its empty keys, and the order of its
/// pending steps, which upstream takes from a hash map.
fn canonical(mut export: Json) -> Json {
    fn drop_empty_keys(object: &mut Json) {
        let empty = [json!(null), json!(false), json!(""), json!([]), json!({})];
        object.as_object_mut().unwrap().retain(|_, value| !empty.contains(value));
    }
    let deployment = &mut export["deployment"];
    for key in ["manifest", "secrets_providers"] {
        deployment[key].take();
    }
    deployment["resources"].as_array_mut().into_iter().flatten().for_each(drop_empty_keys);
    if let Some(steps) = deployment["pending_operations"].as_array_mut() {
        steps.iter_mut().for_each(|step| drop_empty_keys(&mut step["resource"]));
        steps.sort_by_key(|step| {
            [&step["type"], &step["resource"]["urn"], &step["resource"]["id"]].map(Json::to_string)
        });
    }
    drop_empty_keys(deployment);
    drop_empty_keys(&mut export);
    export
}
