//! Compares `proto/pulumi` with the descriptors of the pinned Pulumi.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, process::Command};

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, EnumDescriptorProto, FileDescriptorSet};

/// Messages that carry a resource's options, of which none may go missing unnoticed.
const COMPLETE: [&str; 9] = [
    "RegisterResourceRequest",
    "ConstructRequest",
    "AnalyzerResourceOptions",
    "TransformResourceOptions",
    "TransformInvokeOptions",
    "ResourceOptions",
    "Alias",
    "ResourceMonitorFeature",
    "Result",
];

/// The parts of [`COMPLETE`] messages that we leave out on purpose.
const LEFT_OUT: [&str; 1] = [
    // Identifies the snippet that made a registration, and a program is not a snippet.
    "RegisterResourceRequest.snippetId",
];

/// What the pinned Pulumi has retired, but older engines still send.
const RETIRED: [&str; 1] = ["Result.SKIP"];

fn upstream() -> FileDescriptorSet {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = variable("WARDIAN_DEV_CACHE").unwrap_or_else(|| {
        let home = || variable("HOME").expect("HOME is set").join(".cache");
        variable("XDG_CACHE_HOME").unwrap_or_else(home).join("wardian-dev")
    });
    let tool = cache.join("bin/pulumi-descriptors");
    let output = Command::new(&tool)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {}: {error}; `make test` builds it", tool.display()));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    FileDescriptorSet::decode(output.stdout.as_slice()).unwrap()
}

/// All that matters on the wire, by dotted name.
#[derive(Default)]
struct Definitions(BTreeMap<String, String>);

impl Definitions {
    fn of(set: &FileDescriptorSet) -> Self {
        let mut definitions = Self::default();
        for file in set.file.iter().filter(|file| file.package() != "google.protobuf") {
            let scope = if file.package() == "pulumirpc" { String::new() } else { format!("{}.", file.package()) };
            definitions.add_types(&scope, &file.message_type, &file.enum_type);
            for service in &file.service {
                let service_name = format!("{scope}{}", service.name());
                definitions.0.insert(service_name.clone(), "service".into());
                for method in &service.method {
                    let side = |stream, name| format!("{}{name}", if stream { "stream " } else { "" });
                    let input = side(method.client_streaming(), method.input_type());
                    let output = side(method.server_streaming(), method.output_type());
                    definitions.0.insert(format!("{service_name}.{}", method.name()), format!("{input} -> {output}"));
                }
            }
        }
        definitions
    }

    fn add_types(&mut self, scope: &str, messages: &[DescriptorProto], enums: &[EnumDescriptorProto]) {
        for message in messages {
            let name = format!("{scope}{}", message.name());
            let is_map = message.options.as_ref().is_some_and(|options| options.map_entry());
            self.0.insert(name.clone(), if is_map { "map entry" } else { "message" }.into());
            for field in &message.field {
                let label = match (field.label(), field.oneof_index) {
                    _ if field.proto3_optional() => "optional ".into(),
                    (_, Some(index)) => format!("oneof {} ", message.oneof_decl[index as usize].name()),
                    (Label::Repeated, _) => "repeated ".into(),
                    (Label::Required, _) => "required ".into(),
                    (Label::Optional, _) => String::new(),
                };
                let definition = format!("{label}{:?}{} = {}", field.r#type(), field.type_name(), field.number());
                self.0.insert(format!("{name}.{}", field.name()), definition);
            }
            self.add_types(&format!("{name}."), &message.nested_type, &message.enum_type);
        }
        for enumeration in enums {
            let name = format!("{scope}{}", enumeration.name());
            for value in &enumeration.value {
                self.0.insert(format!("{name}.{}", value.name()), value.number().to_string());
            }
            self.0.insert(name, "enum".into());
        }
    }
}

fn differences(upstream: &FileDescriptorSet) -> Vec<String> {
    let ours = Definitions::of(&FileDescriptorSet::decode(wardian_proto::FILE_DESCRIPTOR_SET).unwrap()).0;
    let theirs = Definitions::of(upstream).0;
    let mut differences = Vec::new();
    for (name, our) in &ours {
        match theirs.get(name) {
            None if RETIRED.contains(&name.as_str()) => {}
            None => differences.push(format!("{name}: upstream lacks it")),
            Some(their) if their != our => differences.push(format!("{name}: ours is `{our}`, upstream's `{their}`")),
            Some(_) => {}
        }
    }
    for name in theirs.keys().filter(|name| !ours.contains_key(*name) && !LEFT_OUT.contains(&name.as_str())) {
        if name.split('.').next().is_some_and(|outermost| COMPLETE.contains(&outermost)) {
            differences.push(format!("{name}: we lack it"));
        }
    }
    let stale = COMPLETE.into_iter().filter(|&name| !ours.contains_key(name));
    let stale = stale.chain(LEFT_OUT.into_iter().filter(|&name| ours.contains_key(name) || !theirs.contains_key(name)));
    differences.extend(stale.map(|name| format!("{name}: this test lists it in vain")));
    differences
}

#[test]
fn our_protocol_is_part_of_the_pinned_one() {
    assert_eq!(differences(&upstream()), [""; 0]);
}

#[test]
fn every_kind_of_drift_is_caught() {
    fn message<'a>(set: &'a mut FileDescriptorSet, name: &str) -> &'a mut DescriptorProto {
        set.file.iter_mut().flat_map(|file| &mut file.message_type).find(|message| message.name() == name).unwrap()
    }
    fn add_field(message: &mut DescriptorProto) {
        let name = Some("novel".into());
        message.field.push(prost_types::FieldDescriptorProto { name, number: Some(99), ..Default::default() });
    }

    let mut set = upstream();
    message(&mut set, "Alias").field[0].oneof_index = None;
    message(&mut set, "Callback").field[0].number = Some(9);
    message(&mut set, "CheckFailure").field[0].name = Some("renamed".into());
    message(&mut set, "RunResponse").field[0].set_label(Label::Repeated);
    message(&mut set, "SourcePosition").field[1].set_type(Type::Sint32);
    message(&mut set, "StackFrame").field[0].type_name = Some(".pulumirpc.Alias".into());
    message(&mut set, "SupportsFeatureRequest").field[0].proto3_optional = Some(true);
    add_field(message(&mut set, "TransformResourceOptions"));
    let register = message(&mut set, "RegisterResourceRequest");
    add_field(register);
    add_field(register.nested_type.iter_mut().find(|nested| nested.name() == "ResourceHooksBinding").unwrap());
    for file in &mut set.file {
        for service in file.service.iter_mut().filter(|service| service.name() == "Callbacks") {
            service.method[0].server_streaming = Some(true);
        }
        for severity in file.enum_type.iter_mut().filter(|enumeration| enumeration.name() == "LogSeverity") {
            severity.value[3].number = Some(4);
        }
    }

    let differences = differences(&set);
    assert_eq!(
        Vec::from_iter(differences.iter().map(|difference| difference.split_once(':').unwrap().0)),
        [
            "Alias.urn",
            "Callback.target",
            "Callbacks.Invoke",
            "CheckFailure.property",
            "LogSeverity.ERROR",
            "RunResponse.error",
            "SourcePosition.line",
            "StackFrame.pc",
            "SupportsFeatureRequest.id",
            "RegisterResourceRequest.ResourceHooksBinding.novel",
            "RegisterResourceRequest.novel",
            "TransformResourceOptions.novel",
        ],
        "{differences:#?}",
    );
}
