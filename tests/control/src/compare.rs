//! Compares a run in the sandbox with a native one.
//!
//! Only these are left out of the comparison, since none can change what the engine does:
//!
//! - The order of calls, which two native runs do not share, and of the URNs in a set of dependencies.
//! - Source positions and stack traces, which name each side's own frames.
//! - A callback's address and token. Its place in a request counts, and so does each answer that it gives.
//! - The questions about the engine's features, and the flags of the stack's own registration. The host makes these
//!   calls itself.
//! - The host's questions about the stored resources, which it asks at the end of a run that skipped an `apply`, and the
//!   hook by which a preview learns whether there are any.
//! - The shutdown signal, if the SDK is too old to send one.

use serde_json::{Value as Json, json};
use similar::TextDiff;
use wardian_proto::signature;

use crate::{Call, Transcript};

/// Whether the lines of output must be in the same order. They cannot be, if they follow the engine's replies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Same,
    Any,
}

/// A unified diff from the native run to the sandbox, or `None` if the two runs agree.
pub fn differences(native: &Transcript, sandbox: &Transcript, order: Order) -> Option<String> {
    compare(native, sandbox, order, |_, _| {})
}

/// Like [`differences`], but a value may be secret in the sandbox and plain natively.
pub fn differences_but_for_lost_secrets(native: &Transcript, sandbox: &Transcript, order: Order) -> Option<String> {
    compare(native, sandbox, order, drop_added_secrecy)
}

fn compare(native: &Transcript, sandbox: &Transcript, order: Order, excuse: fn(&mut Json, &Json)) -> Option<String> {
    let mut expected = normal_calls(&native.calls);
    let mut found = normal_calls(&without_hosts_questions(&sandbox.calls));
    if !native.signalled_shutdown() && native.succeeded {
        found.retain(|call| call["method"] != "SignalAndWaitForShutdown");
    }
    expected.sort_by_cached_key(|call| without_secrecy(call).to_string());
    found.sort_by_cached_key(|call| without_secrecy(call).to_string());
    for (found, expected) in found.iter_mut().zip(&expected) {
        excuse(found, expected);
    }

    let expected = render(native, &expected, order);
    let found = render(sandbox, &found, order);
    if expected == found {
        return None;
    }
    Some(
        TextDiff::from_lines(&expected, &found)
            .unified_diff()
            .context_radius(4)
            .header("native", "sandbox")
            .to_string(),
    )
}

fn render(transcript: &Transcript, calls: &[Json], order: Order) -> String {
    let mut output = transcript.output.clone();
    if order == Order::Any {
        output.sort();
    }
    let mut lines = vec![format!("succeeded: {}", transcript.succeeded)];
    lines.extend(output.iter().map(|line| format!("> {line}")));
    lines.extend(transcript.steps.iter().cloned());
    // Long strings, such as a function's text, are broken at their own line ends.
    lines.extend(calls.iter().map(|call| format!("{call:#}").replace("\\n", "\\n\n")));
    lines.join("\n") + "\n"
}

/// The host first reads the stack's stored resources, and then asks about those that the program did not register.
fn without_hosts_questions(calls: &[Call]) -> Vec<Call> {
    const READ_STORED: &str = "pulumi:pulumi:readStackResourceOutputs";
    let is_about = |call: &Call, token: &str| call.message["tok"] == token || call.message["request"]["token"] == token;
    let start = calls.iter().position(|call| is_about(call, READ_STORED)).unwrap_or(calls.len());
    let (before, after) = calls.split_at(start);
    let after =
        after.iter().filter(|call| !is_about(call, READ_STORED) && !is_about(call, "pulumi:pulumi:getResource"));
    let is_hosts_hook = |call: &Call| {
        let is_named = call.message["name"].as_str().is_some_and(|name| name.ends_with(".wardian-update"));
        is_named || call.message["request"]["type"] == "pulumi:pulumi:Stack"
    };
    before.iter().chain(after).filter(|call| !is_hosts_hook(call)).cloned().collect()
}

fn normal_calls(calls: &[Call]) -> Vec<Json> {
    let is_compared = |call: &&Call| !matches!(call.method.as_str(), "GetDeploymentInfo" | "SupportsFeature");
    calls.iter().filter(is_compared).map(normal_call).collect()
}

fn normal_call(call: &Call) -> Json {
    let mut message = call.message.clone();
    if call.method == "RegisterResource" && message["type"] == "pulumi:pulumi:Stack" {
        message = json!({"type": message["type"], "name": message["name"]});
    }
    normalize(&mut message);
    let subject = message.get("request").unwrap_or(&message);
    let subject = ["name", "tok", "token", "urn"].iter().find_map(|key| subject.get(key));
    // `about` sorts first, so it orders the calls and heads each one in a diff.
    let about = format!("{} {}", call.method, subject.and_then(Json::as_str).unwrap_or_default());
    json!({"about": about, "method": call.method, "sent": message})
}

/// The fields that hold a program's own values, in which no key has a special meaning.
const VALUE_FIELDS: [&str; 10] = [
    "object",
    "outputs",
    "properties",
    "args",
    "newInputs",
    "oldInputs",
    "newOutputs",
    "oldOutputs",
    "replacementTrigger",
    "providers",
];

fn normalize(message: &mut Json) {
    match message {
        Json::Array(items) => items.iter_mut().for_each(normalize),
        Json::Object(fields) => {
            for key in ["sourcePosition", "stackTrace"] {
                fields.remove(key);
            }
            if fields.remove("target").is_some() {
                fields.remove("token");
            }
            for (key, field) in fields {
                match key.as_str() {
                    "dependencies" | "dependsOn" => sort(field),
                    "propertyDependencies" | "argDependencies" => {
                        for of_property in field.as_object_mut().unwrap().values_mut() {
                            sort(&mut of_property["urns"]);
                        }
                    }
                    key if VALUE_FIELDS.contains(&key) => sort_inline_dependencies(field),
                    _ => normalize(field),
                }
            }
        }
        _ => {}
    }
}

fn sort_inline_dependencies(value: &mut Json) {
    if value[signature::KEY] == signature::OUTPUT
        && let Some(dependencies) = value.get_mut("dependencies")
    {
        sort(dependencies);
    }
    match value {
        Json::Array(items) => items.iter_mut().for_each(sort_inline_dependencies),
        Json::Object(fields) => fields.values_mut().for_each(sort_inline_dependencies),
        _ => {}
    }
}

fn sort(list: &mut Json) {
    if let Json::Array(items) = list {
        items.sort_by_cached_key(Json::to_string);
    }
}

fn is_secret(value: &Json) -> bool {
    value[signature::KEY] == signature::SECRET
}

fn without_secrecy(value: &Json) -> Json {
    match value {
        secret if is_secret(secret) => without_secrecy(&secret["value"]),
        Json::Array(items) => items.iter().map(without_secrecy).collect(),
        Json::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), without_secrecy(field))).collect(),
        other => other.clone(),
    }
}

/// Makes plain each part of `found` that is secret while the same part of `expected` is not.
fn drop_added_secrecy(found: &mut Json, expected: &Json) {
    if is_secret(found) && !is_secret(expected) {
        *found = found["value"].take();
    }
    match found {
        Json::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                drop_added_secrecy(item, &expected[index]);
            }
        }
        Json::Object(fields) => {
            for (key, field) in fields {
                drop_added_secrecy(field, &expected[key]);
            }
        }
        _ => {}
    }
}
