//! Two components: an authority, and a certificate that it has signed.

use std::net::IpAddr;

use serde::Deserialize;
use wardian::prelude::*;

use crate::providers::Providers;

const AUTHORITY_DAYS: u32 = 3650;
const HOST_DAYS: u32 = 90;

/// One entry of the configuration `hosts`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Host {
    names: Vec<String>,
    addresses: Vec<IpAddr>,
    days: Option<u32>,
}

pub struct Authority {
    pub certificate: Output<String>,
    /// Secret, because the provider says so. It is kept in the stack's state, encrypted, and in no file.
    key: Output<String>,
    directory: String,
    providers: Providers,
}

impl Authority {
    /// Writes `NAME.pem` to the directory.
    pub fn new(name: &str, directory: &str, providers: Providers) -> Result<Self> {
        Component::new("pki:index:Authority", name).create(|component| {
            let key = private_key(&providers, name);
            // The suffix tells this stack's authority from another's in a trust store.
            let suffix = providers.random("id:Id", name).input("byteLength", 4).create().output::<String>("hex");
            let certificate = providers
                .tls("selfSignedCert:SelfSignedCert", name)
                .input("privateKeyPem", &key)
                .input("subjects", [object! { "commonName" => interpolate!("Example authority {suffix}") }])
                .input("isCaCertificate", true)
                .input("allowedUses", ["cert_signing", "crl_signing"])
                .input("validityPeriodHours", AUTHORITY_DAYS * 24)
                .create()
                .output("certPem");

            component.export("certificate", &certificate);
            let authority = Self { certificate, key, directory: directory.into(), providers };
            authority.write("file:File", &format!("{name}.pem"), &authority.certificate, "0644");
            Ok(authority)
        })
    }

    /// Writes `NAME.pem` and `NAME.key`, and returns when the certificate expires.
    pub fn issue(&self, name: &str, host: &Host) -> Result<Output<String>> {
        Component::new("pki:index:Certificate", name).create(|component| {
            let key = private_key(&self.providers, name);
            let request = self
                .providers
                .tls("certRequest:CertRequest", name)
                .input("privateKeyPem", &key)
                .input("subjects", [object! { "commonName" => name }])
                .input("dnsNames", &host.names)
                .input("ipAddresses", &host.addresses)
                .create();
            let certificate = self
                .providers
                .tls("locallySignedCert:LocallySignedCert", name)
                .input("certRequestPem", request.output::<String>("certRequestPem"))
                .input("caCertPem", &self.certificate)
                .input("caPrivateKeyPem", &self.key)
                .input("allowedUses", ["digital_signature", "server_auth"])
                .input("validityPeriodHours", u64::from(host.days.unwrap_or(HOST_DAYS)) * 24)
                .create();

            self.write("file:File", &format!("{name}.pem"), &certificate.output("certPem"), "0644");
            self.write("sensitiveFile:SensitiveFile", &format!("{name}.key"), &key, "0600");
            let expiry = certificate.output("validityEndTime");
            component.export("expiry", &expiry);
            Ok(expiry)
        })
    }

    fn write(&self, kind: &str, name: &str, content: &Output<String>, mode: &str) {
        self.providers
            .local(kind, name)
            .input("filename", format!("{}/{name}", self.directory))
            .input("content", content)
            .input("filePermission", mode)
            // The new file has the old one's path, so deleting the old one afterwards would delete the new one.
            .options(|o| o.delete_before_replace(true))
            .create();
    }
}

fn private_key(providers: &Providers, name: &str) -> Output<String> {
    let key = providers.tls("privateKey:PrivateKey", name).input("algorithm", "ECDSA").input("ecdsaCurve", "P256");
    key.create().output("privateKeyPem")
}
