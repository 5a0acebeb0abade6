//! The kinds of grant.

macro_rules! grants {
    ($($variant:ident = $key:literal, $what:literal;)*) => {
        /// A key of the runtime option `grants`. Each holds a list of entries.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Grant {
            $($variant,)*
        }

        impl Grant {
            pub const ALL: &[Grant] = &[$(Grant::$variant),*];
            pub const KEYS: &[&str] = &[$($key),*];

            pub fn key(self) -> &'static str {
                Self::KEYS[self as usize]
            }

            /// What an entry allows, as it reads after "may not" and before the entry.
            pub(crate) fn action(self) -> &'static str {
                match self {
                    $(Grant::$variant => $what,)*
                }
            }
        }
    };
}

grants! {
    Read = "read", "read";
    Write = "write", "write";
    Env = "env", "read the environment variable";
    Http = "http", "send a request to";
    Commands = "commands", "run";
    DynamicProviders = "dynamic-providers", "have its own code run outside the sandbox, by the dynamic provider for";
    Providers = "providers", "use the provider";
    ProviderUrls = "provider-urls", "have a provider downloaded from";
    ProviderParameters = "provider-parameters", "give a provider the parameters";
    ProviderEnv = "provider-env", "hand a provider the environment variable";
    ProviderConfig = "provider-config", "set the provider configuration";
    Resources = "resources", "use the resource type";
    Functions = "functions", "call";
    Stacks = "stacks", "read the stack";
    AssetHosts = "asset-hosts", "have the engine fetch an asset from";
    Migrations = "migrations", "rewrite the stored state of";
}

/// These keys of a stack's configuration are for the engine itself, and need no entry in [`Grant::ProviderConfig`].
pub const ENGINE_KEYS: [&str; 3] = ["pulumi:autonaming", "pulumi:disable-default-providers", "pulumi:tags"];

impl Grant {
    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|grant| grant.key() == key)
    }

    /// Whether its entries are folders, rather than names and patterns.
    pub fn has_path_entries(self) -> bool {
        matches!(self, Grant::Read | Grant::Write)
    }

    /// Whether it limits what the engine is asked to do. When unset, such a grant allows everything, whereas any other
    /// grant allows nothing.
    pub fn limits_the_engine(self) -> bool {
        self >= Grant::Providers
    }

    /// Whether it allows a way to start a program other than the named provider. Setting `providers` makes these grants
    /// allow nothing by default, since a list of providers would otherwise mean nothing.
    pub(crate) fn is_closed_by_providers(self) -> bool {
        matches!(self, Grant::ProviderUrls | Grant::ProviderParameters | Grant::ProviderEnv | Grant::Migrations)
    }
}
