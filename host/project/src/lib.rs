//! A Pulumi project on disk: `Pulumi.yaml`, its options and its stacks' files, and the operator's policy.
//!
//! This crate knows no language. It defines [`Language`], the interface that turns a project into a [`Program`].

mod adoption;
mod cache;
pub mod config;
pub mod doctor;
pub mod input_file;
mod language;
mod options;
mod plugin;
mod project;
mod project_file;
mod template;

pub use adoption::{Adoption, AdoptionError};
pub use cache::cache_dir;
pub use language::{
    BuildEvent, BuildListener, Dependency, Evidence, Install, Interpreted, Interpreter, Language, LanguageError,
    LanguageRuntime, Program, Shipment, SourceFiles, Tool, Toolchain,
};
pub use options::{
    LanguageName, OptionError, Options, PermissionsError, PolicyError, RecordOptions, operators_policy, settings_file,
};
pub use plugin::{Parameterization, Plugin, PluginError, PluginRecord};
pub use project::{Project, ProjectError};
pub use project_file::ProjectFile;
pub use template::{Template, TemplateError};
