//! Where the server is, and who logs in to it.

use std::fmt;
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::ClientConfig;
use url::Url;

use crate::transport::tls_config;

const DEFAULT_PORT: u16 = 5432;

const NOT_A_URL: &str = "it is not PostgreSQL's URL, such as `postgres://wardian@db.example:5432/wardian` (in a password, \
                    write `/`, `?`, `#` and `%` as `%2F`, `%3F`, `%23` and `%25`)";

/// Its `Display` leaves out the password.
#[derive(Clone)]
pub struct Address {
    pub(crate) host: String,
    pub(crate) port: u16,
    pub(crate) database: String,
    pub(crate) user: String,
    pub(crate) password: Option<String>,
    pub(crate) tls: Option<Arc<ClientConfig>>,
}

impl Address {
    /// `password` is used if the URL has none, and a file in the URL is relative to `root`. No error quotes the URL.
    pub fn parse(url: &str, password: Option<String>, root: &Path) -> Result<Self, String> {
        let url =
            Url::parse(url).ok().filter(|url| matches!(url.scheme(), "postgres" | "postgresql")).ok_or(NOT_A_URL)?;
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let host = url.host_str().ok_or(NOT_A_URL)?.trim_matches(['[', ']']).to_owned();
        let user = decode(url.username());
        let database = decode(url.path().trim_start_matches('/'));
        if user.is_empty() || url.fragment().is_some() {
            return Err(NOT_A_URL.into());
        }

        let mut wants_tls = None;
        let mut roots = None;
        let mut checks_name = true;
        for (name, value) in url.query_pairs() {
            match (&*name, &*value) {
                ("sslmode", "disable") => wants_tls = Some(false),
                ("sslmode", "require" | "verify-full") => wants_tls = Some(true),
                ("sslmode", "verify-ca") => {
                    wants_tls = Some(true);
                    checks_name = false;
                }
                ("sslmode", _) => return Err("its `sslmode` must be `verify-full`, `verify-ca` or `disable`".into()),
                ("sslrootcert", "system") => wants_tls = wants_tls.or(Some(true)),
                ("sslrootcert", file) => roots = Some(root.join(file)),
                _ => return Err("after its `?` it may have only `sslmode` and `sslrootcert`".into()),
            }
        }
        // Anyone can get a certificate for some name from one of the system's authorities.
        if !checks_name && roots.is_none() {
            return Err("`sslmode=verify-ca` needs the authority's certificate, as `sslrootcert=FILE`".into());
        }
        let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        let uses_tls = wants_tls.unwrap_or(!is_local || roots.is_some());
        let tls = if uses_tls { Some(tls_config(roots.as_deref(), checks_name)?) } else { None };
        Ok(Self {
            port: url.port().unwrap_or(DEFAULT_PORT),
            database: if database.is_empty() { user.clone() } else { database },
            password: url.password().map(decode).or(password),
            host,
            user,
            tls,
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { host, port, database, user, .. } = self;
        write!(formatter, "`{}` at {host}:{port}, as `{}`", database.escape_debug(), user.escape_debug())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(url: &str) -> Result<Address, String> {
        Address::parse(url, Some("from the variable".into()), Path::new("/nowhere"))
    }

    #[test]
    fn a_url_is_read_as_psql_reads_it() {
        let full = parse("postgresql://the%20user:p%2Fw@d@[::1]:6000/the%20database").unwrap();
        assert_eq!(full.to_string(), "`the database` at ::1:6000, as `the user`");
        assert_eq!(full.password.as_deref(), Some("p/w@d"));
        let least = parse("postgres://wardian@localhost").unwrap();
        assert_eq!(least.to_string(), "`wardian` at localhost:5432, as `wardian`");
        assert_eq!(least.password.as_deref(), Some("from the variable"));
    }

    #[test]
    fn only_loopback_goes_without_tls_unasked() {
        let has_tls = |rest: &str| parse(&format!("postgres://wardian@{rest}")).unwrap().tls.is_some();
        assert!(has_tls("db.example") && has_tls("127.0.0.1?sslmode=require"));
        assert!(!has_tls("127.0.0.1") && !has_tls("db.example?sslmode=disable"));
    }

    #[test]
    fn an_error_names_the_cause_and_not_the_password() {
        for (url, words) in [
            ("host=db password=hunter2", "not PostgreSQL's URL"),
            ("postgres://wardian:hunter2/3@db/wardian", "`%2F`"),
            ("postgres://wardian:12#hunter2@db/wardian", "`%23`"),
            ("postgres://wardian@db?password=hunter2", "only `sslmode`"),
            ("postgres://wardian:hunter2@db?sslmode=prefer", "`verify-ca` or `disable`"),
            ("postgres://wardian:hunter2@db?sslmode=verify-ca", "`sslrootcert=FILE`"),
            ("postgres://wardian:hunter2@db?sslrootcert=ca.pem", "/nowhere/ca.pem"),
        ] {
            let problem = parse(url).err().expect(url);
            assert!(problem.contains(words) && !problem.contains("hunter2"), "{problem}");
        }
    }
}
