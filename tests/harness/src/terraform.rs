//! Real providers: Terraform's `random`, `tls` and `local`, through Pulumi's bridge.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value as Json;
use tempfile::NamedTempFile;

use crate::{Cli, Tools};

const BRIDGE: &str = "terraform-provider";
/// Without a version the CLI asks GitHub for the latest.
const BRIDGE_VERSION: &str = "0.0.0-dev";

/// What a program needs to register a parameterized package.
#[derive(Debug, Clone)]
pub struct Parameterization {
    pub base_name: String,
    pub base_version: String,
    pub name: String,
    pub version: String,
    pub value: Vec<u8>,
    /// The Terraform provider's executable, which `value` names.
    pub binary: PathBuf,
}

impl Cli {
    /// Installs the bridge in this stack's Pulumi home, and describes the package `random`, `tls` or `local`.
    pub fn terraform_provider(&self, name: &str) -> Parameterization {
        let plugin = self.workspace.home().join(format!("plugins/resource-{BRIDGE}-v{BRIDGE_VERSION}"));
        if !plugin.exists() {
            let executable = format!("pulumi-resource-{BRIDGE}");
            fs::create_dir_all(&plugin).unwrap();
            symlink(Tools::pinned(&executable), plugin.join(&executable)).unwrap();
        }

        // The name has the executable's size, so that an upgrade leaves no stale schema in use.
        let binary = Tools::pinned(&format!("{BRIDGE}-{name}"));
        let folder = Tools::cache().join("schemas");
        let schema = folder.join(format!("{name}-{}.json", binary.metadata().unwrap().len()));
        if !schema.exists() {
            fs::create_dir_all(&folder).unwrap();
            let source = format!("{BRIDGE}@{BRIDGE_VERSION}");
            let fetched = self.run(["package", "get-schema", &source, binary.to_str().unwrap()]).assert_ok();
            let draft = NamedTempFile::new_in(&folder).unwrap();
            fs::write(&draft, fetched.stdout).unwrap();
            draft.persist(&schema).unwrap();
        }

        let schema: Json = serde_json::from_slice(&fs::read(schema).unwrap()).unwrap();
        let text = |pointer| schema.pointer(pointer).and_then(Json::as_str).expect(pointer).to_owned();
        Parameterization {
            base_name: text("/parameterization/baseProvider/name"),
            base_version: text("/parameterization/baseProvider/version"),
            name: text("/name"),
            version: text("/version"),
            value: BASE64_STANDARD.decode(text("/parameterization/parameter")).unwrap(),
            binary,
        }
    }
}
