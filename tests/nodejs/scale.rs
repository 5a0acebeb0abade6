//! Long chains of resources, large values, and many stacks at once.

use serde_json::json;
use wardian_control::{Case, Operation, Order, Packages, Project, differences};
use wardian_harness::to_json;

use crate::stack_program;

#[test]
fn a_chain_of_a_thousand_resources_sends_what_node_sends() {
    let project = stack_program("chain.ts", Packages::Current);
    let (node, sandbox) = project.on_both_sides(Operation::Update, Project::natively_cached);
    assert_eq!(differences(node.assert_ok(), sandbox.assert_clean(), Order::Any), None);
    assert_eq!(to_json(sandbox.deployment.state.outputs()), json!({"length": 999}));
}

#[test]
fn fifty_stacks_in_one_process_share_nothing_and_report_no_leak() {
    let project = stack_program("many.ts", Packages::Current);
    // With nothing cached, each of the fifty would compile the SDK for itself.
    project.in_sandbox(Operation::Update).assert_clean();

    let stacks: Vec<_> = (0..50).map(|number| format!("stack-{number}")).collect();
    for (stack, run) in stacks.iter().zip(project.stacks_in_sandbox(Operation::Update, &stacks)) {
        run.assert_clean();
        let shards = [1, 2, 3].map(|count| format!("{stack}/{count}"));
        assert_eq!(to_json(run.deployment.state.outputs()), json!({"shards": shards}));
    }
}

#[test]
fn a_large_string_takes_little_more_memory_than_its_size() {
    let program = "const { Stash } = require('@pulumi/pulumi');
        exports.length = new Stash('large', { input: 'é'.repeat(8 << 20) }).output.apply((text) => text.length);";
    let mut case = Case::default();
    case.options.insert("limits".into(), json!({"memory": "192MiB"}));
    let run = Project::new(case, &[("index.js", program)]).in_sandbox(Operation::Update);
    assert!(run.succeeded, "{}", run.outcome.text);
    assert_eq!(to_json(run.deployment.state.outputs()), json!({"length": 8 << 20}));
}
