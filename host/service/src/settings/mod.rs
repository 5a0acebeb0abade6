//! A tenant's settings: what its operations may have, and how many of them.

mod identity;
mod sign_in;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value as Json, json};
use wardian_grants::{Grant, Grants, Limit, Limits};
use wardian_project::OptionError;
use wardian_project::settings_file::{self, Entry};
use wardian_service_operation::{Caps, EffectivePermissions, NetworkAccess, is_reserved_variable};
use wardian_service_store::Records;

pub(crate) use self::identity::IdentitySettings;
pub(crate) use self::sign_in::{SignInRule, has_unverified_email};
use crate::config::values::{count, size, time};
use crate::scope::StackPatterns;

/// A key, and the function that reads its value into a `T`.
type Key<T> = (&'static str, fn(&mut T, &Entry) -> Result<(), OptionError>);

const SETTINGS: [Key<Settings>; 12] = [
    ("absent", Settings::set_absent),
    ("egress", Settings::set_egress),
    ("engine", Settings::set_engine),
    ("environment", Settings::set_environment),
    ("grants", Settings::set_grants),
    ("identity", |settings, entry| IdentitySettings::read(entry).map(|identity| settings.identity = Some(identity))),
    ("limits", Settings::set_limits),
    ("network", Settings::set_network),
    ("policy-packs", Settings::set_policy_packs),
    ("protected", |settings, entry| stack_patterns(entry).map(|patterns| settings.protected = patterns)),
    ("quotas", Settings::set_quotas),
    ("sign-in", Settings::set_sign_in),
];

const QUOTAS: [Key<Quotas>; 5] = [
    ("concurrency", |quotas, entry| count(entry).map(|count| quotas.concurrency = count)),
    ("queue", |quotas, entry| count(entry).map(|count| quotas.queue = count)),
    ("requests-per-second", |quotas, entry| count(entry).map(|count| quotas.requests_per_second = count)),
    ("storage", |quotas, entry| size(entry).map(|size| quotas.storage = size)),
    ("streams", |quotas, entry| count(entry).map(|count| quotas.streams = count)),
];

const ENGINE: [Key<Settings>; 4] = [
    ("cpu", |settings, entry| time(entry).map(|time| settings.caps.cpu = time)),
    ("memory", |settings, entry| size(entry).map(|size| settings.caps.memory = size)),
    ("processes", |settings, entry| count(entry).map(|count| settings.caps.processes = count)),
    ("read", |settings, entry| absolute_paths(entry).map(|paths| settings.engine_read = paths)),
];

const ENGINE_NAMES: &[&str] = &names(&ENGINE);
const SETTING_NAMES: &[&str] = &names(&SETTINGS);
const QUOTA_NAMES: &[&str] = &names(&QUOTAS);

const FILE: &str = "the tenant's settings";

/// Every key by the prefix of its level, for suggesting the nearest to a misspelt one.
const LEVELS: &[(&str, &[&str])] = &[
    ("", SETTING_NAMES),
    ("quotas.", QUOTA_NAMES),
    ("grants.", Grant::KEYS),
    ("limits.", Limit::KEYS),
    ("engine.", ENGINE_NAMES),
];

/// Every tenant is granted this function and this resource type. The SDK calls the function for a reference to a
/// resource of the same stack. `grants.stacks` decides which stacks can be read.
const GET_RESOURCE: &str = "pulumi:pulumi:getResource";
const STACK_REFERENCE: &str = "pulumi:pulumi:StackReference";

#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    requested: wardian_grants::RequestedPermissions,
    network: NetworkAccess,
    environment: BTreeMap<String, String>,
    /// The operator's policy packs, which apply to every preview and up.
    pub policy_packs: Vec<PathBuf>,
    pub quotas: Quotas,
    pub caps: Caps,
    engine_read: Vec<PathBuf>,
    /// The stacks that change only by a preview that someone other than its author has approved.
    pub protected: StackPatterns,
    pub sign_in: Vec<SignInRule>,
    pub identity: Option<IdentitySettings>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Quotas {
    pub concurrency: u32,
    pub queue: u32,
    pub requests_per_second: u32,
    pub storage: u64,
    pub streams: u32,
}

impl Default for Quotas {
    fn default() -> Self {
        Self { concurrency: 2, queue: 100, requests_per_second: 50, storage: 1 << 30, streams: 200 }
    }
}

impl Settings {
    pub fn parse(yaml: &str) -> Result<Self, String> {
        Self::from_map(&parse_yaml(yaml)?)
    }

    /// A tenant's stored settings, or the defaults if the tenant is gone or its settings cannot be read.
    pub fn of_tenant(records: &mut Records, tenant: &str) -> Result<Self, wardian_service_store::Error> {
        let Some(tenant) = records.tenant(tenant)? else { return Ok(Self::default()) };
        Ok(Self::parse(&tenant.settings).unwrap_or_default())
    }

    /// For settings that an operator is putting. A limit with no value is refused, though stored settings may have one.
    pub fn parse_new(yaml: &str) -> Result<Self, String> {
        let map = parse_yaml(yaml)?;
        let settings = Self::from_map(&map)?;
        if let Some(limits) = settings_file::entries(FILE, "", &map).find(|entry| entry.name == "limits") {
            limits.get(settings_file::limit_caps).map_err(|error| error.to_string())?;
        }
        Ok(settings)
    }

    fn from_map(map: &Map<String, Json>) -> Result<Self, String> {
        let mut settings = Self::default();
        // The map is sorted, so `network: host` comes after `egress` and overrides it.
        for entry in settings_file::entries(FILE, "", map) {
            settings.set(&entry).map_err(|error| error.to_string())?;
        }
        if settings.requested.grants.get(&Grant::Commands).is_some_and(|commands| !commands.is_empty()) {
            return Err(
                "a tenant cannot have `grants.commands`, since a command would run unconfined, as the service".into()
            );
        }
        if settings.requested.grants.get(&Grant::DynamicProviders).is_some_and(|runtimes| !runtimes.is_empty()) {
            return Err(
                "a tenant cannot have `grants.dynamic-providers`, since its code would leave the sandbox".into()
            );
        }
        for name in settings.environment.keys().chain(settings.identity.iter().flat_map(IdentitySettings::variables)) {
            check_variable(name)?;
        }
        Ok(settings)
    }

    fn set(&mut self, entry: &Entry) -> Result<(), OptionError> {
        let (_, set) = find_key(&SETTINGS, entry).ok_or_else(|| entry.unknown_among(SETTING_NAMES, LEVELS))?;
        if entry.value.is_null() { Ok(()) } else { set(self, entry) }
    }

    fn set_absent(&mut self, entry: &Entry) -> Result<(), OptionError> {
        self.requested.absent = settings_file::absent(entry, Path::new("/"))?;
        Ok(())
    }

    fn set_egress(&mut self, entry: &Entry) -> Result<(), OptionError> {
        self.network = NetworkAccess::Hosts(entry.items().iter().map(settings_file::host).collect::<Result<_, _>>()?);
        Ok(())
    }

    fn set_engine(&mut self, entry: &Entry) -> Result<(), OptionError> {
        for setting in entry.entries("a map, such as `{ memory: 1GiB }`")? {
            let (_, set) = find_key(&ENGINE, &setting).ok_or_else(|| setting.unknown_among(ENGINE_NAMES, LEVELS))?;
            set(self, &setting)?;
        }
        Ok(())
    }

    fn set_environment(&mut self, entry: &Entry) -> Result<(), OptionError> {
        for variable in entry.entries("a map, such as `{ AWS_REGION: eu-west-1 }`")? {
            self.environment.insert(variable.name.to_owned(), scalar(&variable)?);
        }
        Ok(())
    }

    fn set_grants(&mut self, entry: &Entry) -> Result<(), OptionError> {
        for grant in entry.entries("a map, such as `{ providers: [aws] }`")? {
            match Grant::from_key(grant.name) {
                Some(Grant::Read | Grant::Write) => _ = absolute_paths(&grant)?,
                Some(_) => {}
                None => return Err(grant.unknown_among(Grant::KEYS, LEVELS)),
            }
        }
        self.requested.grants = settings_file::grants(entry, Path::new("/"))?;
        Ok(())
    }

    fn set_limits(&mut self, entry: &Entry) -> Result<(), OptionError> {
        self.requested.limits = settings_file::limits(entry)?;
        Ok(())
    }

    fn set_network(&mut self, entry: &Entry) -> Result<(), OptionError> {
        const EXPECTED: &str = "`private` or `host`";
        match entry.text(EXPECTED)?.as_str() {
            "private" => {}
            "host" => self.network = NetworkAccess::Unrestricted,
            _ => return Err(entry.mistyped(EXPECTED)),
        }
        Ok(())
    }

    fn set_policy_packs(&mut self, entry: &Entry) -> Result<(), OptionError> {
        self.policy_packs = absolute_paths(entry)?;
        Ok(())
    }

    fn set_quotas(&mut self, entry: &Entry) -> Result<(), OptionError> {
        for quota in entry.entries("a map, such as `{ concurrency: 4 }`")? {
            let (_, set) = find_key(&QUOTAS, &quota).ok_or_else(|| quota.unknown_among(QUOTA_NAMES, LEVELS))?;
            set(&mut self.quotas, &quota)?;
        }
        Ok(())
    }

    fn set_sign_in(&mut self, entry: &Entry) -> Result<(), OptionError> {
        self.sign_in = entry.items().iter().map(SignInRule::read).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// The entries that say where the tenant's webhooks may be.
    pub fn egress(&self) -> &NetworkAccess {
        &self.network
    }

    /// Every grant that is unset allows nothing, except that a provider brings its own types and functions.
    pub fn permissions(&self) -> Result<EffectivePermissions, String> {
        let mut requested = self.requested.clone();
        let providers = requested.grants.get(&Grant::Providers).into_iter().flatten();
        let packages = providers.map(|entry| entry.split('@').next().unwrap_or_default());
        let of_providers = Vec::from_iter(packages.map(|package| format!("{package}:*")));
        requested.grants.entry(Grant::Resources).or_insert_with(|| of_providers.clone()).push(STACK_REFERENCE.into());
        requested.grants.entry(Grant::Functions).or_insert(of_providers).push(GET_RESOURCE.into());
        for grant in Grant::ALL.iter() {
            requested.grants.entry(*grant).or_default();
        }
        // A relative path would mean the engine's workspace, which is no guest's to name.
        let base = Grants { engine_directory: "/nonexistent".into(), ..Grants::default() };
        let (grants, _) = requested.resolve(base, None).map_err(|error| error.to_string())?;
        Ok(EffectivePermissions {
            grants,
            limits: self.limits(),
            network: self.network.clone(),
            environment: self.environment.clone(),
            disk: self.quotas.storage,
            caps: self.caps,
            engine_read: self.engine_read.clone(),
        })
    }

    /// The most memory that one operation may use.
    pub fn memory(&self) -> u64 {
        self.limits().memory.saturating_add(self.caps.memory)
    }

    /// The defaults are far below a project's own, since tenants share a process.
    pub fn limits(&self) -> Limits {
        let mut limits = Limits {
            memory: 256 << 20,
            cpu: Duration::from_secs(60),
            wall_time: Duration::from_secs(2 * 3_600),
            tasks: 200_000,
            resources: 20_000,
            calls: 20_000,
            value_size: 16 << 20,
            // The state around a value adds some levels, and an export can have 128.
            value_depth: 100,
            log_size: 8 << 20,
            component_size: 32 << 20,
            compile_time: Duration::from_secs(2 * 60),
        };
        for (limit, amount) in &self.requested.limits {
            limits.set(*limit, *amount);
        }
        limits
    }
}

fn parse_yaml(yaml: &str) -> Result<Map<String, Json>, String> {
    settings_file::parse(yaml.as_bytes()).map_err(|problem| format!("cannot read the settings: {problem}"))
}

const fn names<T, const N: usize>(keys: &[Key<T>; N]) -> [&'static str; N] {
    let mut names = [""; N];
    let mut index = 0;
    while index < N {
        names[index] = keys[index].0;
        index += 1;
    }
    names
}

fn find_key<T>(keys: &[Key<T>], entry: &Entry) -> Option<Key<T>> {
    keys.iter().copied().find(|(name, _)| *name == entry.name)
}

pub(crate) fn check_variable(name: &str) -> Result<(), String> {
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && (1..=200).contains(&name.len());
    if !is_name {
        return Err("the name of an environment variable must be 1 to 200 letters, digits and `_`".into());
    }
    if is_reserved_variable(name) {
        return Err(format!("the service itself sets `{name}` for each engine"));
    }
    Ok(())
}

/// The permissions as the audit log records them.
pub(crate) fn describe(permissions: &EffectivePermissions) -> Json {
    let EffectivePermissions { grants, limits, network, caps, engine_read, .. } = permissions;
    let paths = |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| path.display().to_string()));
    let all = [(Grant::Read, paths(&grants.read)), (Grant::Write, paths(&grants.write))];
    let all = all.into_iter().chain(grants.named.clone()).filter(|(_, entries)| !entries.is_empty());
    json!({
        "grants": Json::from_iter(all.map(|(grant, entries)| (grant.key(), entries))),
        "limits": Json::from_iter(Limit::ALL.iter().map(|limit| (limit.key(), limit.show(limits.get(*limit))))),
        "engine": {
            "memory": Limit::Memory.show(caps.memory),
            "cpu": Limit::Cpu.show(caps.cpu.as_millis() as u64),
            "processes": caps.processes,
            "read": paths(engine_read),
        },
        "egress": match network {
            NetworkAccess::Hosts(hosts) => json!(hosts),
            NetworkAccess::Unrestricted => json!("host"),
        },
    })
}

fn stack_patterns(entry: &Entry) -> Result<StackPatterns, OptionError> {
    const EXPECTED: &str = "a pattern of `PROJECT/STACK`, such as `shop/prod` or `\"*/prod\"`";
    let mut patterns = StackPatterns::default();
    for item in entry.items() {
        patterns.add(&item.text(EXPECTED)?).map_err(|_| item.mistyped(EXPECTED))?;
    }
    Ok(patterns)
}

fn absolute_paths(entry: &Entry) -> Result<Vec<PathBuf>, OptionError> {
    const EXPECTED: &str = "an absolute path on the service's machine";
    let path = |item: &Entry| {
        let path = PathBuf::from(item.text(EXPECTED)?);
        if path.is_absolute() { Ok(path) } else { Err(item.mistyped(EXPECTED)) }
    };
    entry.items().iter().map(path).collect()
}

fn scalar(entry: &Entry) -> Result<String, OptionError> {
    match entry.value {
        Json::String(text) if !text.contains('\0') => Ok(text.clone()),
        Json::Bool(flag) => Ok(flag.to_string()),
        // YAML would turn `010` or `1.10` into another number's digits.
        _ => Err(entry.mistyped("text; put a number between quotes")),
    }
}
