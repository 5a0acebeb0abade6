//! The two ways in which a user deploys a project: with the Pulumi CLI, and as a tenant of the service.

use std::fs;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::Value as Json;
use wardian_harness::{Finished, Flags, Operation, Running, Tools};
use wardian_service_tests::Served;

use crate::example::Example;
use crate::figures::peak_below;

/// What an operation has done.
pub struct Deployed {
    pub succeeded: bool,
    /// Each step but `same`, as in `update index.html`, sorted. Those of the stack and of default providers are left out.
    pub changes: Vec<String>,
    pub text: String,
}

impl Deployed {
    #[track_caller]
    pub fn changes(self) -> Vec<String> {
        assert!(self.succeeded, "{}", self.text);
        self.changes
    }

    #[track_caller]
    pub fn assert_changes(self, expected: &[&str]) {
        assert!(self.succeeded && self.changes == expected, "{:?}\n{}", self.changes, self.text);
    }
}

pub trait Deployer {
    fn preview(&self, example: &Example) -> Deployed;
    fn up(&self, example: &Example) -> Deployed;
    fn refresh(&self, example: &Example);
    fn destroy(&self, example: &Example);
    /// The stack's state, as `pulumi stack export` gives it.
    fn export(&self, example: &Example) -> String;
}

pub struct WithCli;

impl WithCli {
    fn deploy(example: &Example, operation: Operation) -> Deployed {
        let outcome = example.cli.start(operation, &Flags::default()).finish();
        Deployed { succeeded: outcome.succeeded, changes: outcome.changes(), text: outcome.text }
    }
}

impl Deployer for WithCli {
    fn preview(&self, example: &Example) -> Deployed {
        Self::deploy(example, Operation::Preview)
    }

    fn up(&self, example: &Example) -> Deployed {
        Self::deploy(example, Operation::Update)
    }

    fn refresh(&self, example: &Example) {
        example.cli.run(["refresh", "--yes", "--skip-preview"]).assert_ok();
    }

    fn destroy(&self, example: &Example) {
        example.cli.run(["destroy", "--yes", "--skip-preview"]).assert_ok();
    }

    fn export(&self, example: &Example) -> String {
        example.cli.run(["stack", "export"]).assert_ok().stdout
    }
}

pub struct Tenant {
    pub served: Served,
    token: String,
    stack: String,
    /// The most memory that an engine has had, with its providers.
    pub peak: AtomicU64,
}

impl Tenant {
    /// A tenant with no grants.
    pub fn new(served: Served, stack: &str) -> Self {
        let mut tenant = Self { served, token: String::new(), stack: stack.into(), peak: 0.into() };
        tenant.put_settings("{}");
        let created = tenant.as_operator(&["token", "create", "shop", "--rights", "read,preview,update,destroy"]);
        tenant.token = created.stdout.trim().into();
        tenant
    }

    pub fn as_operator(&self, arguments: &[&str]) -> Finished {
        self.served.wardian(&self.served.operator_token(), arguments).finish().assert_ok()
    }

    pub fn put_settings(&self, settings: &str) {
        fs::write(self.served.site.scratch().join("settings.yaml"), settings).unwrap();
        self.as_operator(&["tenant", "put", "shop", "--settings", "settings.yaml"]);
    }

    /// Runs a command on the stack, in the project's folder.
    pub fn run(&self, example: &Example, command: &[&str], flags: &[&str]) -> Finished {
        let mut wardian = example.cli.command(Tools::wardian());
        wardian.env("WARDIAN_SERVER", &self.served.url).env("WARDIAN_TOKEN", &self.token);
        let running = Running::start(wardian.args(command).arg(&self.stack).args(flags));
        let (finished, peak) = peak_below(self.served.process.id(), || running.finish());
        self.peak.fetch_max(peak, Ordering::Relaxed);
        finished
    }

    fn deploy(&self, example: &Example, command: &str, flags: &[&str], status: &str) -> Deployed {
        let finished = self.run(example, &[command], &[flags, &["--json"]].concat());
        let mut changes = Vec::new();
        for event in finished.stdout.lines().filter_map(|line| serde_json::from_str::<Json>(line).ok()) {
            let step = &event["step"];
            let text = |key: &str| step[key].as_str().unwrap_or_default();
            if text("status") == status && !text("type").starts_with("pulumi:") {
                changes.push(format!("{} {}", text("op"), wardian_harness::name_of(text("urn"))));
            }
        }
        changes.sort();
        Deployed { succeeded: finished.succeeded(), changes, text: finished.text() }
    }
}

impl Deployer for Tenant {
    fn preview(&self, example: &Example) -> Deployed {
        self.deploy(example, "preview", &[], "STEP_STATUS_PLANNED")
    }

    fn up(&self, example: &Example) -> Deployed {
        self.deploy(example, "up", &["--yes"], "STEP_STATUS_STARTED")
    }

    fn refresh(&self, example: &Example) {
        self.run(example, &["refresh"], &[]).assert_ok();
    }

    fn destroy(&self, example: &Example) {
        self.run(example, &["destroy"], &["--yes"]).assert_ok();
    }

    fn export(&self, example: &Example) -> String {
        self.run(example, &["stack", "export"], &[]).assert_ok().stdout
    }
}
