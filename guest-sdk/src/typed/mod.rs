//! What generated SDKs are built on.
//!
//! A program meets three things from here: [`IntoInput`], which says what a setter takes; [`Input`], which holds any
//! one of those; and [`Structured`], an output whose fields can be reached without a closure.

#[allow(missing_docs)]
mod choice;
mod collection;
#[allow(missing_docs)]
mod declare;
#[allow(missing_docs)]
mod defaults;
mod input;
mod macros;
#[allow(missing_docs)]
mod object;
#[allow(missing_docs)]
mod part;
mod places;
#[allow(missing_docs)]
mod plugin;
mod structured;

pub use choice::AssetOrArchive;
pub use collection::Collection;
#[doc(hidden)]
pub use input::{Accepts, AcceptsList, AcceptsMap};
pub use input::{Input, IntoInput, Plain};
pub(crate) use places::Places;
pub use structured::{Shape, Structured};

/// Says in a builder's type that a required input has yet to be set.
#[derive(Clone, Copy, Debug)]
pub struct Missing;

/// Says in a builder's type that a required input is set.
#[derive(Clone, Copy, Debug)]
pub struct Given;

/// For generated code, which is made again whenever this crate changes. Nothing in here is stable.
#[doc(hidden)]
pub mod support {
    pub use serde;

    pub use super::choice::Candidate;
    pub use super::declare::{Call, Declaration, Inputs, Kind};
    pub use super::defaults::Primitive;
    pub use super::object::Object;
    pub use super::part::Part;
    pub use super::places::Edge;
    pub use super::plugin::{Parameters, Plugin};
    pub use crate::{
        __enumeration as enumeration, __object_builder as object_builder, __object_type as object_type,
        __resource_type as resource_type, __union as union_type,
    };
}
