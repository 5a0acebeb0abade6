//! An `apply` that an unknown skipped matters only if the engine could delete something for want of it.

use serde_json::json;
use wardian_engine_mock::State;
use wardian_grants::Grant;
use wardian_proto::alias::spec::Parent;
use wardian_proto::*;
use wardian_report::{Code, Severity};
use wardian_run::contract::{Activity, Gap, TaskKind};

use crate::callbacks::transformed;
use crate::messages::*;
use crate::world::{Case, Outcome, World};

/// Registers the resources in order, and skips one task of this kind.
fn run(case: Case, resources: &[RegisterResourceRequest], skipped: Option<TaskKind>) -> Outcome {
    let mut world = case.with_stack();
    for resource in resources {
        world.register(resource);
    }
    if let Some(kind) = skipped {
        skip(&mut world, kind);
    }
    world.finish()
}

fn skip(world: &mut World, kind: TaskKind) {
    let site = world.origin().site;
    world.run.skipped(Activity { kind, site }, Gap::Unknown(None)).unwrap();
}

fn deploy(resources: &[RegisterResourceRequest]) -> State {
    run(Case::new(), resources, None).assert_clean()
}

/// Checks a preview and an update that register `resources` and skip an `apply`. `at_risk` is what their reports must
/// name, or is empty if there must be no report.
#[track_caller]
fn check(state: &State, resources: &[RegisterResourceRequest], at_risk: &str) {
    // The host's own invoke needs no grant.
    let case = || Case::new().over(state).grant(Grant::Functions, &[]).grant(Grant::Stacks, &[]);
    let preview = run(case().preview(), resources, Some(TaskKind::Then));
    let update = run(case(), resources, Some(TaskKind::Then));
    if at_risk.is_empty() {
        assert_eq!(preview.verdict.reports[0].severity, Severity::Note);
        assert!(!update.deployment.steps.iter().any(|step| step.op == wardian_engine_mock::Op::Delete));
        preview.assert_clean();
        update.assert_clean();
        return;
    }
    let [warning] = preview.shown()[..] else { panic!("{:#?}", preview.verdict.reports) };
    assert_eq!((warning.severity, warning.code), (Severity::Warning, Code::PartialPreview));
    let note = format!("in the stack, and not declared in this run: {at_risk}");
    assert_eq!(warning.notes[0], note);
    assert_eq!(update.assert_fails(Code::Incomplete, "").notes[0], note);
}

fn aliased(spec: alias::Spec, request: RegisterResourceRequest) -> RegisterResourceRequest {
    RegisterResourceRequest { aliases: vec![Alias { alias: Some(alias::Alias::Spec(spec)) }], ..request }
}

fn named(name: &str) -> alias::Spec {
    alias::Spec { name: name.into(), ..Default::default() }
}

fn below(parent: &str, request: RegisterResourceRequest) -> RegisterResourceRequest {
    RegisterResourceRequest { parent: urn(GROUP, parent), ..request }
}

#[test]
fn a_first_run_has_nothing_to_lose() {
    check(&State::default(), &[echo("new", 1)], "");
}

#[test]
fn the_real_engine_is_never_asked_about_a_stack_that_may_have_no_checkpoint() {
    let finish = |mut case: Case, skips_checkpoints| {
        case.settings.has_real_engine = true;
        case.settings.interpreter.insert("entry".into(), ".".into());
        case.settings.skips_checkpoints = skips_checkpoints;
        let mut world = case.with_stack();
        skip(&mut world, TaskKind::Then);
        let outcome = world.finish();
        let has_asked = outcome.sent.iter().any(|request| matches!(request, Request::Invoke(_)));
        (has_asked, Vec::from_iter(outcome.shown().iter().map(|report| report.code)))
    };
    assert_eq!(finish(Case::new().preview(), false), (false, vec![]));
    assert_eq!(finish(Case::new(), true), (false, vec![Code::Incomplete]));
    assert_eq!(finish(Case::new(), false), (true, vec![]));
    assert_eq!(finish(Case::new().preview().over(&deploy(&[])), true), (true, vec![]));
}

#[test]
fn a_stored_resource_that_is_not_registered_is_named() {
    let all = ["a", "b", "c", "d", "e", "f"].map(|name| echo(name, 1));
    let state = deploy(&all);
    check(&state, &all, "");
    check(&state, &all[1..], "`a` (test:index:Echo)");
    check(&state, &all[5..], "`a` (test:index:Echo), `b` (test:index:Echo), `c` (test:index:Echo) and up to 2 more");
}

#[test]
fn a_read_counts_as_registered_and_so_does_a_default_provider() {
    let read_once = |case: Case| {
        let mut world = case.with_stack();
        world.send_read(&read(ECHO, "found", "id", json!({})));
        skip(&mut world, TaskKind::Then);
        world.finish().assert_clean()
    };
    let mut state = read_once(Case::new());
    let default_provider = urn("pulumi:providers:test", "default_1_0_0");
    state.resources.push(wardian_engine_mock::Resource { urn: default_provider, ..Default::default() });
    read_once(Case::new().preview().over(&state));
}

#[test]
fn an_alias_keeps_its_resource() {
    let state = deploy(&[component(GROUP, "team"), below("team", echo("team-db", 1)), echo("loose", 1)]);
    let renamed = aliased(named("team"), component(GROUP, "crew"));
    let child = below("crew", echo("crew-db", 1));
    let no_parent = alias::Spec { parent: Some(Parent::NoParent(true)), ..Default::default() };
    let by_urn = RegisterResourceRequest { alias_ur_ns: vec![urn(ECHO, "loose")], ..echo("tight", 1) };
    check(&state, &[renamed.clone(), child.clone(), by_urn], "");
    check(&state, &[renamed.clone(), child.clone(), aliased(no_parent, below("crew", echo("loose", 1)))], "");
    check(&state, &[renamed, child, aliased(named("other"), echo("tight", 1))], "`loose` (test:index:Echo)");
}

#[test]
fn a_resource_takes_over_only_one_stored_resource() {
    let state = deploy(&[echo("a", 1), echo("b", 1)]);
    check(&state, &[aliased(named("b"), echo("a", 1))], "`b` (test:index:Echo)");
    let both = RegisterResourceRequest { alias_ur_ns: vec![urn(ECHO, "a"), urn(ECHO, "b")], ..echo("c", 1) };
    check(&state, &[both], "`b` (test:index:Echo)");
}

#[test]
fn an_alias_that_a_transform_drops_keeps_nothing() {
    let mut world = Case::new().preview().over(&deploy(&[echo("old", 1)])).with_stack();
    world.send_resource(&aliased(named("old"), transformed("new")));
    let (call, _) = world.call::<TransformRequest>("t");
    world.answer(call, &TransformResponse { properties: None, options: Some(Default::default()) });
    skip(&mut world, TaskKind::Then);
    assert_eq!(world.finish().shown().len(), 1);
}

#[test]
fn the_engine_is_asked_about_a_remote_components_children() {
    let state = deploy(&[remote("built"), echo("other", 1)]);
    check(&state, &[remote("built"), echo("other", 1)], "");
    check(&state, &[remote("built")], "`other` (test:index:Echo)");
}

#[test]
fn the_gap_stands_if_the_engine_cannot_say() {
    let overrides: [fn(&Request) -> Option<Reply>; 3] = [
        |it| answer_invokes(it, Err(CallError::Refused { code: StatusCode::Unknown, message: "unknown stack".into() })),
        |it| answer_invokes(it, Ok(ResourceInvokeResponse { unknown: true, ..Default::default() })),
        |it| {
            let result = Some(to_struct(&json!({"outputs": UNKNOWN})));
            answer_invokes(it, Ok(ResourceInvokeResponse { r#return: result, ..Default::default() }))
        },
    ];
    for overrides in overrides {
        let mut world = World::new();
        world.overrides = overrides;
        skip(&mut world, TaskKind::Then);
        world.finish().assert_fails(Code::Incomplete, "");
    }
}

fn answer_invokes(request: &Request, reply: std::result::Result<ResourceInvokeResponse, CallError>) -> Option<Reply> {
    if let Request::Invoke(_) = request { Some(reply.map(Response::Invoke)) } else { None }
}

#[test]
fn a_callback_that_was_cut_short_is_never_excused() {
    let mut world = World::new();
    skip(&mut world, TaskKind::Then);
    skip(&mut world, TaskKind::Callback);
    assert_eq!(world.finish().assert_fails(Code::Incomplete, "").labels.len(), 1);
}

#[test]
fn the_guest_sees_nothing_of_the_search() {
    let state = deploy(&[echo("stored", secret("stored text"))]);
    let mut world = Case::new().preview().over(&state).with_stack();
    world.tell("RegisterStackInvokeTransform", &callback("t"));
    skip(&mut world, TaskKind::Then);
    assert!(!world.wait(wardian_run::contract::Progress::Complete));
    assert!(world.finish().shown()[0].notes[0].contains("`stored`"));
}

#[test]
fn the_engine_is_asked_only_if_the_answer_could_matter() {
    let mut allowing = Case::new();
    allowing.settings.allow_incomplete = true;
    assert_eq!(run(allowing, &[], Some(TaskKind::Then)).passed_on(), 0);
    assert_eq!(run(Case::new(), &[], None).passed_on(), 0);

    let mut world = Case::new().preview().with_stack();
    skip(&mut world, TaskKind::Then);
    world.throw("broken");
    let outcome = world.finish();
    outcome.assert_fails(Code::ProgramFailed, "broken");
    assert_eq!(outcome.passed_on(), 0);
}
