//! How a policy reads and changes a resource.

use serde_json::{Value as Json, json};
use wardian::Result;
use wardian::policy::{Pack, Policy, Subject};
use wardian_value::Value;

use crate::question::{ask, value};

/// What a remediation makes of these inputs. It makes nothing of them if it is cut short.
fn remediated(inputs: Json, body: fn(&mut Subject) -> Result<()>) -> Result<Option<Value>, String> {
    let question =
        json!({"kind": "remediate", "policies": {"p": {}}, "resources": [{"name": "r", "properties": inputs}]});
    let answer = ask(question, async move |_| {
        Pack::new("pack", "1.0.0").policy(Policy::new("p", "").remediate(async move |it, _| body(it))).serve().await
    })?;
    let result = answer.view().get("results").and_then(|results| results.children().next()).unwrap();
    Ok(result.get("properties").map(|properties| properties.to_value()))
}

#[test]
fn a_remediation_keeps_secrets_and_unknowns() {
    let set_owner = |it: &mut Subject| it.set(["tags", "owner"], "me");
    for (before, after) in [
        (json!({"id": "?"}), json!({"id": "?", "tags": {"owner": "me"}})),
        (json!({"tags": {"$": {"a": "?"}}}), json!({"tags": {"$": {"a": "?", "owner": "me"}}})),
        (json!({"tags": {"owner": {"$": "you"}}}), json!({"tags": {"owner": {"$": "me"}}})),
    ] {
        assert_eq!(remediated(before, set_owner), Ok(Some(value(after))));
    }
    assert_eq!(remediated(json!({"tags": "?"}), set_owner), Ok(None));
    assert_eq!(remediated(json!({"tags": 3}), set_owner), Err("`tags` of resource `r` is not a map".into()));

    let remove_owner = |it: &mut Subject| it.remove(["tags", "owner"]);
    assert_eq!(remediated(json!({"tags": {"owner": "?"}}), remove_owner), Ok(Some(value(json!({"tags": {}})))));
    assert_eq!(remediated(json!({}), remove_owner), Ok(Some(value(json!({})))));
    assert_eq!(remediated(json!({"tags": "?"}), remove_owner), Ok(None));
}

#[test]
fn a_guess_at_an_unknown_changes_nothing() {
    let guesses = |it: &mut Subject| it.set("size", it.get::<u8>("count").unwrap_or_default());
    assert_eq!(remediated(json!({"count": {"$": "?"}}), guesses), Ok(None));

    let asks_first = |it: &mut Subject| it.set("seen", [it.has("count"), it.is_known("count"), it.is_secret("count")]);
    let after = json!({"count": {"$": "?"}, "seen": [true, false, true]});
    assert_eq!(remediated(json!({"count": {"$": "?"}}), asks_first), Ok(Some(value(after))));
}

#[test]
fn a_mistake_in_a_policy_is_reported() {
    let mistake = |policy: Policy| {
        ask(json!({"kind": "describe-policies"}), async |_| Pack::new("pack", "1.0.0").policy(policy).serve().await)
    };
    let validating = || Policy::new("p", "").validate(async |_, _| Ok(()));
    for (policy, problem) in [
        (Policy::new("p", ""), "does nothing"),
        (validating().validate_stack(async |_, _| Ok(())), "is for resources and for the stack"),
        (validating().constrain("size", wardian::object! {}), "has no setting `size` to constrain"),
    ] {
        assert_eq!(mistake(policy), Err(format!("the policy `p` {problem}")));
    }
}
