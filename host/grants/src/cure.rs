//! Says where a grant or a limit is changed.

const BEFORE: &str = "the runtime option ";
const AFTER: &str = " in Pulumi.yaml";

pub(crate) fn option(group: &str, key: &str) -> String {
    format!("{BEFORE}`{group}.{key}`{AFTER}")
}

/// Rewords a text that ends with a cure, for a tenant, who has no Pulumi.yaml. Any other text stays as it is.
pub fn cure_for_tenant(text: &str) -> String {
    match text.strip_suffix(AFTER).and_then(|text| text.rsplit_once(BEFORE)) {
        Some((advice, key)) => format!("{advice}{key} in the tenant's settings, which the service's operator keeps"),
        None => text.to_owned(),
    }
}
