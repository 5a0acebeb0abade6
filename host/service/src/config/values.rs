//! Reads the values of the service's options, and of a tenant's quotas.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wardian_project::OptionError;
use wardian_project::settings_file::Entry;
use wardian_service_operation::Confinement;

use super::AUTO;
use crate::outbound::secure_url;

pub(crate) fn time(entry: &Entry) -> Result<Duration, OptionError> {
    const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3_600);
    let time = entry.duration().map(|time| time.min(CENTURY));
    time.ok_or_else(|| entry.mistyped("a time with its unit, such as `30s`, `10m` or `90d`"))
}

pub(super) fn heartbeat_time(entry: &Entry) -> Result<Duration, OptionError> {
    let time = entry.duration().filter(|time| (Duration::from_secs(2)..=Duration::from_secs(3_600)).contains(time));
    time.ok_or_else(|| entry.mistyped("a time from `2s` to `1h`"))
}

pub(crate) fn size(entry: &Entry) -> Result<u64, OptionError> {
    entry.size().ok_or_else(|| entry.mistyped("a size, such as `512MiB` (a bare number counts bytes)"))
}

pub(crate) fn count(entry: &Entry) -> Result<u32, OptionError> {
    let number = entry.number().or_else(|| entry.value.as_str()?.trim().replace('_', "").parse().ok());
    let count = number.filter(|number| (1..=1_000_000).contains(number)).map(|number| number as u32);
    count.ok_or_else(|| entry.mistyped("a whole number from 1 to 1000000"))
}

pub(super) fn address(entry: &Entry) -> Result<SocketAddr, OptionError> {
    const EXPECTED: &str = "an IP address with a port, such as `127.0.0.1:7780` or `0.0.0.0:7780`";
    entry.text(EXPECTED)?.replace("localhost:", "127.0.0.1:").parse().map_err(|_| entry.mistyped(EXPECTED))
}

pub(super) fn confinement(entry: &Entry) -> Result<Confinement, OptionError> {
    const EXPECTED: &str = "`auto`, `bubblewrap`, `landlock` or `none`";
    match entry.text(EXPECTED)?.to_ascii_lowercase().as_str() {
        "auto" => Ok(AUTO),
        name => {
            let named = Confinement::ALL.into_iter().find(|confinement| confinement.to_string() == name);
            named.ok_or_else(|| entry.mistyped(EXPECTED))
        }
    }
}

pub(super) fn paths(entry: &Entry, root: &Path) -> Result<Vec<PathBuf>, OptionError> {
    entry.items().iter().map(|item| item.path(root)).collect()
}

/// An option's error would quote the URL with its password, so the URL is checked only as the service starts.
pub(super) fn url(entry: &Entry) -> String {
    entry.value.as_str().unwrap_or_default().trim().into()
}

/// An issuer stays as it is written, since its tokens must have exactly that text.
pub(crate) fn issuer(entry: &Entry) -> Result<String, OptionError> {
    const EXPECTED: &str = "an `https://` URL, or an `http://` one on loopback";
    let text = entry.text(EXPECTED)?;
    if secure_url(&text).is_some() { Ok(text) } else { Err(entry.mistyped(EXPECTED)) }
}

pub(super) fn origin(entry: &Entry) -> Result<String, OptionError> {
    const EXPECTED: &str = "`https://HOST[:PORT]`, or `http://` on loopback";
    let url = secure_url(&entry.text(EXPECTED)?).filter(|url| url.path() == "/" && url.query().is_none());
    url.map(|url| url.origin().ascii_serialization()).ok_or_else(|| entry.mistyped(EXPECTED))
}

/// Hosts, as a list or as one text with commas between them.
pub(super) fn hosts(entry: &Entry) -> Result<String, OptionError> {
    let hosts =
        entry.items().iter().map(|item| item.text("a host, a domain or a network")).collect::<Result<Vec<_>, _>>();
    Ok(hosts?.join(","))
}
