//! Someone's own Pulumi CLI, logged in to a service.

use std::fs;

use wardian_harness::{Cli, Finished, Running, Tools, program};

use crate::PROGRAM;

/// It works in a project `shop` whose program is [`PROGRAM`].
pub struct StockCli {
    pub project: Cli,
    token: String,
}

impl StockCli {
    pub fn log_in(url: &str, token: &str) -> Self {
        let project = Cli::for_component("shop", &program(PROGRAM));
        let _ = fs::remove_file(project.folder().join("Pulumi.dev.yaml"));
        let cli = Self { project, token: token.trim().into() };
        cli.start(&["login", url]).finish().assert_ok();
        cli
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        let mut command = self.project.command(Tools::pinned("pulumi"));
        command.env_remove("PULUMI_BACKEND_URL").env_remove("PULUMI_STACK").env("PULUMI_ACCESS_TOKEN", &self.token);
        Running::start(command.args(arguments).arg("--non-interactive"))
    }

    /// The command's words have spaces between them.
    pub fn run(&self, command: &str) -> Finished {
        self.start(&Vec::from_iter(command.split(' '))).finish()
    }
}
