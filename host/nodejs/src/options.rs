//! The runtime options that Pulumi's own language host has for Node.js.

use wardian_project::settings_file::{Entry, entries};
use wardian_project::{OptionError, Project};

use crate::package_manager::PackageManager;

#[derive(Default)]
pub(crate) struct NodeOptions {
    /// Unset means `true`.
    pub typescript: Option<bool>,
    /// Relative to the program's folder.
    pub tsconfig: Option<String>,
    pub node_arguments: String,
    /// `None` leaves the choice to the project's files.
    pub package_manager: Option<PackageManager>,
}

impl NodeOptions {
    pub fn of(project: &Project) -> Result<Self, OptionError> {
        let mut options = Self::default();
        for entry in entries("Pulumi.yaml", "runtime.options.", &project.options().of_language) {
            if entry.value.is_null() || entry.value == "" {
                continue;
            }
            match entry.name {
                "nodeargs" => {
                    let text =
                        entry.value.as_str().ok_or_else(|| entry.mistyped("one text, such as `--no-warnings`"))?;
                    options.node_arguments = text.to_owned();
                }
                "packagemanager" => options.package_manager = package_manager(&entry)?,
                "tsconfig" => options.tsconfig = Some(entry.text("a path")?),
                "typescript" => options.typescript = Some(entry.flag()?),
                _ => {}
            }
        }
        Ok(options)
    }
}

fn package_manager(entry: &Entry) -> Result<Option<PackageManager>, OptionError> {
    const EXPECTED: &str = "`auto`, `npm`, `pnpm`, `yarn` or `bun`";
    match entry.text(EXPECTED)?.as_str() {
        "auto" => Ok(None),
        name => PackageManager::named(name).map(Some).ok_or_else(|| entry.mistyped(EXPECTED)),
    }
}
