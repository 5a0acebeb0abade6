//! The types that the generated crates of providers are built on.
//!
//! A program mainly uses three items from this module. [`IntoInput`] says which values a setter accepts. [`Input`]
//! holds any one of those values. [`Structured`] is an output whose fields can be reached without a closure.

#[allow(missing_docs)]
mod choice;
mod collection;
#[allow(missing_docs)]
mod declare;
#[allow(missing_docs)]
mod defaults;
mod input;
#[allow(missing_docs)]
mod input_table;
mod macros;
#[allow(missing_docs)]
mod object;
#[allow(missing_docs)]
mod part;
mod paths;
#[allow(missing_docs)]
mod plugin;
mod structured;

pub use choice::AssetOrArchive;
pub use collection::Collection;
#[doc(hidden)]
pub use input::{Accepts, AcceptsList, AcceptsMap};
pub use input::{Input, IntoInput, Plain};
pub(crate) use input_table::has_input;
pub(crate) use paths::SchemaPaths;
pub use structured::{Shape, Structured};

/// A builder's type parameter for a required input that has not been set yet.
#[derive(Clone, Copy, Debug)]
pub struct Missing;

/// A builder's type parameter for a required input that has been set.
#[derive(Clone, Copy, Debug)]
pub struct Given;

/// For generated code, which is regenerated whenever this crate changes. Nothing in here is stable.
#[doc(hidden)]
pub mod support {
    pub use serde;

    pub use super::choice::Candidate;
    pub use super::declare::{Call, Declaration, Inputs, Kind};
    pub use super::defaults::Primitive;
    pub use super::input_table::InputTable;
    pub use super::object::Object;
    pub use super::part::Part;
    pub use super::paths::Edge;
    pub use super::plugin::{Parameters, Plugin};
    pub use crate::{
        __enumeration as enumeration, __object_builder as object_builder, __object_type as object_type,
        __resource_type as resource_type, __union as union_type,
    };
}
