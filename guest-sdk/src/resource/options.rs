//! Options of resources and invokes. They are stored under Pulumi's names for them, and the host validates them.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::{Package, Resource};
use crate::boundary::wit::CallbackKind;
use crate::data::{ByteString, Data, Properties};
use crate::sealed::Sealed;
use crate::{ErrorHook, Hook, Result, StateMigration, Transform};

/// A resource's options. Setting an option that does not apply to the resource fails the run.
///
/// A setter that takes `impl Serialize` accepts an output as well as a plain value. A setter for a list option adds to
/// the list instead of replacing it.
///
/// ```no_run
/// # use wardian::prelude::*;
/// # use std::time::Duration;
/// # let network = Resource::custom("aws:ec2/vpc:Vpc", "main").create();
/// Resource::custom("aws:rds/instance:Instance", "orders")
///     .options(|o| o.protect(true).depends_on(&network).ignore_changes(["tags"]))
///     .options(|o| o.create_timeout(Duration::from_secs(3600)))
///     .create();
/// ```
#[derive(Clone, Default)]
pub struct Options(pub(crate) Properties);

/// The options of an invoke, a method call or an existence check.
#[derive(Clone, Default)]
pub struct InvokeOptions(pub(crate) Properties);

macro_rules! shared_options {
    ($($options:ident),*) => {$(
        impl $options {
            /// Sets the parent, which by default is the component whose body is running. The parent's providers are
            /// inherited.
            pub fn parent(&mut self, parent: impl AsRef<Resource>) -> &mut Self {
                self.set("parent", parent.as_ref())
            }

            /// Sets the provider, instead of the inherited or default provider. A component passes the provider on to
            /// its children.
            pub fn provider(&mut self, provider: impl Serialize) -> &mut Self {
                self.set("provider", provider)
            }

            /// Adds dependencies. `resources` may be a resource, a component (which stands for its children), an output
            /// (which stands for the resources that it depends on), or a list of any of these. Give several
            /// types of resource as a tuple: `depends_on((&bucket, &role))`.
            pub fn depends_on(&mut self, resources: impl Serialize) -> &mut Self {
                self.add("dependsOn", resources)
            }

            /// Sets the package that serves the resource or the call.
            pub fn package(&mut self, package: &Package) -> &mut Self {
                self.set("package", package)
            }

            /// Sets the version of the default provider.
            pub fn version(&mut self, version: impl Serialize) -> &mut Self {
                self.set("version", version)
            }

            /// Sets the URL from which the engine downloads the default provider, if the provider is not installed.
            pub fn plugin_download_url(&mut self, url: impl Serialize) -> &mut Self {
                self.set("pluginDownloadURL", url)
            }

            /// Sets the SHA-256 checksum that the provider's download must have on a platform, such as `linux-amd64`.
            pub fn plugin_checksum(&mut self, platform: &str, sha256: impl Into<Vec<u8>>) -> &mut Self {
                self.set_in("pluginChecksums", platform, ByteString(sha256.into()))
            }

            /// Reads an option by Pulumi's name for it, such as `ignoreChanges`. This is for transforms and hooks.
            #[track_caller]
            pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
                self.0.get(name)
            }

            /// Unsets an option by Pulumi's name for it. This is for transforms.
            pub fn remove(&mut self, name: &str) -> &mut Self {
                self.0.remove(name);
                self
            }

            pub(super) fn set(&mut self, key: &str, value: impl Serialize) -> &mut Self {
                self.0.set(key, value);
                self
            }

            fn set_in(&mut self, map: &str, key: &str, value: impl Serialize) -> &mut Self {
                if let Some(map) = self.0.map_mut(map) {
                    map.set(key, value);
                }
                self
            }

            fn add(&mut self, key: &str, item: impl Serialize) -> &mut Self {
                self.0.push(key, Data::from_input(&item));
                self
            }
        }
    )*};
}

shared_options!(Options, InvokeOptions);

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident => $store:ident $key:literal;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, value: impl Serialize) -> &mut Self {
            self.$store($key, value)
        }
    )*};
}

macro_rules! path_setters {
    ($($(#[$doc:meta])* $name:ident => $key:literal;)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
            for path in paths {
                self.add($key, path.as_ref());
            }
            self
        }
    )*};
}

/// A value that a timeout option accepts: a `Duration`, a duration in Pulumi's syntax such as `"1h30m"`, an output that
/// holds such a string, or a reference to any of these.
pub trait Timeout: Sealed {
    #[doc(hidden)]
    fn to_text(&self) -> impl Serialize;
}

impl Timeout for Duration {
    fn to_text(&self) -> impl Serialize {
        format!("{}s", self.as_secs_f64())
    }
}

impl<T: Timeout + ?Sized> Timeout for &T {
    fn to_text(&self) -> impl Serialize {
        T::to_text(self)
    }
}

macro_rules! textual_timeouts {
    ($($text:ty),*) => {$(
        impl Timeout for $text {
            fn to_text(&self) -> impl Serialize {
                self
            }
        }
    )*};
}

textual_timeouts!(str, String, crate::Output<String>);

macro_rules! timeout_setters {
    ($($name:ident => $operation:literal;)*) => {$(
        #[doc = concat!("How long the provider may take to ", $operation, " the resource.")]
        pub fn $name(&mut self, limit: impl Timeout) -> &mut Self {
            self.set_in("customTimeouts", $operation, limit.to_text())
        }
    )*};
}

macro_rules! hook_setters {
    ($($name:ident($hook:ty) => $key:literal, $when:literal;)*) => {$(
        #[doc = concat!("Runs a hook ", $when, ".")]
        pub fn $name(&mut self, hook: &$hook) -> &mut Self {
            if let Some(hooks) = self.0.map_mut("hooks") {
                hooks.push($key, Data::from_input(hook));
            }
            self
        }
    )*};
}

impl Options {
    setters! {
        /// Whether the engine refuses to delete the resource. Children inherit this.
        protect => set "protect";
        /// Whether deleting the resource only removes it from the stack's state, and leaves the real resource in place.
        /// Children inherit this.
        retain_on_delete => set "retainOnDelete";
        /// Whether a replacement deletes the old resource before it creates the new one.
        delete_before_replace => set "deleteBeforeReplace";
        /// Replaces the resource whenever this value changes.
        replacement_trigger => set "replacementTrigger";
        /// Adopts the existing resource with this ID, instead of creating one.
        import => set "import";
    }

    path_setters! {
        /// Ignores changes to these properties, written as paths such as `tags.owner`.
        ignore_changes => "ignoreChanges";
        /// Replaces the resource when one of these properties changes.
        replace_on_changes => "replaceOnChanges";
        /// Hides the differences in these properties from the displayed diff.
        hide_diffs => "hideDiffs";
        /// Treats these outputs as secret.
        additional_secret_outputs => "additionalSecretOutputs";
    }

    timeout_setters! {
        create_timeout => "create";
        update_timeout => "update";
        delete_timeout => "delete";
        read_timeout => "read";
    }

    hook_setters! {
        before_create(Hook) => "beforeCreate", "before the resource is created";
        after_create(Hook) => "afterCreate", "after the resource is created";
        before_update(Hook) => "beforeUpdate", "before the resource is updated";
        after_update(Hook) => "afterUpdate", "after the resource is updated";
        before_delete(Hook) => "beforeDelete", "before the resource is deleted; a destroy then needs `--run-program`";
        after_delete(Hook) => "afterDelete", "after the resource is deleted; a destroy then needs `--run-program`";
        on_error(ErrorHook) => "onError", "when the provider fails in a way that can be retried";
    }

    /// Adds providers for the resource and its descendants, one for each package.
    pub fn providers(&mut self, providers: impl IntoIterator<Item = impl AsRef<Resource>>) -> &mut Self {
        for provider in providers {
            self.add("providers", provider.as_ref());
        }
        self
    }

    /// Takes over the state of a resource that was known by another name.
    pub fn alias(&mut self, alias: Alias) -> &mut Self {
        self.add("aliases", alias)
    }

    /// Skips deleting this resource when `resource` is being deleted too. Children inherit this.
    pub fn deleted_with(&mut self, resource: impl AsRef<Resource>) -> &mut Self {
        self.set("deletedWith", resource.as_ref())
    }

    /// Replaces this resource whenever `resource` is replaced.
    pub fn replace_with(&mut self, resource: impl AsRef<Resource>) -> &mut Self {
        self.add("replaceWith", resource.as_ref())
    }

    /// Makes a provider see the engine's environment variable `from` under the name `to`.
    pub fn env_var_mapping(&mut self, from: &str, to: &str) -> &mut Self {
        self.set_in("envVarMappings", from, to)
    }

    /// Applies a transform to the resource and its descendants.
    pub fn transform(&mut self, transform: Transform) -> &mut Self {
        self.0.push("transforms", Data::Entity(transform.declare(CallbackKind::Transform)));
        self
    }

    /// Rewrites the stored state of the resource and its descendants, before the engine compares it with the program.
    pub fn state_migration(&mut self, migration: StateMigration) -> &mut Self {
        self.0.push("stateMigrations", Data::Entity(migration.declare()));
        self
    }
}

/// A resource's earlier identity. Any part that you do not set is the same as it is now.
///
/// ```no_run
/// # use wardian::{Alias, prelude::*};
/// Resource::custom("aws:s3/bucket:Bucket", "logs").options(|o| o.alias(Alias::new().name("audit"))).create();
/// ```
#[derive(Clone)]
pub struct Alias(Data);

macro_rules! alias_parts {
    ($($(#[$doc:meta])* $name:ident => $key:literal;)*) => {$(
        $(#[$doc])*
        pub fn $name(self, value: impl Serialize) -> Self {
            self.with($key, value)
        }
    )*};
}

impl Alias {
    /// Creates an alias with no parts set.
    pub fn new() -> Self {
        Self(Data::Map(Properties::new()))
    }

    /// Creates an alias from the resource's earlier URN.
    pub fn urn(urn: impl Serialize) -> Self {
        Self(Data::from_input(&urn))
    }

    alias_parts! {
        /// Sets the resource's earlier name.
        name => "name";
        /// Sets the resource's earlier type.
        type_token => "type";
        /// Sets the stack that the resource was in.
        stack => "stack";
        /// Sets the project that the resource was in.
        project => "project";
        /// Sets the resource's earlier parent, given as a resource or as a URN.
        parent => "parent";
    }

    /// Says that the resource had no parent.
    pub fn no_parent(self) -> Self {
        self.with("parent", false)
    }

    fn with(mut self, key: &str, value: impl Serialize) -> Self {
        match &mut self.0 {
            Data::Map(parts) => {
                parts.set(key, value);
            }
            whole => *whole = Data::invalid(format_args!("an alias that is a URN cannot have a {key} too")),
        }
        self
    }
}

impl Default for Alias {
    fn default() -> Self {
        Self::new()
    }
}

impl Serialize for Alias {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        crate::data::serialize_data(self.0.clone(), serializer)
    }
}
