//! A project on the real Pulumi CLI, under either runtime.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use wardian_harness::{Cli, Tools};

use crate::{Project, node_executable};

/// What Pulumi ships under the name `pulumi-resource-pulumi-nodejs` does the same.
const DYNAMIC_PROVIDER: &str = r#"#!/bin/sh
exec node "$(node --print 'require.resolve("@pulumi/pulumi/cmd/dynamic-provider")')" "$@"
"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runtime {
    /// Real Node.js, behind the stand-in for Pulumi's language host in `tests/tools/pulumi/nodejs`.
    Node,
    Sandbox,
}

/// A new stack. Its configuration is set through `cli`, and not through the project's case.
pub struct RealStack {
    pub cli: Cli,
    pub project: Project,
}

impl RealStack {
    pub fn new(project: Project, runtime: Runtime) -> Self {
        project.write_manifest(runtime.name());
        let mut cli = Cli::for_project(project.folder());
        cli.env("PULUMI_NODEJS_TRANSPILE_ONLY", "true");
        cli.env("NODE_COMPILE_CACHE", Tools::cache().join("node-compiled"));

        let bin = cli.scratch("bin");
        let host = Tools::cache().join("stand-ins/pulumi-language-nodejs");
        assert!(host.is_file(), "{} is missing: run `make setup`", host.display());
        symlink(host, bin.join("pulumi-language-nodejs")).unwrap();
        symlink(node_executable(), bin.join("node")).unwrap();
        let dynamic_provider = bin.join("pulumi-resource-pulumi-nodejs");
        fs::write(&dynamic_provider, DYNAMIC_PROVIDER).unwrap();
        fs::set_permissions(dynamic_provider, fs::Permissions::from_mode(0o755)).unwrap();
        Self { cli, project }
    }

    /// Writes `Pulumi.yaml` again, with this runtime and the case's options.
    pub fn under(&mut self, runtime: Runtime) -> &mut Cli {
        self.project.write_manifest(runtime.name());
        &mut self.cli
    }

    /// The names of the stored resources, sorted.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.cli.resources().into_iter().map(|resource| resource.name).collect();
        names.sort();
        names
    }
}

impl Runtime {
    fn name(self) -> &'static str {
        match self {
            Self::Node => "nodejs",
            Self::Sandbox => "wasm",
        }
    }
}
