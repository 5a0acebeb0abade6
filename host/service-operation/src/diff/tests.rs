use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::value::to_raw_value;
use serde_json::{Value as Json, json};
use wardian_proto::{UNKNOWN_MARKERS, signature};
use wardian_run::Masker;

use super::*;

fn secret() -> Json {
    json!({signature::KEY: signature::SECRET, "ciphertext": "[secret]"})
}

/// `old` has `inputs` and `outputs`, and `detailed` is as in the engine's event.
fn compare(old: Json, new: Json, detailed: Json, secret: &str) -> Diff {
    let masker = Masker::new([&secret.to_owned()]);
    let raw = [&old["inputs"], &old["outputs"], &new].map(|value| to_raw_value(value).unwrap());
    let detailed = serde_json::from_value::<Option<_>>(detailed).unwrap();
    let old = Side { values: Some(&raw[0]), outputs: Some(&raw[1]) };
    let hidden = [json!(["noisy", "*", "id"])];
    let comparison =
        Comparison { old, new: Some(&raw[2]), detailed: detailed.as_ref(), hidden: &hidden, ..Default::default() };
    Differ::new(&|text| masker.mask(text)).compare(&comparison)
}

#[track_caller]
fn check(old: Json, new: Json, detailed: Json, expected: &[&str]) {
    let show =
        |it: &PropertyDiff| format!("{}{}: {} => {}", if it.replaces { "!" } else { "" }, it.path, it.old, it.new);
    assert_eq!(Vec::from_iter(compare(old, new, detailed, "hunter2").properties.iter().map(show)), expected);
}

#[test]
fn each_value_that_differs_has_its_path() {
    let old = json!({"inputs": {"a": [1, {"b.c": true}], "same": 1, "gone": "x", "noisy": [{"id": 1}], "__meta": 1}});
    let new = json!({"a": [2, {"b.c": false}], "same": 1, "id": UNKNOWN_MARKERS[0], "noisy": [{"id": 2}], "none": []});
    let expected = [
        "a[0]: 1 => 2",
        r#"a[1]["b.c"]: true => false"#,
        r#"gone: "x" => "#,
        "id:  => [unknown]",
        "noisy[0].id: [hidden] => [hidden]",
        "none:  => []",
    ];
    check(old, new, json!(null), &expected);
    let policy = |action: &str| json!({"policy": json!({"Version": 1, "Action": [action]}).to_string()});
    check(json!({"inputs": policy("get")}), policy("put"), json!(null), &[r#"policy.Action[0]: "get" => "put""#]);
}

#[test]
fn the_provider_says_what_counts() {
    let old = json!({"inputs": {"size": 1, "zone": "a", "case": "X"}, "outputs": {"size": 5, "zone": "a"}});
    let detailed = json!({"size": {"diffKind": "update"}, r#"["zone"]"#: {"diffKind": "update-replace"}});
    check(old, json!({"size": 1, "zone": "b", "case": "x"}), detailed, &["size: 5 => 1", r#"!zone: "a" => "b""#]);
}

#[test]
fn a_secret_shows_neither_its_value_nor_its_keys() {
    let inputs = json!({"data": secret(), "other": secret()});
    let detailed = json!({"data.inner": {"diffKind": "update", "inputDiff": true}});
    check(json!({"inputs": inputs}), inputs.clone(), detailed, &["data: [secret] => [secret]"]);
    let copies = json!({"url": "db://u:hunter2@h", "hunter2": 1});
    check(json!({}), copies, json!(null), &[r#"["[secret]"]:  => 1"#, r#"url:  => "db://u:[secret]@h""#]);
}

#[test]
fn what_is_too_large_is_cut_where_it_hides_no_change() {
    let long = |end: &str| json!({"text": "é".repeat(100_000) + end});
    let [only] = &compare(json!({"inputs": long("old")}), long("new"), json!(null), "").properties[..] else {
        panic!()
    };
    assert!(only.old.starts_with("[cut] é") && only.old.ends_with("old\"") && only.new.ends_with("new\""));

    let diff = compare(json!({}), json!({"list": vec!["word"; 10_000]}), json!(null), "");
    assert!(diff.omitted > 0 && diff.properties.len() + diff.omitted as usize == 10_000);
}

#[test]
fn a_property_that_is_too_deep_to_parse_hides_no_other() {
    let deep = |leaf: i32| (0..200).fold(json!(leaf), |inner, _| json!([inner]));
    let old = json!({"inputs": {"public": false, "same": deep(1), "tree": deep(1)}});
    let new = json!({"public": true, "same": deep(1), "tree": deep(2)});
    let expected = ["public: false => true", "tree: [too deeply nested to show] => [too deeply nested to show]"];
    check(old, new, json!(null), &expected);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_path_that_is_shown_reads_back(keys in prop::collection::vec((r#"[a-z."\[\] ]{0,5}"#, prop::option::of(0..9_usize)), 1..5)) {
        let segments = keys.into_iter().flat_map(|(key, index)| [Some(Segment::Key(key)), index.map(Segment::Index)]);
        let path = Path::from_iter(segments.flatten());
        prop_assert_eq!(path::parse(&path::show(&path, &str::to_owned)), path);
    }

    #[test]
    fn no_copy_of_a_secret_is_shown(start in r#"["\\é\t{]{0,4}"#, padding in 0..2 * MAX_VALUE_BYTES, is_in_text: bool) {
        let secret = format!("{start}hunter2");
        let copies = json!({"a": [" ".repeat(padding) + &secret], &secret: 1});
        let new = json!({"value": if is_in_text { copies.to_string().into() } else { copies }});
        let shown = format!("{:?}", compare(json!({}), new, json!(null), &secret));
        prop_assert!(!shown.contains("hunt"));
    }
}
