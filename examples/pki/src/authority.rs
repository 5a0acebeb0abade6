//! Two components: an authority, and a certificate that it has signed.

use std::net::IpAddr;

use pulumi_local::{File, SensitiveFile};
use pulumi_random::Id;
use pulumi_tls::{
    CertRequest, CertRequestSubject, LocallySignedCert, PrivateKey, SelfSignedCert, SelfSignedCertSubject,
};
use serde::Deserialize;
use wardian::prelude::*;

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
}

impl Authority {
    /// Writes `NAME.pem` to the directory.
    pub fn new(name: &str, directory: &str) -> Result<Self> {
        Component::new("pki:index:Authority", name).create(|component| {
            let key = private_key(name);
            // The suffix tells this stack's authority from another's in a trust store.
            let suffix = Id::new(name).byte_length(4).create().hex();
            let certificate = SelfSignedCert::new(name)
                .private_key_pem(&key)
                .subjects([SelfSignedCertSubject::new().common_name(interpolate!("Example authority {suffix}"))])
                .is_ca_certificate(true)
                .allowed_uses(["cert_signing", "crl_signing"])
                .validity_period_hours(AUTHORITY_DAYS * 24)
                .create()
                .cert_pem();

            component.export("certificate", &certificate);
            let authority = Self { certificate, key, directory: directory.into() };
            authority.write_certificate(name, &authority.certificate);
            Ok(authority)
        })
    }

    /// Writes `NAME.pem` and `NAME.key`, and returns when the certificate expires.
    pub fn issue(&self, name: &str, host: &Host) -> Result<Output<String>> {
        Component::new("pki:index:Certificate", name).create(|component| {
            let key = private_key(name);
            let request = CertRequest::new(name)
                .private_key_pem(&key)
                .subjects([CertRequestSubject::new().common_name(name)])
                .dns_names(&host.names)
                .ip_addresses(Vec::from_iter(host.addresses.iter().map(IpAddr::to_string)))
                .create();
            let certificate = LocallySignedCert::new(name)
                .cert_request_pem(request.cert_request_pem())
                .ca_cert_pem(&self.certificate)
                .ca_private_key_pem(&self.key)
                .allowed_uses(["digital_signature", "server_auth"])
                .validity_period_hours(f64::from(host.days.unwrap_or(HOST_DAYS)) * 24.0)
                .create();

            self.write_certificate(name, &certificate.cert_pem());
            self.write_key(name, &key);
            let expiry = certificate.validity_end_time();
            component.export("expiry", &expiry);
            Ok(expiry)
        })
    }

    fn write_certificate(&self, name: &str, certificate: &Output<String>) {
        File::new(format!("{name}.pem"))
            .filename(format!("{}/{name}.pem", self.directory))
            .content(certificate)
            .file_permission("0644")
            // The new file has the old one's path, so deleting the old one afterwards would delete the new one.
            .options(|o| o.delete_before_replace(true))
            .create();
    }

    fn write_key(&self, name: &str, key: &Output<String>) {
        SensitiveFile::new(format!("{name}.key"))
            .filename(format!("{}/{name}.key", self.directory))
            .content(key)
            .file_permission("0600")
            .options(|o| o.delete_before_replace(true))
            .create();
    }
}

fn private_key(name: &str) -> Output<String> {
    PrivateKey::new(name).algorithm("ECDSA").ecdsa_curve("P256").create().private_key_pem()
}
