//! `RequirePulumiVersion`.

use semver::{Comparator, Version};
use wardian_proto::{Reply, Response, StatusCode};

use crate::Mock;
use crate::mock::{refusal, refusal_with};

impl Mock {
    /// A range is alternatives between `||`, each a list of comparisons between spaces.
    pub(crate) fn require_version(&self, range: &str) -> Reply {
        // A real program is deployed by its user's CLI, whose version is not known here.
        if self.setup.stand_in.is_some() {
            return Ok(Response::Done);
        }
        let Some(version) = self.setup.version.and_then(|version| Version::parse(version).ok()) else {
            return Err(refusal_with(StatusCode::Unimplemented, "unknown method RequirePulumiVersion"));
        };
        let satisfied = range.split("||").try_fold(false, |any, alternative| {
            let all = alternative
                .split_whitespace()
                .try_fold(true, |all, comparison| Some(holds(comparison, &version)? && all));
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
