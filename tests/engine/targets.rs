//! `--target` and `--exclude`.

use serde_json::json;
use wardian_harness::{Flags, Operation};

use crate::script::{Program, ROOT, component, custom, echo, invoke, provider, stash};
use crate::story::Story;

async fn resources(program: Program, version: u32) -> bool {
    for name in ["a", "b", &format!("a{version}"), &format!("b{version}")] {
        program.register(echo(name, version)).await;
    }
    program.register(provider(&format!("provider{version}"), "p")).await;
    if version > 1 {
        let group = program.register(component("b-group")).await;
        let member = program.register(custom("Gen", "b-member", json!({})).under(&group)).await;
        program.outputs(&group.urn, json!({"version": version})).await;
        program.register(stash("b-user", "?").after(&member)).await;
        let mut lookup = invoke("test:index:lookup", json!({}));
        lookup.depends_on.push(member.urn);
        program.invoke("lookup", lookup).await;
    }
    program.outputs(ROOT, json!({"version": version})).await;
    program.signal().await;
    true
}

#[test]
fn only_the_chosen_change() {
    let mut story = Story::new();
    story.up("before", |program| resources(program, 1));
    story.deploy("--target a*", Operation::Update, Flags::targets(&["a*"]), |program| resources(program, 2));
    story.deploy("--exclude b*", Operation::Update, Flags::excludes(&["b*"]), |program| resources(program, 3));
    story.deploy(
        "a target needs what is not created",
        Operation::Update,
        Flags::targets(&["user"]),
        |program| async move {
            let absent = program.register(echo("absent", 1)).await;
            program.last(echo("user", 1).after(&absent)).await;
            true
        },
    );
    insta::assert_snapshot!(story.agreed());
}

/// The engine creates it, and only then finds that the state it has written refers to nothing.
#[test]
fn a_dependant_of_an_excluded_create_breaks_the_state() {
    let mut story = Story::new();
    story.deploy("--exclude absent", Operation::Update, Flags::excludes(&["absent"]), |program| async move {
        let absent = program.register(echo("absent", 1)).await;
        program.last(custom("Echo", "user", json!({"value": "?", "known": 1})).after(&absent)).await;
        true
    });
    insta::assert_snapshot!(story.agreed());
}
