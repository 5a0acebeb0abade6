//! `wardian serve` as its operator runs it, on the real CLI.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use wardian_harness::{Finished, Running, Tools};

use crate::{Operator, Site, Team};

/// Dropping it kills the service.
pub struct Served {
    pub process: Running,
    pub url: String,
    pub site: Site,
    flags: Vec<String>,
}

impl Served {
    pub fn start(flags: &[&str]) -> Self {
        Self::start_at(Site::default(), flags)
    }

    /// With the tenant `red`, which has the usual settings.
    pub async fn with_team() -> (Self, Team) {
        let served = Self::start(&[]);
        let team = served.operator().await.team("red", &served.site.usual_settings()).await;
        (served, team)
    }

    pub fn start_at(site: Site, flags: &[&str]) -> Self {
        let command = Self::command(&site, Tools::wardian(), &[], flags);
        Self::adopt(command, site, flags)
    }

    /// The command that starts a service, after any `before`. Its ports are the system's choice.
    pub fn command(site: &Site, program: impl AsRef<OsStr>, before: &[OsString], flags: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path))).env("THE_SERVICES_OWN", "private");
        command.env("WARDIAN_RUNTIMES", Tools::runtimes());
        command.args(before).args(["serve", "--metrics", "127.0.0.1:0"]).args(flags).current_dir(site.root());
        let usual: [(_, OsString); 6] = [
            // The tests' engines are small, and what is admitted must not depend on the machine.
            ("--memory", "1024GiB".into()),
            ("--listen", "127.0.0.1:0".into()),
            ("--data-dir", site.data().into()),
            ("--plugins", site.plugins().into()),
            ("--share", Site::tools().into()),
            ("--pulumi", Tools::pinned("pulumi").into()),
        ];
        for (flag, value) in usual.into_iter().filter(|(flag, _)| !flags.contains(flag)) {
            command.arg(flag).arg(value);
        }
        command
    }

    /// Starts what [`Served::command`] gave, and waits until it listens.
    pub fn adopt(mut command: Command, site: Site, flags: &[&str]) -> Self {
        let mut process = Running::start(&mut command);
        process.wait_until("its address", |it| it.stdout().contains("Listening on") && it.stdout().ends_with('\n'));
        let url = printed_after(&process, "Listening on ");
        Self { process, url, site, flags: flags.iter().map(|flag| (*flag).to_owned()).collect() }
    }

    /// Waits for the service to end, and starts another at the same address.
    pub fn restart(self) -> (Self, Finished) {
        let finished = self.process.finish();
        let mut flags = Vec::from_iter(self.flags.iter().map(String::as_str));
        if !flags.contains(&"--listen") {
            flags.extend(["--listen", self.url.split_once("//").unwrap().1]);
        }
        (Self::start_at(self.site, &flags), finished)
    }

    /// The confinement that the service printed when it started.
    pub fn confinement(&self) -> String {
        printed_after(&self.process, "Confinement: ").split(' ').next().unwrap().to_owned()
    }

    pub fn operator_token(&self) -> String {
        fs::read_to_string(self.site.data().join("operator-token")).unwrap()
    }

    pub async fn operator(&self) -> Operator {
        Operator::connect(&self.url, &self.operator_token()).await
    }

    /// Starts a `wardian` command against this service.
    pub fn wardian(&self, token: &str, arguments: &[&str]) -> Running {
        let mut command = Command::new(Tools::wardian());
        command.env_clear().env("WARDIAN_SERVER", &self.url).env("WARDIAN_TOKEN", token);
        Running::start(command.args(arguments).current_dir(self.site.scratch()))
    }

    /// What Prometheus would get.
    pub fn metrics(&self) -> String {
        let address = printed_after(&self.process, "Metrics at http://");
        let mut page = String::new();
        let mut stream = TcpStream::connect(address.trim_end_matches("/metrics")).unwrap();
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut page).unwrap();
        page
    }
}

/// Checks that a command fails with these words, and returns all that it printed.
#[track_caller]
pub fn assert_does_not_start(command: &mut Command, words: &str) -> String {
    let finished = Running::start(command).finish();
    assert!(!finished.succeeded() && finished.stderr.contains(words), "{finished}");
    finished.text()
}

fn printed_after(process: &Running, words: &str) -> String {
    process.stdout().lines().find_map(|line| line.strip_prefix(words)).expect(words).to_owned()
}
