//! Resource, stack and invoke transforms.

use serde_json::json;
use wardian_harness::{Flags, Operation, name_of};
use wardian_proto::{
    Alias, Callback, Request, TransformInvokeRequest, TransformInvokeResponse, TransformRequest, TransformResponse,
    alias,
};

use crate::notation::{decode, encode, names};
use crate::script::{Program, component, custom, echo, invoke, provider, reference, remote};
use crate::story::Story;

/// A transform that appends its label to the input `seen` of a custom resource.
fn marking(program: &Program, label: &'static str) -> Callback {
    program.callback(move |program, request: TransformRequest| {
        let (mut inputs, options) = (decode(&request.properties), request.options.unwrap());
        let (name, parent, after) = (request.name, name_of(&request.parent), names(&options.depends_on));
        let provider = options.provider.rsplit("::").nth(1).unwrap_or_default();
        let protect = options.protect;
        program.note(format!("  {label} sees {name} under {parent}: {inputs} after={after} {protect:?} {provider}"));
        if name == "refused" {
            return Err("failed on purpose".to_owned());
        }
        inputs["seen"] = json!(format!("{} {label}", inputs["seen"].as_str().unwrap_or("by")));
        Ok(TransformResponse { properties: encode(inputs).filter(|_| request.custom), options: None })
    })
}

#[test]
fn order_and_options() {
    let mut story = Story::new();
    story.up("own, inherited and stack transforms", |program| async move {
        let first = program.register(echo("first", 1)).await;
        let explicit = reference(&program.register(provider("explicit", "p")).await);
        let _ = program.call("install", Request::StackTransform(marking(&program, "stack"))).await;
        let own = |label| vec![marking(&program, label)];

        let outer = component("outer")
            .with(|it| (it.transforms, it.providers) = (own("outer"), [("test".into(), explicit)].into()));
        let outer = program.register(outer).await;
        let inner = program.register(component("inner").under(&outer).with(|it| it.transforms = own("inner"))).await;
        program.register(echo("own", 1).under(&inner).after(&first).with(|it| it.transforms = own("own"))).await;
        program.register(echo("plain", 1).after(&first)).await;
        program.register(remote("remote", json!(1)).with(|it| it.transforms = own("remote's"))).await;
        program.register(echo("refused", 1)).await;

        let rewiring = program.callback(move |_, request: TransformRequest| {
            let mut options = request.options.unwrap();
            (options.depends_on, options.protect) = (vec![first.urn.clone()], Some(true));
            Ok(TransformResponse { properties: None, options: Some(options) })
        });
        let group = program.register(component("rewired").with(|it| it.transforms = vec![rewiring])).await;
        program.register(echo("not-rewired", 1).under(&group)).await;

        let transform = program.callback(|program, request: TransformInvokeRequest| {
            program.note(format!("  invoke transform sees {} {}", request.token, decode(&request.args)));
            let args = encode(json!({"transformed": true}));
            let fails = decode(&request.args)["fail"] == true;
            if fails {
                Err("failed on purpose".to_owned())
            } else {
                Ok(TransformInvokeResponse { args, options: None })
            }
        });
        let _ = program.call("install", Request::InvokeTransform(transform)).await;
        program.invoke("refused", invoke("test:index:lookup", json!({"fail": true}))).await;
        program.invoke("lookup", invoke("test:index:lookup", json!({"name": "n"}))).await;
        true
    });
    insta::assert_snapshot!(story.agreed());
}

/// The mock has no Tagger, since the fault is the Go SDK's.
#[test]
fn a_go_transform_fails_with_cancelled_on_an_alias() {
    let script = |program: Program| async move {
        program.register(custom("Tagger", "tagger", json!({})).with(|it| (it.custom, it.remote) = (false, true))).await;
        program.register(echo("plain", 1)).await;
        let spec = alias::Spec { r#type: "test:index:Old".into(), ..alias::Spec::default() };
        let aliased = echo("aliased", 1).with(|it| it.aliases = vec![Alias { alias: Some(alias::Alias::Spec(spec)) }]);
        program.note(program.quietly(aliased.into()).await.unwrap_err().to_string());
        false
    };
    let (_, calls) = Story::new().on_real_alone(Operation::Update, &Flags::default(), script);
    assert!(calls.contains(r#""tags":{"owner":"platform"}"#), "{calls}");
    assert!(calls.contains("marshaling aliases") && calls.contains("(CANCELLED)"), "{calls}");
}
