//! Conversions between generated WIT types and the [contract](crate::contract)'s.

/// Defines the conversions for the generated module of the WIT's `types`, which must be in scope under the given name.
///
/// wasmtime and wit-bindgen each generate these types, with the same shape, and this crate can depend on neither.
/// Invoke this in a module of its own.
#[macro_export]
macro_rules! wit_conversions {
    ($wit:ident) => {
        use $crate::contract as ours;

        $crate::same_cases!(resource_kind, $wit::ResourceKind: Custom Component Remote Read);
        $crate::same_cases!(query_kind, $wit::QueryKind: Invoke Method Exists Host);
        $crate::same_cases!(callback_kind, $wit::CallbackKind:
            Transform StackTransform InvokeTransform Hook ErrorHook StateMigration);
        $crate::same_cases!(task_kind, $wit::TaskKind: Main Spawned Map Then Relay Callback);
        $crate::same_cases!(severity, $wit::Severity: Debug Info Warning);
        $crate::same_cases!(progress, $wit::Progress: Waiting Complete);

        /// Only the end of a very long path is kept, since reports repeat it.
        pub fn site($wit::Site { file, line, column }: $wit::Site) -> ours::Site {
            let file = if file.len() > 1024 { file[file.ceil_char_boundary(file.len() - 1024)..].into() } else { file };
            ours::Site { file, line, column }
        }

        pub fn origin(origin: $wit::Origin) -> ours::Origin {
            let owner = ours::EntityId(origin.owner);
            let call = origin.call.map(ours::CallId);
            ours::Origin { site: site(origin.site), owner, call }
        }

        pub fn activity(activity: $wit::Activity) -> ours::Activity {
            ours::Activity { kind: task_kind(activity.kind), site: site(activity.site) }
        }

        pub fn gap(gap: $wit::Gap) -> ours::Gap {
            match gap {
                $wit::Gap::Failure(id) => ours::Gap::Failure(ours::FailureId(id)),
                $wit::Gap::Unknown(source) => ours::Gap::Unknown(source.map(|source| ours::UnknownSource {
                    entity: ours::EntityId(source.entity),
                    property: source.property,
                })),
            }
        }

        pub fn snapshot(snapshot: $wit::Snapshot) -> ours::Snapshot {
            let wait = |wait: $wit::Wait| ours::Wait {
                target: match wait.target {
                    $wit::WaitTarget::Entity(id) => ours::WaitTarget::Entity(ours::EntityId(id)),
                    $wit::WaitTarget::Task(id) => ours::WaitTarget::Task(id),
                    $wit::WaitTarget::Deferred(id) => ours::WaitTarget::Deferred(id),
                },
                label: wait.label,
                site: wait.site.map(site),
            };
            let task = |task: $wit::Task| ours::Task {
                id: task.id,
                activity: activity(task.activity),
                submits: task.submits.map(ours::EntityId),
                waits: task.waits.into_iter().map(wait).collect(),
            };
            let deferred = |deferred: $wit::Deferred| ours::Deferred {
                id: deferred.id,
                site: site(deferred.site),
                setter: match deferred.setter {
                    $wit::Setter::Held(task) => ours::Setter::Held(task),
                    $wit::Setter::Dropped => ours::Setter::Dropped,
                    $wit::Setter::DroppedAfterGap => ours::Setter::DroppedAfterGap,
                },
            };
            ours::Snapshot {
                tasks: snapshot.tasks.into_iter().map(task).collect(),
                deferreds: snapshot.deferreds.into_iter().map(deferred).collect(),
            }
        }

        /// The nodes of a value from the guest. The run checks that they form a valid value.
        pub fn nodes(nodes: Vec<$wit::Node>) -> Vec<ours::Node> {
            $crate::same_nodes!(nodes, $wit => ours, ours::EntityId, Box::new)
        }

        pub fn wit_value(value: ours::Value) -> Vec<$wit::Node> {
            $crate::same_nodes!(value.into_nodes(), ours => $wit, |id: ours::EntityId| id.0, std::convert::identity)
        }

        pub fn wit_failure((id, message): (ours::FailureId, String)) -> $wit::Failure {
            $wit::Failure { id: id.0, message }
        }

        pub fn wit_event(event: ours::Event) -> $wit::Event {
            match event {
                ours::Event::Reply { entity, outcome } => $wit::Event::Reply($wit::Reply {
                    entity: entity.0,
                    outcome: outcome.map(wit_value).map_err(wit_failure),
                }),
                ours::Event::Call { id, callback, arguments } => {
                    $wit::Event::Call($wit::Call { id: id.0, callback: callback.0, arguments: wit_value(arguments) })
                }
            }
        }

        pub fn wit_deployment(deployment: ours::Deployment) -> $wit::Deployment {
            let ours::Deployment { organization, project, stack, preview, root_directory, program_directory } =
                deployment;
            $wit::Deployment { organization, project, stack, preview, root_directory, program_directory }
        }

        pub fn wit_setting(ours::Setting { text, parsed, secret }: ours::Setting) -> $wit::Setting {
            $wit::Setting { text, parsed: parsed.map(wit_value), secret }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! same_cases {
    ($function:ident, $wit:ident :: $name:ident : $($case:ident)*) => {
        pub fn $function(case: $wit::$name) -> $crate::contract::$name {
            match case {
                $($wit::$name::$case => $crate::contract::$name::$case,)*
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! same_nodes {
    ($nodes:expr, $from:ident => $to:ident, $entity:expr, $wrap_reference:expr) => {{
        let entity = $entity;
        let content = |content| match content {
            $from::Content::Text(text) => $to::Content::Text(text),
            $from::Content::Path(path) => $to::Content::Path(path),
            $from::Content::Uri(uri) => $to::Content::Uri(uri),
        };
        let node = |node| match node {
            $from::Node::Null => $to::Node::Null,
            $from::Node::Bool(flag) => $to::Node::Bool(flag),
            $from::Node::Number(number) => $to::Node::Number(number),
            $from::Node::Text(text) => $to::Node::Text(text),
            $from::Node::Bytes(bytes) => $to::Node::Bytes(bytes),
            $from::Node::List(count) => $to::Node::List(count),
            $from::Node::Map(keys) => $to::Node::Map(keys),
            $from::Node::Secret => $to::Node::Secret,
            $from::Node::Depends(ids) => $to::Node::Depends(ids.into_iter().map(entity).collect()),
            $from::Node::Unknown => $to::Node::Unknown,
            $from::Node::Asset(asset) => $to::Node::Asset(content(asset)),
            $from::Node::Archive(archive) => $to::Node::Archive(content(archive)),
            $from::Node::ArchiveOf(names) => $to::Node::ArchiveOf(names),
            $from::Node::Entity(id) => $to::Node::Entity(entity(id)),
            $from::Node::Reference(reference) => $to::Node::Reference($wrap_reference($to::Reference {
                urn: reference.urn,
                id: match reference.id {
                    $from::Identity::Absent => $to::Identity::Absent,
                    $from::Identity::Unknown => $to::Identity::Unknown,
                    $from::Identity::Known(id) => $to::Identity::Known(id),
                },
                package_version: reference.package_version,
            })),
        };
        $nodes.into_iter().map(node).collect()
    }};
}
