//! moto, which stands in for AWS, behind TLS on loopback.

use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use wardian_harness::{Running, Tools};

use crate::{free_port, installed};

pub const REGION: &str = "eu-west-1";

pub struct Moto {
    _process: Running,
    folder: TempDir,
    port: u16,
}

impl Moto {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut openssl = Command::new("openssl");
        openssl
            .args("req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=moto -keyout key.pem -out moto.pem".split(' '));
        openssl.args(["-addext", "subjectAltName=IP:127.0.0.1,IP:0.0.0.0"]);
        Running::start(openssl.current_dir(&folder)).finish().assert_ok();

        let port = free_port();
        let mut moto = Command::new(installed("python/bin/moto_server"));
        moto.env_clear().env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false").env("AWS_EC2_METADATA_DISABLED", "true");
        moto.args([
            "--host",
            "127.0.0.1",
            "--ssl-cert",
            "moto.pem",
            "--ssl-key",
            "key.pem",
            "--port",
            &port.to_string(),
        ]);
        let mut process = Running::start(moto.current_dir(&folder));
        process.wait_until("moto listens", |_| TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { _process: process, folder, port }
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// The same server, by a name for loopback that a provider does not know as one, and so sends to its proxy.
    pub fn address_for_proxy(&self) -> String {
        format!("0.0.0.0:{}", self.port)
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("moto.pem")
    }

    /// The variables that send all of a client's requests to `address`, and keep it from looking for credentials.
    pub fn environment(&self, address: &str) -> Vec<(&'static str, String)> {
        let fixed = [
            ("AWS_ACCESS_KEY_ID", "only-for-tests-id"),
            ("AWS_SECRET_ACCESS_KEY", "only-for-tests-key"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_CONFIG_FILE", "/dev/null"),
            ("AWS_SHARED_CREDENTIALS_FILE", "/dev/null"),
        ];
        let mut variables = Vec::from(fixed.map(|(name, value)| (name, value.to_owned())));
        variables.push(("AWS_ENDPOINT_URL", format!("https://{address}")));
        variables.push(("AWS_CA_BUNDLE", self.certificate().display().to_string()));
        variables
    }

    /// The provider's configuration.
    pub fn config() -> [(&'static str, Json); 5] {
        [
            ("aws:region", json!(REGION)),
            ("aws:s3UsePathStyle", json!(true)),
            ("aws:skipCredentialsValidation", json!(true)),
            ("aws:skipMetadataApiCheck", json!(true)),
            ("aws:skipRequestingAccountId", json!(true)),
        ]
    }

    /// What the account has, as `account.py` finds it.
    pub fn inventory(&self) -> Json {
        serde_json::from_str(&self.ask("inventory")).unwrap()
    }

    /// Changes one thing and deletes another, as somebody might in the console.
    pub fn tamper(&self) {
        self.ask("tamper");
    }

    /// Starts `sts.py`, which trusts this issuer.
    pub fn sts(&self, port: u16, issuer: &str) -> Running {
        let mut sts = self.script("sts.py", &[&port.to_string(), issuer]);
        sts.wait_for_text("listening");
        sts
    }

    fn ask(&self, command: &str) -> String {
        self.script("account.py", &[command]).finish().assert_ok().stdout
    }

    fn script(&self, name: &str, arguments: &[&str]) -> Running {
        let mut python = Command::new(installed("python/bin/python"));
        python.env_clear().envs(self.environment(&self.address())).env("AWS_DEFAULT_REGION", REGION);
        python.arg(Tools::checkout().join("tests/clouds").join(name)).args(arguments);
        Running::start(python.current_dir(&self.folder))
    }
}
