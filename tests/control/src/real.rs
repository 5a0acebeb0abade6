//! A project on the real Pulumi CLI, under either runtime.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use wardian_harness::{Cli, Tools};

use crate::{Language, Project, node_executable};

/// What Pulumi ships under the name `pulumi-resource-pulumi-nodejs` does the same.
const DYNAMIC_PROVIDER: &str = r#"#!/bin/sh
exec node "$(node --print 'require.resolve("@pulumi/pulumi/cmd/dynamic-provider")')" "$@"
"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runtime {
    /// The real interpreter, behind the stand-in for Pulumi's language host in `tests/tools/pulumi`.
    Native,
    Sandbox,
}

/// A new stack. Its configuration is set through `cli`, and not through the project's case.
pub struct RealStack {
    pub cli: Cli,
    pub project: Project,
}

impl RealStack {
    pub fn new(project: Project, runtime: Runtime) -> Self {
        project.write_manifest(runtime.name(&project));
        let mut cli = Cli::for_project(project.folder());
        cli.env("PULUMI_NODEJS_TRANSPILE_ONLY", "true");
        cli.env("NODE_COMPILE_CACHE", Tools::cache().join("node-compiled"));
        cli.env("PYTHONPYCACHEPREFIX", Tools::cache().join("python-compiled"));

        let bin = cli.scratch("bin");
        let language = project.case.language.name();
        let mut tools = vec![format!("pulumi-language-{language}")];
        if project.case.language == Language::Python {
            tools.push("pulumi-resource-pulumi-python".to_owned());
        }
        for name in tools {
            let tool = Tools::cache().join("stand-ins").join(&name);
            assert!(tool.is_file(), "{} is missing: run `make setup`", tool.display());
            symlink(tool, bin.join(name)).unwrap();
        }
        symlink(node_executable(), bin.join("node")).unwrap();
        let dynamic_provider = bin.join("pulumi-resource-pulumi-nodejs");
        fs::write(&dynamic_provider, DYNAMIC_PROVIDER).unwrap();
        fs::set_permissions(dynamic_provider, fs::Permissions::from_mode(0o755)).unwrap();
        Self { cli, project }
    }

    /// Writes `Pulumi.yaml` again, with this runtime and the case's options.
    pub fn under(&mut self, runtime: Runtime) -> &mut Cli {
        self.project.write_manifest(runtime.name(&self.project));
        &mut self.cli
    }

    /// Has Pulumi's own generator write the SDKs of Terraform's providers to `sdks/NAME`.
    pub fn generate_sdks(&self, providers: &[&str]) {
        let language = self.project.case.language.name();
        for name in providers {
            let package = self.cli.terraform_provider(name);
            let source = format!("{}@{}", package.base_name, package.base_version);
            let out = format!("sdks/{name}");
            let binary = package.binary.to_str().unwrap();
            self.cli.run(["package", "gen-sdk", "--language", language, "--out", &out, &source, binary]).assert_ok();
        }
    }

    /// Runs `wardian adopt`, and gives what it printed.
    pub fn adopt(&self) -> String {
        self.cli.wardian(&["adopt"]).assert_ok().text()
    }

    /// `--expect-no-changes` looks only at the steps, so this compares the state too.
    #[track_caller]
    pub fn assert_up_changes_nothing(&self) {
        let before = self.cli.stored();
        let finished = self.cli.run(["up", "--yes", "--expect-no-changes"]).assert_ok();
        assert!(!finished.text().contains("warning: ["), "{finished}");
        assert_eq!(self.cli.stored(), before);
    }

    /// The names of the stored resources, sorted.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.cli.resources().into_iter().map(|resource| resource.name).collect();
        names.sort();
        names
    }
}

impl Runtime {
    fn name(self, project: &Project) -> &'static str {
        match self {
            Self::Native => project.case.language.name(),
            Self::Sandbox => "wasm",
        }
    }
}
