//! Checks a state that comes from outside. The engine would start any provider that it names.

use serde_json::{Value as Json, json};
use wardian_grants::Grants;
use wardian_operation::StackName;
use wardian_state::Cipher;

use crate::refusal::{Result, invalid};

const CURE: &str = "write one with `wardian stack export` or `pulumi stack export --show-secrets`";

/// The export, with every secret under the tenant's key.
pub(crate) fn prepare_import(file: &[u8], stack: &StackName, grants: &Grants, cipher: &Cipher) -> Result<String> {
    let not_an_export = |problem: &str| invalid(format!("this is not an exported stack: {problem}; {CURE}"));
    // Windows saves a redirected export with a byte order mark, or as UTF-16.
    let text = encoding_rs::UTF_8.decode(file).0;
    let mut export: Json = serde_json::from_str(&text).map_err(|error| not_an_export(&describe(&error)))?;
    if !matches!(export["version"].as_u64(), Some(3..)) || !export["deployment"].is_object() {
        return Err(not_an_export("it needs a `version` of 3 or more, and a `deployment`"));
    }
    check_spelling(&export, &["deployment"])?;
    let deployment = &mut export["deployment"];
    check_spelling(deployment, &["resources", "secrets_providers"])?;
    wardian_state::encrypt_all(deployment, cipher).map_err(|_| {
        invalid("the export has secrets under another key than this tenant's; export it again with `--show-secrets`")
    })?;
    deployment["secrets_providers"] = json!({"type": "passphrase", "state": {"salt": cipher.salt()}});

    let prefix = format!("urn:pulumi:{}::{}::", stack.name(), stack.project());
    for resource in deployment["resources"].as_array().into_iter().flatten() {
        check_spelling(resource, &["custom", "inputs", "type", "urn"])?;
        let (urn, type_token) =
            (resource["urn"].as_str().unwrap_or_default(), resource["type"].as_str().unwrap_or_default());
        let Some((types, _)) = urn.strip_prefix(&prefix).and_then(|rest| rest.split_once("::")) else {
            return Err(invalid(format!(
                "the export has a resource that is not of `{stack}`: its URN must start with `{prefix}`"
            )));
        };
        // The engine goes by the URN in some places, and by the type in others.
        if types.rsplit('$').next() != Some(type_token) {
            return Err(not_an_export("a resource's `type` is not the one in its URN"));
        }
        if resource["custom"] == true || type_token.starts_with("pulumi:providers:") {
            let inputs = wardian_state::read_value(resource["inputs"].clone(), &mut |secret| cipher.decrypt(secret));
            wardian_run::vet_stored(grants, type_token, inputs.view())?;
        }
    }
    Ok(export.to_string())
}

/// The engine matches keys without regard to case, and so would read one that the checks here pass over.
fn check_spelling(object: &Json, keys: &[&str]) -> Result<()> {
    let is_odd = |key: &&String| !key.is_ascii() || keys.iter().any(|it| it.eq_ignore_ascii_case(key) && it != key);
    match object.as_object().into_iter().flat_map(|object| object.keys()).find(is_odd) {
        Some(key) => Err(invalid(format!("the export has the key {key:?}, which is not how Pulumi spells it"))),
        None => Ok(()),
    }
}

/// serde's own message may quote a value.
pub(super) fn describe(error: &serde_json::Error) -> String {
    let problem = match error {
        _ if error.is_data() => "something has the wrong type",
        _ if error.is_eof() => "it breaks off",
        _ if error.to_string().starts_with("recursion") => "it nests more than 128 levels deep",
        _ => "it is not JSON",
    };
    format!("{problem}, at line {}, column {}", error.line(), error.column())
}
