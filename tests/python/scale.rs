//! Long chains, deep nests of blocking invokes, large values, and many stacks at once.

use serde_json::json;
use wardian_control::{Operation, Project};
use wardian_harness::to_json;

#[track_caller]
fn check(program: &str, expected: serde_json::Value) {
    let run = Project::python(program).in_sandbox(Operation::Update);
    assert!(run.succeeded, "{}", run.outcome.text);
    assert_eq!(to_json(run.deployment.state.outputs()), expected);
}

#[test]
fn a_chain_of_resources_as_long_as_cpython_allows() {
    let program = "
        import pulumi
        last = pulumi.Output.from_input(0)
        for index in range(990):
            last = pulumi.Stash(f'link-{index}', input=last.apply(lambda value: value + 1)).output
        pulumi.export('length', last)";
    check(program, json!({"length": 990}));
}

#[test]
fn a_thousand_applies_that_are_all_in_a_blocking_invoke_at_once() {
    let program = "
        import pulumi
        source = pulumi.Stash('source', input=1).output
        look_up = lambda value: pulumi.runtime.invoke('test:index:lookUp', {'value': value}).value['value']
        pulumi.export('total', pulumi.Output.all(*(source.apply(look_up) for _ in range(1000))).apply(sum))";
    check(program, json!({"total": 1000}));
}

#[test]
fn a_large_text_and_a_long_list() {
    let program = "
        import pulumi
        pulumi.export('text', pulumi.Stash('text', input='é' * (8 << 20)).output.apply(len))
        pulumi.export('list', pulumi.Stash('list', input=list(range(20_000))).output.apply(len))";
    check(program, json!({"text": 8 << 20, "list": 20_000}));
}

#[test]
fn twenty_stacks_in_one_process_share_nothing() {
    let project = Project::python(
        "
        import builtins, uuid, pulumi
        builtins.runs = getattr(builtins, 'runs', 0) + 1
        found = pulumi.runtime.invoke('test:index:lookUp', {'stack': pulumi.get_stack()}).value['stack']
        pulumi.export('seen', [found, runs])
        print(uuid.uuid4(), __import__('random').random())",
    );
    // With nothing cached, each of them would compile the SDK for itself.
    project.in_sandbox(Operation::Update).assert_clean();

    let stacks: Vec<_> = (0..20).map(|number| format!("stack-{number}")).collect();
    let mut random_words = std::collections::BTreeSet::new();
    for (stack, run) in stacks.iter().zip(project.stacks_in_sandbox(Operation::Update, &stacks)) {
        assert_eq!(to_json(run.assert_clean().deployment.state.outputs()), json!({"seen": [stack, 1]}));
        random_words.extend(run.output[0].split(' ').map(String::from));
    }
    assert_eq!(random_words.len(), 2 * stacks.len());
}
