//! Rust as a [`Language`](wardian_project::Language): it builds a project with cargo, and edits the project's manifests.
//!
//! This crate also carries the SDK's source and the template of a new project, and writes both to disk.

mod build;
mod dependencies;
mod doctor;
mod edit;
mod files;
mod language;
mod link;
mod manifest;
mod name;
mod new;
mod pack;
mod plugins;
mod project;
mod scaffold;
mod sdk;
mod toolchain;
mod users;

pub use build::BuildError;
pub use files::{WriteError, write_crate};
pub use language::Rust;
pub use link::{LinkError, LinkedCrate};
pub use manifest::ManifestError;
pub use new::{NewError, NewProject, new_project};
pub use pack::{PackError, pack};
pub use project::CargoProject;
pub use scaffold::{Scaffold, ScaffoldError};
pub use users::{CrateUsers, KEPT_SCHEMA};
