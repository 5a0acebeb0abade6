//! Resource hooks and error hooks.

use serde_json::json;
use wardian_harness::{Flags, Operation};
use wardian_proto::register_resource_request::ResourceHooksBinding;
use wardian_proto::{
    ErrorHookRequest, ErrorHookResponse, RegisterErrorHookRequest, RegisterResourceHookRequest, Request,
    ResourceHookRequest, ResourceHookResponse,
};

use crate::notation::decode;
use crate::script::{Program, Registration, component, custom, echo};
use crate::story::Story;

/// Registers a hook that notes what it is told. Its name says how it behaves.
async fn hook(program: &Program, name: &'static str) {
    let callback = program.callback(move |program, request: ResourceHookRequest| {
        let [new_in, new_out, old_in, old_out] =
            [&request.new_inputs, &request.new_outputs, &request.old_inputs, &request.old_outputs].map(decode);
        let (resource, id) = (request.name, request.id);
        program.note(format!("  {name} on {resource} id={id:?} new={new_in}->{new_out} old={old_in}->{old_out}"));
        Ok(ResourceHookResponse { error: if name.contains("failing") { "failed on purpose" } else { "" }.to_owned() })
    });
    let (on_dry_run, ignore_errors) = (name.contains("dry"), name.contains("ignored"));
    let request =
        RegisterResourceHookRequest { name: name.into(), callback: Some(callback), on_dry_run, ignore_errors };
    if let Err(error) = program.quietly(Request::Hook(request)).await {
        program.note(format!("{name} is taken: {}", error.to_string().contains("already registered")));
    }
}

fn bound(resource: Registration, bind: impl FnOnce(&mut ResourceHooksBinding)) -> Registration {
    resource.with(|it| bind(it.hooks.get_or_insert_default()))
}

fn list(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

async fn watched(program: Program, version: u32) -> bool {
    for name in ["before", "dry-before", "after", "after"] {
        hook(&program, name).await;
    }
    let all = |hooks: &mut ResourceHooksBinding| {
        let (before, after) = (list(&["before", "dry-before"]), list(&["after"]));
        (hooks.before_create, hooks.before_update, hooks.before_delete) = (before.clone(), before.clone(), before);
        (hooks.after_create, hooks.after_update, hooks.after_delete) = (after.clone(), after.clone(), after);
    };
    // Each is the child of the one before, so that their deletions have an order.
    let group = program.register(bound(component("group"), all)).await;
    let updated = program.register(bound(echo("updated", version), all).under(&group)).await;
    program.register(bound(custom("Gen", "replaced", json!({"v": version})), all).under(&updated)).await;
    program.outputs(&group.urn, json!({"done": true})).await;
    program.signal().await;
    true
}

#[test]
fn every_moment() {
    let mut story = Story::new();
    story.preview("a new stack", |program| watched(program, 1));
    story.up("a new stack", |program| watched(program, 1));
    story.up("an update and a replacement", |program| watched(program, 2));
    story.deploy("everything", Operation::Destroy, Flags::default(), |program| watched(program, 2));
    insta::assert_snapshot!(story.agreed());
}

#[test]
fn failing_hooks_and_retries() {
    let mut story = Story::new();
    story.deploy("failures", Operation::Update, Flags::continue_on_error(), |program| async move {
        hook(&program, "failing").await;
        hook(&program, "ignored-failing").await;
        program.register(bound(echo("stopped", 1), |hooks| hooks.before_create = list(&["failing"]))).await;
        program.register(bound(echo("unstopped", 1), |hooks| hooks.before_create = list(&["ignored-failing"]))).await;
        program.register(bound(echo("unregistered", 1), |hooks| hooks.before_create = list(&["nonsense"]))).await;
        let late = program.register(bound(echo("too-late", 1), |hooks| hooks.after_create = list(&["failing"]))).await;
        program
            .register(bound(echo("undeletable", 1).after(&late), |hooks| hooks.before_delete = list(&["failing"])))
            .await;

        let callback = program.callback(|program, request: ErrorHookRequest| {
            let ErrorHookRequest { name, id, failed_operation, errors, .. } = request;
            let quoted = errors.iter().all(|error| error.contains("on purpose"));
            program.note(format!("  error hook on {name} id={id:?} {failed_operation} {} {quoted}", errors.len()));
            Ok(ErrorHookResponse { error: String::new(), retry: errors.len() < 3 })
        });
        let request = RegisterErrorHookRequest { name: "retry".into(), callback: Some(callback) };
        program.quietly(Request::ErrorHook(request)).await.unwrap();
        for (name, inputs) in
            [("healed", json!({"failures": 2})), ("partial", json!({"failures": 9})), ("hopeless", json!({}))]
        {
            program.register(bound(custom("Fail", name, inputs), |hooks| hooks.on_error = list(&["retry"]))).await;
        }
        program.signal().await;
        true
    });
    story.deploy(
        "a deletion that its hook stops",
        Operation::Update,
        Flags::continue_on_error(),
        |program| async move {
            hook(&program, "failing").await;
            program.signal().await;
            true
        },
    );
    insta::assert_snapshot!(story.agreed());
}
