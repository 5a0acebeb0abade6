//! Write Pulumi programs in Rust, and run them as WebAssembly components.
//!
//! ```
//! use wardian::prelude::*;
//!
//! #[wardian::main]
//! async fn program(stack: Stack) -> Result<()> {
//!     let host: String = stack.config().require("host")?;
//!     let port = Resource::custom("random:index/randomInteger:RandomInteger", "port")
//!         .input("min", 1024)
//!         .input("max", 65535)
//!         .options(|o| o.protect(true))
//!         .create();
//!
//!     stack.export("url", interpolate!("https://{host}:{}", port.output::<u16>("result")));
//!     Ok(())
//! }
//! ```
//!
//! Constructing a resource declares it, and never waits. Each value that the engine will report for the resource is an
//! [`Output`], which you can pass on as an input, or work on in a callback.
//!
//! An input is anything that implements serde's `Serialize`. Outputs, resources and assets all implement it, so they
//! can appear at any depth of a list, a map or a struct of your own.
//!
//! | For | See |
//! |---|---|
//! | The stack, its configuration and its outputs | [`Stack`], [`Config`] |
//! | Resources and functions by their tokens | [`Resource`], [`Options`], [`Invoke`], [`StackReference`] |
//! | The generated crate of a provider | [`typed`] |
//! | JSON text, and a folder's files | [`to_json`], [`Asset::in_folder`], [`Zip`] |
//! | Components | [`Component`], and [`provider`] to offer them to other languages |
//! | Code that the engine calls | [`Transform`], [`Hook`], [`StateMigration`] |
//! | What lies outside the sandbox | [`http`], [`Command`], [`Stack::env`] |
//! | Policy packs | [`policy`] |
//! | Unit tests | `testing`, which is not built for WebAssembly |

mod boundary;
mod callback;
mod command;
mod config;
mod data;
mod error;
mod executor;
mod folder;
pub mod http;
mod json;
pub mod log;
mod output;
pub mod policy;
pub mod provider;
mod resource;
mod sealed;
mod stack;
mod task;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
pub mod typed;

pub use callback::{
    ErrorHook, ErrorHookBuilder, Hook, HookBuilder, HookEvent, InvokeTransform, StateMigration, StepFailure,
    StoredState, Transform, TransformedInvoke, TransformedResource,
};
pub use command::Command;
pub use config::Config;
pub use data::{Archive, Asset, ByteString, Properties, Value};
pub use error::{Context, Error, Result};
pub use folder::Zip;
pub use json::to_json;
pub use output::{Combine, Known, Output, Resolved, Setter, Unknown, combine};
pub use resource::{
    Alias, Component, ComponentBuilder, Invoke, InvokeOptions, Options, Package, PackageBuilder, Resource,
    ResourceBuilder, StackReference, StackReferenceBuilder, Stash, StashBuilder, Timeout,
};
pub use stack::Stack;
pub use task::{Sleep, sleep, spawn};
/// Marks the program's entry point: an `async fn` that takes a [`Stack`] and returns a [`Result`]. The function may
/// have any name. A crate has exactly one entry point.
///
/// The program keeps running after this function returns, until every resource is registered and every callback has
/// run.
///
/// ```no_run
/// use wardian::prelude::*;
///
/// #[wardian::main]
/// async fn program(stack: Stack) -> Result<()> {
///     stack.export("name", stack.name());
///     Ok(())
/// }
/// ```
pub use wardian_macros::main;

/// The types and macros that nearly every program uses.
pub mod prelude {
    pub use crate::typed::{Input, IntoInput};
    pub use crate::{
        Component, Context, Error, Invoke, Output, Package, Resolved, Resource, Result, Stack, StackReference, Stash,
        Value, bail, combine, interpolate, list, log, map, object,
    };
}

/// For this crate's macros and for Wardian's host. Nothing in here is stable.
#[doc(hidden)]
pub mod __private {
    pub use wardian_macros::interpolate;

    pub use crate::boundary::{Host, bindings, wit};
    pub use crate::executor::Site;
    pub use crate::executor::reactor::{deliver, inspect, install, start, uninstall};
    pub use crate::output::{Hole, OutputHole, PlainHole, Template};
}
