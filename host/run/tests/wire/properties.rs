//! What holds for any value and any bytes.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use prost::Message;
use serde_json::{Value as Json, json};
use wardian_proto::{RegisterResourceRequest, Request, UNKNOWN, signature};
use wardian_report::Severity;

use crate::messages::*;
use crate::world::Case;

const PASSWORD: &str = "hunter22";
const PRIVATE: &str = "private.txt";

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(19), failure_persistence: None, cases: 300, ..Default::default() }
}

fn value() -> impl Strategy<Value = Json> {
    // The long text moves the lengths around it from one byte to two.
    let texts = ["a".to_owned(), String::new(), PASSWORD.into(), format!("{PASSWORD}{:90}", ""), UNKNOWN.into()];
    let text = prop::sample::select(texts.to_vec());
    let key = prop::sample::select(vec!["", "k", "value", PASSWORD]);
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<i8>().prop_map(Json::from),
        text.clone().prop_map(Json::from),
        text.clone().prop_map(|text| asset("text", &text)),
        text.prop_map(|text| archive(json!({"member": asset("text", &text), "other": asset("text", "b")}))),
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            prop::collection::vec((key.clone(), inner.clone()), 0..4).prop_map(|entries| entries.into_iter().collect()),
            inner.clone().prop_map(secret),
            inner.prop_map(|value| json!({signature::KEY: signature::OUTPUT, "value": value})),
        ]
    })
}

/// A value with `replace` applied to what is inside each outermost secret.
fn map_secrets(value: &Json, replace: fn(&Json) -> Json) -> Json {
    match value {
        Json::Object(_) if value[signature::KEY] == signature::SECRET => replace(&value["value"]),
        Json::Object(entries) => {
            entries.iter().map(|(key, value)| (key.clone(), map_secrets(value, replace))).collect()
        }
        Json::Array(items) => items.iter().map(|item| map_secrets(item, replace)).collect(),
        other => other.clone(),
    }
}

fn unmarked(value: &Json) -> Json {
    map_secrets(value, unmarked)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_guard_only_adds_marks_and_leaves_no_secret_in_the_clear(written in value()) {
        let mut world = Case::new().preview().secret("project:key", PASSWORD).with_stack();
        let request = echo("made", written.clone());
        world.send_resource(&request);
        world.exchange();
        let registration = world.registration("made");
        let sent = &to_json(&registration.object)["value"];
        prop_assert_eq!(unmarked(sent), unmarked(&written));
        prop_assert!(!map_secrets(sent, |_| Json::Null).to_string().contains(PASSWORD), "{}", sent);
        if !written.to_string().contains(PASSWORD) {
            prop_assert_eq!(registration, &request);
        }
    }

    #[test]
    fn a_damaged_request_is_sent_without_its_asset_or_is_reported(
        written in value(),
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..4),
    ) {
        let request: RegisterResourceRequest = echo("made", json!([written, asset("path", PRIVATE)]));
        let mut bytes = request.encode_to_vec();
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
        }
        let mut world = Case::new().with_stack();
        let draft = world.declare(ECHO, "made");
        world.send_bytes("RegisterResource", bytes, Some(draft));
        let outcome = world.finish();
        let errors = outcome.verdict.reports.iter().filter(|report| report.severity == Severity::Error).count();
        prop_assert_eq!(errors, usize::from(!outcome.verdict.succeeded));
        prop_assert!(outcome.passed_on() == 1 || !outcome.deployment.signalled);
        for request in &outcome.sent {
            if let Request::Register(register) = request {
                prop_assert!(!has_file_asset(&to_json(&register.object)));
            }
        }
    }
}

fn has_file_asset(value: &Json) -> bool {
    match value {
        Json::Object(_) if value[signature::KEY] == signature::ASSET => value["path"] == PRIVATE,
        Json::Object(entries) => entries.values().any(has_file_asset),
        Json::Array(items) => items.iter().any(has_file_asset),
        _ => false,
    }
}
