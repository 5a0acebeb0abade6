//! Providers' packages: generating their crates, adding those to a project, and naming their plugins.

mod generate;
mod link;
mod schemas;

pub(crate) use generate::{blocking, generate};
pub(crate) use link::{SCHEMAS, add_siblings, link, restore};
pub(crate) use schemas::fetch as fetch_schema;
use wardian_project::{Parameterization, Plugin};
use wardian_proto::{PackageDependency, PackageParameterization};

/// The name under which the CLI and the conformance runner speak of a language's own SDK.
pub(crate) const CORE_SDK: &str = "pulumi";

pub(crate) fn dependency(plugin: Plugin) -> PackageDependency {
    let convert = |Parameterization { name, version, value }| PackageParameterization { name, version, value };
    PackageDependency {
        name: plugin.name,
        kind: "resource".into(),
        version: plugin.version.unwrap_or_default(),
        server: plugin.server.unwrap_or_default(),
        checksums: Default::default(),
        parameterization: plugin.parameterization.map(convert),
        extension: plugin.extension.map(convert),
    }
}
