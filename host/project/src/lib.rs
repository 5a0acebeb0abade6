//! A project on disk: its options, its build and its copy of the SDK. Internal to Wardian.
//!
//! This crate knows neither the sandbox nor the engine. It turns a folder into the path of a component.

mod build;
mod cache;
mod dependencies;
mod manifest;
mod name;
mod new;
mod options;
mod project;
mod project_file;
mod sdk;
mod toolchain;

pub use build::{BuildError, Built, Progress};
pub use cache::cache_dir;
pub use dependencies::Dependency;
pub use manifest::ManifestError;
pub use new::{NewError, NewProject, new_project};
pub use options::{Limits, OptionError, Options};
pub use project::{Project, ProjectError};
pub use sdk::WriteError;
pub use toolchain::Tool;
