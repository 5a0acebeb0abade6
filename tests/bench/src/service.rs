//! `wardian serve` on loopback, with one tenant.

use std::fs;
use std::io::BufRead;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::engine::STACK;
use crate::lab::Lab;
use crate::meter::{self, Metered};
use crate::project::{Command, Project, time_saying};

const TENANT: &str = "bench";
const SETTINGS: &str = "grants: { providers: [aws], provider-config: ['aws:*'] }";

/// Dropping it kills the service.
pub struct Service {
    url: String,
    token: String,
    _process: Metered,
    _data: TempDir,
}

impl Service {
    pub fn start(lab: &Lab) -> Result<Self> {
        let data = tempfile::tempdir_in(lab.scratch(""))?;
        let mut serve = lab.command("wardian", data.path())?;
        serve.args(["serve", "--data-dir", ".", "--listen", "127.0.0.1:0"]);
        serve.arg("--plugins").arg(lab.plugins()).arg("--share").arg(lab.tool(""));
        let mut process = Metered::start(&mut serve)?;
        let mut lines = (&mut process.stdout).lines().map_while(Result::ok);
        let url = lines.find_map(|line| line.strip_prefix("Listening on ").map(str::to_owned));
        let url = url.context("the service did not start")?;

        fs::write(data.path().join("tenant.yaml"), SETTINGS)?;
        let operate = |arguments: &[&str]| {
            let mut command = lab.command("wardian", data.path())?;
            meter::run(command.args(arguments).args(["--server", &url, "--token-file", "operator-token"]))
        };
        operate(&["tenant", "put", TENANT, "--settings", "tenant.yaml"])?;
        let token = operate(&["token", "create", TENANT, "--rights", "read,preview,update"])?.stdout;
        Ok(Self { url, token, _process: process, _data: data })
    }

    /// Times the whole of `wardian preview` or `wardian up`, with its build and its upload.
    pub fn time(&self, project: &Project, command: Command, expected: &str) -> Result<Duration> {
        let mut wardian = project.command("wardian")?;
        wardian.args(command.words()).arg(format!("{}/{STACK}", project.name));
        time_saying(wardian.env("WARDIAN_SERVER", &self.url).env("WARDIAN_TOKEN", &self.token), expected)
    }
}
