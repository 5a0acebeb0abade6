//! Checks a state that comes from outside. The engine would start any provider that the state names.

use wardian_checkpoint::{Cipher, Import, ImportError, KeyProblem, State, StateError};
use wardian_grants::{Authorizer, Grants, Permission};
use wardian_service_operation::StackName;

use super::error::{Result, invalid};
use crate::state::describe_json_error;

const HELP: &str = "write one with `wardian stack export` or `pulumi stack export --show-secrets`";

/// Returns the export, with every secret encrypted under the tenant's key. With no `grants`, it may name any provider.
pub(super) fn prepare_import(
    file: &[u8],
    stack: &StackName,
    grants: Option<&Grants>,
    cipher: &Cipher,
) -> Result<String> {
    let to_api_error = |error| invalid(describe(error, stack));
    // Windows saves a redirected export with a byte order mark, or as UTF-16.
    let text = encoding_rs::UTF_8.decode(file).0;
    let import = Import::parse(&text, cipher).map_err(to_api_error)?;
    for resource in import.resources(stack.project(), stack.name()) {
        let resource = resource.map_err(to_api_error)?;
        if let Some(grants) = grants
            && resource.needs_provider()
        {
            wardian_run::authorize_stored(grants, resource.type_token, resource.inputs().view())?;
        }
    }
    for extension in import.extensions() {
        let extension = extension.map_err(to_api_error)?;
        if let Some(grants) = grants {
            grants.check(&Permission::parameters(extension.name, &extension.parameters))?;
        }
    }
    let json = import.to_json();
    match State::parse(&json) {
        Err(StateError::Json(error)) => Err(to_api_error(ImportError::Json(error))),
        _ => Ok(json),
    }
}

fn describe(error: ImportError, stack: &StackName) -> String {
    let not_an_export = |problem: &str| format!("this is not an exported stack: {problem}; {HELP}");
    match error {
        ImportError::Json(error) => not_an_export(&describe_json_error(&error)),
        ImportError::NotAnExport => not_an_export("it needs a `version` of 3 or more, and a `deployment`"),
        ImportError::TypeMismatch => not_an_export("a resource's `type` is not the one in its URN"),
        ImportError::ExtensionNotBase64 => not_an_export("an extension's `value` is not base64"),
        ImportError::UnreadableSecret => {
            "the export has secrets under another key than this tenant's; export it again with `--show-secrets`".into()
        }
        ImportError::ForeignResource => format!(
            "the export has a resource that is not of `{stack}`: its URN must start with `urn:pulumi:{}::{}::`",
            stack.name(),
            stack.project()
        ),
        ImportError::Key { key, problem } => {
            let problem = match problem {
                KeyProblem::Snippets => "is for programs that the engine would run outside the sandbox; remove them",
                KeyProblem::WrongCase => "is not how Pulumi spells it",
                KeyProblem::Unknown => "this version of Wardian does not know; remove it, or upgrade the service",
            };
            format!("the export has the key {:?}, which {problem}", wardian_report::clip(&key, 100))
        }
    }
}
