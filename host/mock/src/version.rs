//! `RequirePulumiVersion`.

use semver::{Comparator, Version};
use wardian_proto::{Reply, Response};

use crate::Mock;
use crate::mock::refusal;

/// The CLI that the mock is held to.
const VERSION: Version = Version::new(3, 277, 0);

impl Mock {
    /// A range is alternatives between `||`, each a list of comparisons between spaces.
    pub(crate) fn require_version(&self, range: &str) -> Reply {
        // A real program is deployed by its user's CLI, whose version is not known here.
        if self.setup.stand_in.is_some() {
            return Ok(Response::Done);
        }
        let satisfied = range.split("||").try_fold(false, |any, alternative| {
            let all = alternative.split_whitespace().try_fold(true, |all, comparison| Some(holds(comparison)? && all));
            Some(all? || any)
        });
        match satisfied {
            Some(true) => Ok(Response::Done),
            Some(false) => {
                Err(refusal(format!("Pulumi CLI version {VERSION} does not satisfy the version range {range:?}")))
            }
            None => Err(refusal(format!("parsing CLI version range {range:?}"))),
        }
    }
}

fn holds(comparison: &str) -> Option<bool> {
    let (operator, version) = comparison.split_at(comparison.find(|it: char| it.is_ascii_digit())?);
    let matches = |operator| Comparator::parse(&format!("{operator}{version}")).ok().map(|it| it.matches(&VERSION));
    match operator {
        "" | "=" | "==" => matches("="),
        "!" | "!=" => matches("=").map(|equal| !equal),
        "<" | "<=" | ">" | ">=" => matches(operator),
        _ => None,
    }
}
