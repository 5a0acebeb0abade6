//! Three Terraform providers, as packages that Pulumi's bridge serves.

use wardian::ResourceBuilder;
use wardian::prelude::*;

pub struct Providers {
    tls: Package,
    random: Package,
    local: Package,
}

impl Providers {
    /// The folder holds `terraform-provider-tls` and the other two.
    pub fn in_folder(folder: &str) -> Self {
        let folder = folder.replace('\\', r"\\").replace('"', r#"\""#);
        let package = |name| {
            // These are the versions and the parameters that `pulumi package get-schema` shows.
            let parameters = format!(r#"{{"local":{{"path":"{folder}/terraform-provider-{name}"}}}}"#);
            Package::new("terraform-provider").version("0.0.0-dev").parameterized(name, "0.0.0", parameters).register()
        };
        Self { tls: package("tls"), random: package("random"), local: package("local") }
    }

    // With `track_caller`, a report points at the line that asked for the resource.
    #[track_caller]
    pub fn tls(&self, kind: &str, name: &str) -> ResourceBuilder {
        Resource::custom(&format!("tls:index/{kind}"), name).options(|o| o.package(&self.tls))
    }

    #[track_caller]
    pub fn random(&self, kind: &str, name: &str) -> ResourceBuilder {
        Resource::custom(&format!("random:index/{kind}"), name).options(|o| o.package(&self.random))
    }

    #[track_caller]
    pub fn local(&self, kind: &str, name: &str) -> ResourceBuilder {
        Resource::custom(&format!("local:index/{kind}"), name).options(|o| o.package(&self.local))
    }
}
