//! An open call is ended exactly when nothing that could wake it is at work.

use serde_json::json;
use wardian_proto::*;
use wardian_report::Code;
use wardian_run::contract::{CallId, Progress};

use crate::callbacks::{before_create, transformed};
use crate::messages::*;
use crate::world::{Case, World};

/// Lets the guest go idle, and returns whether the run has left the call open.
fn stays_open(world: &mut World, call: CallId) -> bool {
    while world.wait(Progress::Waiting) {}
    world.is_open(call)
}

fn is_slow(request: &Request) -> bool {
    match request {
        Request::Register(register) => register.name == "slow",
        Request::Invoke(invoke) => invoke.tok == "test:index:slow",
        _ => false,
    }
}

#[test]
fn a_transform_that_waits_for_nothing_is_ended() {
    let mut world = World::new();
    world.send_resource(&transformed("made"));
    let (call, _) = world.call::<TransformRequest>("t");
    assert!(!stays_open(&mut world, call));
    world.finish().assert_fails(Code::TransformFailed, "nothing will complete");
}

#[test]
fn a_transform_may_wait_for_another_resource_or_an_invoke() {
    let starts: [fn(&mut World); 3] = [
        |world| _ = world.send_resource(&echo("slow", 1)),
        |world| _ = world.send_resource(&remote("slow")),
        |world| _ = world.send("Invoke", &invoke("test:index:slow", json!({}))),
    ];
    for start in starts {
        for answers in [true, false] {
            let mut world = World::new();
            world.holds = is_slow;
            start(&mut world);
            world.send_resource(&transformed("made"));
            let (call, _) = world.call::<TransformRequest>("t");
            assert!(stays_open(&mut world, call));
            world.release();
            assert!(world.wait(Progress::Waiting));
            if answers {
                world.answer(call, &TransformResponse::default());
                world.finish().assert_clean();
            } else {
                assert!(!stays_open(&mut world, call));
            }
        }
    }
}

#[test]
fn a_transform_may_wait_for_a_timer_that_it_did_not_start() {
    let mut world = World::new();
    let origin = world.origin();
    let timer = world.run.start_timer(1, origin).unwrap();
    world.send_resource(&transformed("made"));
    let (call, _) = world.call::<TransformRequest>("t");
    assert!(stays_open(&mut world, call));
    world.run.timer_fired(timer);
    assert!(!stays_open(&mut world, call));
}

#[test]
fn transforms_that_wait_for_each_others_resources_are_ended() {
    let mut world = World::new();
    world.send_resource(&transformed("first"));
    world.send_resource(&transformed("second"));
    let calls = [world.call::<TransformRequest>("t").0, world.call::<TransformRequest>("t").0];
    assert!(!stays_open(&mut world, calls[0]) && !world.is_open(calls[1]));
    world.finish().assert_fails(Code::TransformFailed, "nothing will complete");
}

#[test]
fn a_call_on_a_remote_components_child_holds_that_component_alone() {
    let mut world = World::new();
    world.holds = is_slow;
    world.send_resource(&remote("slow"));
    world.send_resource(&RegisterResourceRequest { transforms: vec![callback("t")], ..remote("parent") });
    let child = loop {
        let (call, given) = world.call::<TransformRequest>("t");
        if given.name == "parent-child" {
            break call;
        }
        world.answer(call, &TransformResponse::default());
    };
    // Both components have one type, so the child's parent could be either by its URN's types alone.
    assert!(stays_open(&mut world, child));
    world.release();
    assert!(!stays_open(&mut world, child));
}

#[test]
fn an_invoke_transform_holds_later_invokes_but_not_those_that_are_past_it() {
    let mut world = World::new();
    world.holds = is_slow;
    world.tell("RegisterStackInvokeTransform", &callback("t"));
    world.send("Invoke", &invoke("test:index:slow", json!({})));
    let (call, _) = world.call::<TransformInvokeRequest>("t");
    world.answer(call, &TransformInvokeResponse::default());

    world.send("Invoke", &invoke("test:index:lookup", json!({})));
    let (call, _) = world.call::<TransformInvokeRequest>("t");
    world.send("Invoke", &invoke("test:index:inner", json!({})));
    assert!(stays_open(&mut world, call));
    world.release();
    assert!(!stays_open(&mut world, call));
}

#[test]
fn an_invoke_that_depends_on_the_transformed_resources_component_is_held() {
    let mut world = World::new();
    world.holds = is_slow;
    let group = world.register(&component(GROUP, "group"));
    world.send_resource(&RegisterResourceRequest { parent: group.urn.clone(), ..transformed("made") });
    let (call, _) = world.call::<TransformRequest>("t");
    world
        .send("Invoke", &ResourceInvokeRequest { depends_on: vec![group.urn], ..invoke("test:index:slow", json!({})) });
    assert!(!stays_open(&mut world, call));
}

#[test]
fn hooks_that_occupy_every_worker_hold_every_step() {
    for (parallel, is_at_work) in [(1, false), (2, true)] {
        let mut world = Case::new().start();
        let with_workers: [fn(&Request) -> Option<Reply>; 2] = [|it| workers(it, 1), |it| workers(it, 2)];
        world.overrides = with_workers[parallel - 1];
        world.holds = is_slow;
        world.tell("RegisterResourceHook", &hook("h"));
        world.send_resource(&before_create(echo("made", 1)));
        world.send_resource(&echo("slow", 1));
        let (call, _) = world.call::<ResourceHookRequest>("h");
        assert_eq!(stays_open(&mut world, call), is_at_work);
    }
}

fn workers(request: &Request, parallel: i32) -> Option<Reply> {
    let Request::DeploymentInfo = request else { return None };
    let info = DeploymentInfo { parallel, supported_features: (0..20).collect(), ..Default::default() };
    Some(Ok(Response::DeploymentInfo(info)))
}

#[test]
fn a_migration_holds_every_step() {
    let mut world = World::new();
    world.holds = is_slow;
    world.register(&RegisterResourceRequest { state_migrations: vec![callback("m")], ..component(GROUP, "made") });
    world.send_resource(&echo("slow", 1));
    world
        .call_in_the_engines_place("made", &StateMigrationRequest { urn: urn(GROUP, "made"), old_state: b"[]".into() });
    world.call::<StateMigrationRequest>("m");
    world.wait(Progress::Waiting);
    world.release();
    world.finish().assert_fails(Code::MigrationFailed, "nothing will complete");
}
