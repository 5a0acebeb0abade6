//! `RequirePulumiVersion`.

use semver::{Comparator, Version};
use wardian_proto::{Reply, Response, StatusCode};

use crate::Setup;
use crate::mock::{refusal, refusal_with};

/// A range is alternatives between `||`, each a list of comparisons between spaces.
pub(super) fn require(setup: &Setup, range: &str) -> Reply {
    let Some(version) = setup.version.and_then(|version| Version::parse(version).ok()) else {
        return Err(refusal_with(StatusCode::Unimplemented, "unknown method RequirePulumiVersion"));
    };
    let satisfied = range.split("||").try_fold(false, |any, alternative| {
        let all =
            alternative.split_whitespace().try_fold(true, |all, comparison| Some(holds(comparison, &version)? && all));
        Some(all? || any)
    });
    match satisfied {
        Some(true) => Ok(Response::Done),
        Some(false) => {
            Err(refusal(format!("Pulumi CLI version {version} does not satisfy the version range {range:?}")))
        }
        None => Err(refusal(format!("parsing CLI version range {range:?}"))),
    }
}

fn holds(comparison: &str, actual: &Version) -> Option<bool> {
    let (operator, version) = comparison.split_at(comparison.find(|it: char| it.is_ascii_digit())?);
    let matches = |operator| Comparator::parse(&format!("{operator}{version}")).ok().map(|it| it.matches(actual));
    match operator {
        "" | "=" | "==" => matches("="),
        "!" | "!=" => matches("=").map(|equal| !equal),
        "<" | "<=" | ">" | ">=" => matches(operator),
        _ => None,
    }
}
