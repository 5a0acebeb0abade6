//! The project that a request is about.

use wardian_project::Project;
use wardian_proto::{ProgramInfo, UrnTable};

/// Opens the project. The error is a message for the user.
pub(crate) fn open(info: Option<&ProgramInfo>) -> Result<Project, String> {
    let info = info.ok_or("the Pulumi CLI did not say where the program is; upgrade the CLI")?;
    let unreadable = |why: &str| format!("cannot read `runtime.options` in Pulumi.yaml: {why}");
    let options = match &info.options {
        None => serde_json::Map::new(),
        Some(options) => {
            let value = options.decode(&mut UrnTable::default()).map_err(|error| unreadable(&error.to_string()))?;
            match value.view().to_json().map_err(|kind| unreadable(&format!("a value there is {kind}")))? {
                serde_json::Value::Object(options) => options,
                _ => return Err(unreadable("it must be a map")),
            }
        }
    };
    let opened = Project::open(&info.root_directory, &info.program_directory, &options);
    Ok(opened.map_err(|error| error.to_string())?.with_entry_point(&info.entry_point))
}
