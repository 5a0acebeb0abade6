//! Which hosts a list of entries reaches, and at which addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Url;
use wildmatch::WildMatch;

/// A host and a port that something would connect to.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Destination {
    /// In lower case. An IPv6 address has its brackets.
    pub host: String,
    pub port: u16,
    /// Whether the port is the scheme's default, so that an entry with no port covers it.
    pub is_default_port: bool,
}

/// The addresses at which a tenant may reach a destination.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Addresses {
    /// An entry names the host.
    Any,
    /// Only a pattern matches it. Whoever owns such a name can point it at this machine or its network.
    Public,
}

impl Destination {
    /// Returns `None` unless the URL's scheme is `http` or `https`.
    pub fn of(url: &Url) -> Option<Self> {
        if !matches!(url.scheme(), "http" | "https") {
            return None;
        }
        Some(Self {
            host: url.host_str()?.to_owned(),
            port: url.port_or_known_default()?,
            is_default_port: url.port().is_none(),
        })
    }

    /// The shortest entry that allows it.
    pub fn entry(&self) -> String {
        if self.is_default_port { self.host.clone() } else { self.with_port() }
    }

    pub fn with_port(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    /// The addresses at which these entries allow the destination, or `None` if no entry allows it.
    pub fn addresses(&self, entries: &[String]) -> Option<Addresses> {
        let spellings = [self.entry(), self.with_port()];
        if spellings.iter().any(|spelling| entries.contains(spelling)) {
            return Some(Addresses::Any);
        }
        let matches = |entry: &String| spellings.iter().any(|spelling| WildMatch::new(entry).matches(spelling));
        if entries.iter().any(matches) { Some(Addresses::Public) } else { None }
    }
}

impl Addresses {
    pub fn include(self, address: IpAddr) -> bool {
        match (self, address.to_canonical()) {
            (Addresses::Any, _) => true,
            (Addresses::Public, IpAddr::V4(address)) => is_public_v4(address),
            (Addresses::Public, IpAddr::V6(address)) => is_public_v6(address),
        }
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // "This network", carriers' shared space, IETF assignments, benchmarking, and multicast with all that follows it.
    let is_special = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
    );
    !(is_special || address.is_loopback() || address.is_private() || address.is_link_local())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let embedded = |high: u16, low: u16| Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low));
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address that they hold.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => is_public_v4(embedded(high, low)),
        // Global unicast.
        [first, ..] => (0x2000..=0x3fff).contains(&first),
    }
}
