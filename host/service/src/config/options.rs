//! The service's options. Each is declared here once, for both the configuration file and the command line.

use std::path::Path;

use wardian_project::OptionError;
use wardian_project::settings_file::Entry;

use super::Config;
use super::values::{address, confinement, count, heartbeat_time, hosts, issuer, origin, paths, size, time, url};

pub struct ServiceOption {
    /// The key in the file, which is also the flag without its `--`.
    pub key: &'static str,
    pub group: OptionGroup,
    /// `--help` lists a cluster's options under a heading of their own.
    pub is_for_cluster: bool,
    pub flag: Flag,
    pub help: &'static str,
    /// Parses a value that is not null into its field. A relative path starts at the given folder.
    pub(super) set: fn(&mut Config, &Entry, &Path) -> Result<(), OptionError>,
}

/// A command has flags for some of the groups. A file may have any key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OptionGroup {
    /// Where the data is.
    Data,
    Api,
    /// How operations are dispatched and run.
    Work,
}

/// An option's form on the command line, with the name that `--help` gives its value.
#[derive(Debug, Clone, Copy)]
pub enum Flag {
    /// It takes no value, and stands for `true`.
    Switch,
    Value(&'static str),
    /// Each use adds an item to a list.
    Repeated(&'static str),
}

/// In the order of `--help`.
pub const OPTIONS: &[ServiceOption] = &[
    ServiceOption {
        key: "data-dir",
        group: OptionGroup::Data,
        is_for_cluster: false,
        flag: Flag::Value("DIR"),
        help: "Where this process keeps its files [default: ~/.local/share/wardian]",
        set: |config, entry, root| set(&mut config.data_dir, entry.path(root)?),
    },
    ServiceOption {
        key: "key-file",
        group: OptionGroup::Data,
        is_for_cluster: false,
        flag: Flag::Value("FILE"),
        help: "The key that secrets rest under. It is made if the database is new [default: DATA_DIR/key]",
        set: |config, entry, root| set(&mut config.key_file, Some(entry.path(root)?)),
    },
    ServiceOption {
        key: "plugins",
        group: OptionGroup::Data,
        is_for_cluster: false,
        flag: Flag::Value("DIR"),
        help: "The plugin cache, which engines only read [default: DATA_DIR/plugins]",
        set: |config, entry, root| set(&mut config.plugins, Some(entry.path(root)?)),
    },
    ServiceOption {
        key: "database",
        group: OptionGroup::Data,
        is_for_cluster: true,
        flag: Flag::Value("URL"),
        help: "PostgreSQL, as postgres://USER@HOST/DATABASE. The password is in it, or in PGPASSWORD",
        set: |config, entry, root| set(&mut config.database, Some((url(entry), root.into()))),
    },
    ServiceOption {
        key: "listen",
        group: OptionGroup::Api,
        is_for_cluster: false,
        flag: Flag::Value("IP:PORT"),
        help: "The API's address [default: 127.0.0.1:7780]",
        set: |config, entry, _| set(&mut config.listen, address(entry)?),
    },
    ServiceOption {
        key: "tls-certificate",
        group: OptionGroup::Api,
        is_for_cluster: false,
        flag: Flag::Value("FILE"),
        help: "The API's certificate chain, in PEM",
        set: |config, entry, root| set(&mut config.tls_certificate, Some(entry.path(root)?)),
    },
    ServiceOption {
        key: "tls-key",
        group: OptionGroup::Api,
        is_for_cluster: false,
        flag: Flag::Value("FILE"),
        help: "Its private key, in PEM",
        set: |config, entry, root| set(&mut config.tls_key, Some(entry.path(root)?)),
    },
    ServiceOption {
        key: "plaintext",
        group: OptionGroup::Api,
        is_for_cluster: false,
        flag: Flag::Switch,
        help: "Listen beyond loopback without TLS",
        set: |config, entry, _| set(&mut config.plaintext, entry.flag()?),
    },
    ServiceOption {
        key: "public-url",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Value("URL"),
        help: "Where others reach the service. It is the issuer of operations' identities, and the audience of jobs' tokens",
        set: |config, entry, _| set(&mut config.public_url, Some(origin(entry)?)),
    },
    ServiceOption {
        key: "login-issuer",
        group: OptionGroup::Api,
        is_for_cluster: false,
        flag: Flag::Value("URL"),
        help: "The OpenID Connect provider at which people sign in",
        set: |config, entry, _| set(&mut config.login_issuer, Some(issuer(entry)?)),
    },
    ServiceOption {
        key: "login-client",
        group: OptionGroup::Api,
        is_for_cluster: false,
        flag: Flag::Value("ID"),
        help: "The ID of a public client there, which may use the device flow",
        set: |config, entry, _| {
            set(&mut config.login_client, Some(entry.text("a client's ID; put a number between quotes")?))
        },
    },
    ServiceOption {
        key: "login-scope",
        group: OptionGroup::Api,
        is_for_cluster: false,
        flag: Flag::Value("SCOPES"),
        help: "The scopes that a sign-in asks for [default: openid profile email]",
        set: |config, entry, _| set(&mut config.login_scope, entry.text("scopes with spaces between them")?),
    },
    ServiceOption {
        key: "trusted-issuer",
        group: OptionGroup::Api,
        is_for_cluster: false,
        flag: Flag::Repeated("URL"),
        help: "Exchange this provider's tokens too, such as those of CI jobs. May be repeated",
        set: |config, entry, _| {
            set(&mut config.trusted_issuer, entry.items().iter().map(issuer).collect::<Result<_, _>>()?)
        },
    },
    ServiceOption {
        key: "retention",
        group: OptionGroup::Api,
        is_for_cluster: false,
        flag: Flag::Value("TIME"),
        help: "How long finished operations, former states and unused components are kept [default: 30d]",
        set: |config, entry, _| set(&mut config.retention, time(entry)?),
    },
    ServiceOption {
        key: "audit-retention",
        group: OptionGroup::Api,
        is_for_cluster: false,
        flag: Flag::Value("TIME"),
        help: "How long the audit log's records are kept [default: 400d]",
        set: |config, entry, _| set(&mut config.audit_retention, time(entry)?),
    },
    ServiceOption {
        key: "metrics",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Value("IP:PORT"),
        help: "Serve Prometheus metrics at this address, to anyone who can reach it",
        set: |config, entry, _| set(&mut config.metrics, Some(address(entry)?)),
    },
    ServiceOption {
        key: "pulumi",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Value("FILE"),
        help: "The Pulumi CLI [default: the one on PATH]",
        set: |config, entry, root| set(&mut config.pulumi, Some(entry.path(root)?)),
    },
    ServiceOption {
        key: "share",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Repeated("PATH"),
        help: "Let every engine read this too. May be repeated",
        set: |config, entry, root| set(&mut config.share, paths(entry, root)?),
    },
    ServiceOption {
        key: "confinement",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Value("auto|bubblewrap|landlock|none"),
        help: "`auto` needs bubblewrap. `landlock` leaves the network open, and `none` the data too [default: auto]",
        set: |config, entry, _| set(&mut config.confinement, confinement(entry)?),
    },
    ServiceOption {
        key: "concurrency",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Value("N"),
        help: "How many operations run at once [default: 8]",
        set: |config, entry, _| set(&mut config.concurrency, count(entry)? as usize),
    },
    ServiceOption {
        key: "memory",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Value("SIZE"),
        help: "What the running operations' caps on memory may add up to [default: all that this process may use]",
        set: |config, entry, _| set(&mut config.memory, Some(size(entry)?)),
    },
    ServiceOption {
        key: "proxy",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Value("URL"),
        help: "Send providers' connections and the service's own requests through this proxy, as http://[USER:PASSWORD@]HOST:PORT",
        set: |config, entry, _| set(&mut config.proxy, Some(url(entry))),
    },
    ServiceOption {
        key: "no-proxy",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Repeated("HOST"),
        help: "Reach this host, domain or network without the proxy. May be repeated",
        set: |config, entry, _| set(&mut config.no_proxy, hosts(entry)?),
    },
    ServiceOption {
        key: "cancel-time",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Value("TIME"),
        help: "How long a cancelled operation's steps get to finish before its engine is killed [default: 30m]",
        set: |config, entry, _| set(&mut config.cancel_time, time(entry)?),
    },
    ServiceOption {
        key: "drain-time",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Value("TIME"),
        help: "How long running operations get after SIGTERM before they are cancelled [default: 10m]",
        set: |config, entry, _| set(&mut config.drain_time, time(entry)?),
    },
    ServiceOption {
        key: "min-free-disk",
        group: OptionGroup::Work,
        is_for_cluster: false,
        flag: Flag::Value("SIZE"),
        help: "With less room than this, no work is taken or started [default: 256MiB]",
        set: |config, entry, _| set(&mut config.min_free_disk, size(entry)?),
    },
    ServiceOption {
        key: "temporal",
        group: OptionGroup::Work,
        is_for_cluster: true,
        flag: Flag::Value("HOST:PORT"),
        help: "Temporal's address. Its own TEMPORAL_TLS_* and TEMPORAL_API_KEY apply",
        set: |config, entry, _| {
            set(&mut config.temporal, Some(entry.text("Temporal's address, such as `127.0.0.1:7233`")?))
        },
    },
    ServiceOption {
        key: "temporal-namespace",
        group: OptionGroup::Work,
        is_for_cluster: true,
        flag: Flag::Value("NAME"),
        help: "The namespace in Temporal [default: default]",
        set: |config, entry, _| set(&mut config.temporal_namespace, entry.text("a namespace's name")?),
    },
    ServiceOption {
        key: "heartbeat-time",
        group: OptionGroup::Work,
        is_for_cluster: true,
        flag: Flag::Value("TIME"),
        help: "How long a worker may be silent before its operations are taken from it [default: 30s]",
        set: |config, entry, _| set(&mut config.heartbeat_time, heartbeat_time(entry)?),
    },
];

/// An assignment as an expression, so that each option's `set` is one line.
fn set<T>(field: &mut T, value: T) -> Result<(), OptionError> {
    *field = value;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde_json::Map;
    use wardian_project::settings_file::entries;

    use super::*;

    /// Each field's value as text, by the key that should set it. A field that is missing here does not compile.
    fn fields(config: &Config) -> BTreeMap<String, String> {
        macro_rules! by_key {
            ($($field:ident)*) => {{
                let Config { $($field),* } = config;
                BTreeMap::from([$((stringify!($field).replace('_', "-"), format!("{:?}", $field))),*])
            }};
        }
        by_key!(
            audit_retention cancel_time concurrency confinement data_dir database drain_time heartbeat_time key_file
            listen login_client login_issuer login_scope memory metrics min_free_disk no_proxy plaintext plugins proxy
            public_url pulumi retention share temporal temporal_namespace tls_certificate tls_key trusted_issuer
        )
    }

    /// A value that is valid for the flag, and is no option's default.
    fn sample(flag: Flag) -> &'static str {
        match flag {
            Flag::Switch => "true",
            Flag::Value("IP:PORT") => "127.0.0.1:1",
            Flag::Value("URL") | Flag::Repeated("URL") => "http://127.0.0.1:1",
            Flag::Value("TIME") => "7s",
            Flag::Value("N" | "SIZE") => "7",
            Flag::Value(_) | Flag::Repeated(_) => "none",
        }
    }

    #[test]
    fn each_key_sets_its_own_field_and_no_other() {
        let defaults = Config::new("/data".into());
        let before = fields(&defaults);
        assert!(before.keys().eq(super::super::SORTED_KEYS.iter()));
        for option in OPTIONS {
            let mut config = defaults.clone();
            let keys = Map::from_iter([(option.key.to_owned(), sample(option.flag).into())]);
            config.set(&entries("the test", "", &keys).next().unwrap(), Path::new("/")).unwrap();
            let after = fields(&config);
            let changed = Vec::from_iter(before.keys().filter(|key| before[*key] != after[*key]));
            assert_eq!(changed, [option.key]);
        }
    }
}
