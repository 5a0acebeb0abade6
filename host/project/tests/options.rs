use std::path::Path;

use serde_json::{Value, json};
use wardian_grants::{Grant, Limit};
use wardian_project::Options;

fn read(options: Value, environment: &[(&str, &str)]) -> Result<Options, String> {
    let variable = |name: &str| environment.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into());
    Options::read(Path::new("/project"), options.as_object().unwrap(), variable).map_err(|error| error.to_string())
}

#[track_caller]
fn check_error(options: Value, expected: &str) {
    let message = read(options, &[]).unwrap_err();
    assert!(message.contains(expected), "{message}");
}

fn limit(key: &str, typed: Value) -> u64 {
    read(json!({"limits": {key: typed}}), &[]).unwrap().permissions.limits[&Limit::from_key(key).unwrap()]
}

#[test]
fn times_and_counts_are_read_as_people_write_them() {
    let times = ["500ms", "30 s", "10m", "10 min", "1h30m"].map(|typed| limit("cpu", json!(typed)));
    assert_eq!(times, [500, 30_000, 600_000, 600_000, 5_400_000]);
    assert_eq!([json!(1000.0), json!("1000"), json!("1_000")].map(|typed| limit("tasks", typed)), [1000; 3]);
    check_error(json!({"limits": {"cpu": 30.0}}), "is 30, but must be a time with its unit");
    check_error(json!({"limits": {"resources": 0.0}}), "must be a whole number above 0");
    check_error(json!({"limits": {"value-depth": 5000.0}}), "from 1 to 1024");
    check_error(json!({"limits": {"wallTime": "1h"}}), "did you mean `wall-time`?");
}

#[test]
fn absent_takes_names_and_paths_as_a_grant_does() {
    let absent = read(json!({"absent": {"env": "CI", "files": [".git"]}}), &[]).unwrap().permissions.absent;
    assert_eq!((absent.env, absent.files), (vec!["CI".to_owned()], vec!["/project/.git".into()]));
    check_error(json!({"absent": {"file": ".git"}}), "did you mean `files`?");
}

#[test]
fn grants_are_lists_or_single_entries() {
    let typed = json!({"read": [r"..\shared"], "env": "HOME", "http": ["API.example.com:443"], "providers": null});
    let grants = read(json!({"grants": typed}), &[]).unwrap().permissions.grants;
    let expected = [
        (Grant::Read, vec!["/project/../shared".to_owned()]),
        (Grant::Env, vec!["HOME".into()]),
        (Grant::Http, vec!["api.example.com:443".into()]),
        (Grant::Providers, vec![]),
    ];
    assert_eq!(grants, expected.into());
    check_error(json!({"grants": {"http": ["https://a.example/"]}}), "`runtime.options.grants.http[0]` in Pulumi.yaml");
    check_error(json!({"grants": {"env": "HOME, USER"}}), "write several as a list");
    check_error(json!({"grants": {"command": ["ls"]}}), "did you mean `commands`?");
    check_error(json!({"commands": ["ls"]}), "did you mean `runtime.options.grants.commands`?");
    check_error(json!({"grants": ["http"]}), "is a list, but must be a map");
}

#[test]
fn recording_needs_a_folder_from_the_file_or_the_environment() {
    check_error(json!({"record": {"recipients": "age1a"}}), "must be a map with a folder");
    let variables = [("WARDIAN_RECORD_DIR", "tapes"), ("WARDIAN_RECORD_RECIPIENTS", "age1a, age1b")];
    let record = read(json!({}), &variables).unwrap().record.unwrap();
    assert_eq!((record.dir, record.recipients), ("/project/tapes".into(), vec!["age1a".into(), "age1b".into()]));
}

#[test]
fn absent_and_empty_keys_are_the_defaults() {
    assert_eq!(read(json!({}), &[]), Ok(Options::default()));
    assert_eq!(read(json!({"binary": null, "limits": null, "allow-incomplete": null}), &[]), Ok(Options::default()));
}

#[test]
fn paths_are_relative_to_the_root() {
    for (typed, meant) in [
        ("out/a b.wasm", "/project/out/a b.wasm"),
        (r".\out\app.wasm", "/project/out/app.wasm"),
        ("/elsewhere/app.wasm", "/elsewhere/app.wasm"),
    ] {
        let options = read(json!({"binary": typed, "report-dir": typed}), &[]).unwrap();
        assert_eq!((options.binary, options.report_dir), (Some(meant.into()), Some(meant.into())));
    }
}

#[test]
fn flags_are_read_as_people_write_them() {
    let allowed = |value| read(json!({"allow-incomplete": value}), &[]).unwrap().allow_incomplete;
    assert_eq!([json!(true), json!("true"), json!("Yes"), json!(1.0)].map(allowed), [true; 4]);
    assert_eq!([json!(false), json!("false"), json!("OFF"), json!(0.0)].map(allowed), [false; 4]);
}

#[test]
fn sizes_are_bytes_or_have_a_unit() {
    for (typed, bytes) in [
        (json!("512MiB"), 512 << 20),
        (json!("512 MB"), 512_000_000),
        (json!(" 1.5gib "), 3 << 29),
        (json!("256Mi"), 256 << 20),
        (json!("1048576"), 1 << 20),
        (json!(4294967296.0), 1 << 32),
    ] {
        assert_eq!(limit("memory", typed.clone()), bytes, "{typed}");
    }
}

#[test]
fn the_environment_wins_unless_it_is_empty() {
    let file = json!({"allow-incomplete": true, "report-dir": "a"});
    let options = read(file.clone(), &[("WARDIAN_ALLOW_INCOMPLETE", "0"), ("WARDIAN_REPORT_DIR", "b")]).unwrap();
    assert_eq!((options.allow_incomplete, options.report_dir), (false, Some("/project/b".into())));

    assert_eq!(read(file.clone(), &[("WARDIAN_ALLOW_INCOMPLETE", ""), ("WARDIAN_REPORT_DIR", "")]), read(file, &[]));
    assert_eq!(
        read(json!({}), &[("WARDIAN_ALLOW_INCOMPLETE", "maybe")]).unwrap_err(),
        "the environment variable WARDIAN_ALLOW_INCOMPLETE is \"maybe\", but must be `true` or `false`"
    );
}

#[test]
fn an_unknown_key_gets_a_suggestion_and_the_valid_keys() {
    check_error(
        json!({"binry": "a.wasm"}),
        "unknown key `runtime.options.binry` in Pulumi.yaml (did you mean `binary`?); the valid keys there are \
         `absent`, `allow-incomplete`, `answers-dir`, `binary`, `grants`, `language`, `limits`, `record`, `report-dir`",
    );
    check_error(json!({"allowIncomplete": true}), "did you mean `allow-incomplete`?");
    check_error(json!({"memory": "1GiB"}), "did you mean `runtime.options.limits.memory`?");
    check_error(json!({"limits": {"mem": 1}}), "`runtime.options.limits.mem` in Pulumi.yaml (did you mean `memory`?)");
    check_error(json!({"buildTarget": null}), "`runtime.options.buildTarget` in Pulumi.yaml; the valid keys");
    check_error(json!({"\u{1b}[2J": 1}), r"`runtime.options.\u{1b}[2J`");
}

#[test]
fn a_mistyped_value_names_its_key() {
    check_error(json!({"binary": ["a"]}), "`runtime.options.binary` in Pulumi.yaml is a list, but must be a path");
    check_error(json!({"binary": ""}), "is \"\", but must be a path");
    check_error(json!({"binary": "out\release"}), "write `/` in place of `\\`");
    check_error(json!({"allow-incomplete": 2.0}), "is 2, but must be `true` or `false`");
    check_error(json!({"limits": "1GiB"}), "`runtime.options.limits` in Pulumi.yaml is \"1GiB\", but must be a map");
    for size in [json!(512.0), json!(-1e9), json!(1e6 + 0.5), json!("lots"), json!("1,5 GiB"), json!("0MiB")] {
        check_error(json!({"limits": {"memory": size}}), "must be a size of at least 64KiB, such as `512MiB`");
    }
    #[cfg(unix)]
    check_error(json!({"binary": r"C:\out\app.wasm"}), "write it relative to the project's folder");
}
