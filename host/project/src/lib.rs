//! A project on disk: its options, its build, its copy of the SDK and its generated crates.
//!
//! It is internal to Wardian. This crate knows neither the sandbox nor the engine. It turns a folder into the path
//! of a component.

mod build;
mod cache;
pub mod config;
mod dependencies;
mod doctor;
mod edit;
mod files;
pub mod input_file;
mod link;
mod manifest;
mod name;
mod new;
mod options;
mod pack;
mod plugins;
mod project;
mod project_file;
mod scaffold;
mod sdk;
mod toolchain;

pub use build::{BuildError, Built, Progress};
pub use cache::cache_dir;
pub use dependencies::Dependency;
pub use doctor::{Finding, Health, examine};
pub use files::{WriteError, write_crate};
pub use link::{LinkError, Linked};
pub use manifest::ManifestError;
pub use new::{NewError, NewProject, fill_project, new_project};
pub use options::{OptionError, Options, PermissionsError, PolicyError, Record, keys, operators_policy};
pub use pack::{PackError, pack};
pub use plugins::{Parameterization, Plugin, PluginError};
pub use project::{Project, ProjectError};
pub use scaffold::{Scaffold, ScaffoldError};
pub use toolchain::Tool;
