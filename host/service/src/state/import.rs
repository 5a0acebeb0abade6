//! Checks a state that comes from outside. The engine would start any provider that it names, and acts on keys that
//! a newer Pulumi adds, so only the known ones are accepted.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};
use wardian_checkpoint::Cipher;
use wardian_grants::{Authorizer, Grants, Permission};
use wardian_service_operation::StackName;
use wardian_value::Urn;

use crate::refusal::{Refusal, Result, invalid};

const CURE: &str = "write one with `wardian stack export` or `pulumi stack export --show-secrets`";

const EXPORT_KEYS: &[&str] = &["deployment", "features", "version"];
const DEPLOYMENT_KEYS: &[&str] =
    &["extensions", "manifest", "metadata", "pending_operations", "resources", "secrets_providers"];
const EXTENSION_KEYS: &[&str] = &["name", "value", "version"];
const PENDING_KEYS: &[&str] = &["resource", "type"];
const RESOURCE_KEYS: &[&str] = &[
    "additionalSecretOutputs",
    "aliases",
    "created",
    "custom",
    "customTimeouts",
    "delete",
    "deletedWith",
    "dependencies",
    "extensionRef",
    "external",
    "hideDiff",
    "id",
    "ignoreChanges",
    "importID",
    "initErrors",
    "inputs",
    "modified",
    "outputs",
    "parent",
    "pendingReplacement",
    "propertyDependencies",
    "protect",
    "provider",
    "refreshBeforeUpdate",
    "replaceOnChanges",
    "replaceWith",
    "replacementTrigger",
    "resourceHooks",
    "retainOnDelete",
    "sourcePosition",
    "stackTrace",
    "taint",
    "type",
    "urn",
    "viewOf",
];

/// The export, with every secret under the tenant's key.
pub(crate) fn prepare_import(file: &[u8], stack: &StackName, grants: &Grants, cipher: &Cipher) -> Result<String> {
    // Windows saves a redirected export with a byte order mark, or as UTF-16.
    let text = encoding_rs::UTF_8.decode(file).0;
    let mut export: Json = serde_json::from_str(&text).map_err(|error| not_an_export(&describe(&error)))?;
    if !matches!(export["version"].as_u64(), Some(3..)) || !export["deployment"].is_object() {
        return Err(not_an_export("it needs a `version` of 3 or more, and a `deployment`"));
    }
    check_keys(&export, EXPORT_KEYS)?;
    let deployment = &mut export["deployment"];
    check_keys(deployment, DEPLOYMENT_KEYS)?;
    wardian_checkpoint::encrypt_all(deployment, cipher).map_err(|_| {
        invalid("the export has secrets under another key than this tenant's; export it again with `--show-secrets`")
    })?;
    deployment["secrets_providers"] = json!({"type": "passphrase", "state": {"salt": cipher.salt()}});

    for resource in deployment["resources"].as_array().into_iter().flatten() {
        check_resource(resource, stack, grants, cipher)?;
    }
    // A recovery can make a resource of one of these.
    for pending in deployment["pending_operations"].as_array().into_iter().flatten() {
        check_keys(pending, PENDING_KEYS)?;
        check_resource(&pending["resource"], stack, grants, cipher)?;
    }
    for extension in deployment["extensions"].as_object().into_iter().flat_map(|it| it.values()) {
        check_keys(extension, EXTENSION_KEYS)?;
        let parameters = BASE64_STANDARD.decode(extension["value"].as_str().unwrap_or_default());
        let parameters = parameters.ok().filter(|_| !extension["value"].is_array());
        let parameters = parameters.ok_or_else(|| not_an_export("an extension's `value` is not base64"))?;
        grants.check(&Permission::parameters(extension["name"].as_str().unwrap_or_default(), &parameters))?;
    }
    Ok(export.to_string())
}

fn check_resource(resource: &Json, stack: &StackName, grants: &Grants, cipher: &Cipher) -> Result<()> {
    check_keys(resource, RESOURCE_KEYS)?;
    let urn = resource["urn"].as_str().unwrap_or_default();
    let type_token = resource["type"].as_str().unwrap_or_default();
    let is_of_stack = |urn: &Urn| urn.stack == stack.name() && urn.project == stack.project();
    let Some(Urn { qualified_type: types, .. }) = Urn::parse(urn).filter(is_of_stack) else {
        return Err(invalid(format!(
            "the export has a resource that is not of `{stack}`: its URN must start with `urn:pulumi:{}::{}::`",
            stack.name(),
            stack.project()
        )));
    };
    // The engine goes by the URN in some places, and by the type in others.
    if types.rsplit('$').next() != Some(type_token) {
        return Err(not_an_export("a resource's `type` is not the one in its URN"));
    }
    if resource["custom"] == true || type_token.starts_with("pulumi:providers:") {
        let inputs = wardian_checkpoint::read_value(resource["inputs"].clone(), &mut |secret| cipher.decrypt(secret));
        wardian_run::authorize_stored(grants, type_token, inputs.view())?;
    }
    Ok(())
}

/// The engine matches keys without regard to case, so another spelling of a known key is refused too.
fn check_keys(object: &Json, known: &[&str]) -> Result<()> {
    let mut keys = object.as_object().into_iter().flat_map(|object| object.keys());
    let Some(key) = keys.find(|key| !known.contains(&key.as_str())) else { return Ok(()) };
    let problem = match key.as_str() {
        "snippets" | "snippetID" => "is for programs that the engine would run outside the sandbox; remove them",
        _ if known.iter().any(|it| it.eq_ignore_ascii_case(key)) => "is not how Pulumi spells it",
        _ => "this version of Wardian does not know; remove it, or upgrade the service",
    };
    Err(invalid(format!("the export has the key {:?}, which {problem}", wardian_report::clip(key, 100))))
}

fn not_an_export(problem: &str) -> Refusal {
    invalid(format!("this is not an exported stack: {problem}; {CURE}"))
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
