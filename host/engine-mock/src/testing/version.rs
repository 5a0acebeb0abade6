//! `RequirePulumiVersion`.

use semver::{Comparator, Version};
use wardian_proto::{Reply, Response, StatusCode};

use crate::Setup;
use crate::mock::{refusal, refusal_with};

pub(super) fn require(setup: &Setup, range: &str) -> Reply {
    let Some(version) = setup.version.and_then(|version| Version::parse(version).ok()) else {
        return Err(refusal_with(StatusCode::Unimplemented, "unknown method RequirePulumiVersion"));
    };
    match satisfies(range, &version) {
        Some(true) => Ok(Response::Done),
        Some(false) => {
            Err(refusal(format!("Pulumi CLI version {version} does not satisfy the version range {range:?}")))
        }
        None => Err(refusal(format!("parsing CLI version range {range:?}"))),
    }
}

/// Whether a version is in a range, or `None` if any part of the range is malformed.
///
/// A range is alternatives between `||`, each a list of comparisons between spaces.
fn satisfies(range: &str, version: &Version) -> Option<bool> {
    let mut any = false;
    for alternative in range.split("||") {
        let mut all = true;
        for comparison in alternative.split_whitespace() {
            all &= holds(comparison, version)?;
        }
        any |= all;
    }
    Some(any)
}

fn holds(comparison: &str, actual: &Version) -> Option<bool> {
    let (operator, version) = comparison.split_at(comparison.find(|c: char| c.is_ascii_digit())?);
    let matches =
        |operator| Comparator::parse(&format!("{operator}{version}")).ok().map(|comparator| comparator.matches(actual));
    match operator {
        "" | "=" | "==" => matches("="),
        "!" | "!=" => matches("=").map(|equal| !equal),
        "<" | "<=" | ">" | ">=" => matches(operator),
        _ => None,
    }
}
