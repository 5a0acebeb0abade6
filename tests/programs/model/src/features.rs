//! One use of each feature that an older engine lacks.

use wardian::prelude::*;
use wardian::{Alias, ByteString, ErrorHook, InvokeTransform, StateMigration, Transform};

use crate::parts::*;

cases![using];

async fn using(stack: Stack) -> Result<()> {
    let other = echo("other", 1).create();
    let user = echo("user", 1);
    let user = match variant(&stack)?.as_str() {
        "Secrets" => user.input("password", Output::secret("correct-horse")),
        "ResourceReferences" => user.input("other", &other),
        "OutputValues" => user.input("built", value(&remote("built", "a").create())),
        "AliasSpecs" => user.options(|o| o.alias(Alias::new().name("former"))),
        "ReplacementTrigger" => user.options(|o| o.replacement_trigger(1)),
        "DeletedWith" => user.options(|o| o.deleted_with(&other)),
        "ReplaceWith" => user.options(|o| o.replace_with(&other)),
        "Transforms" => user.options(|o| o.transform(Transform::new(async |_| Ok(())))),
        "InvokeTransforms" => {
            stack.transform_invokes(InvokeTransform::new(async |_| Ok(())));
            user.input("found", lookup("a").call::<Found>())
        }
        "Parameterization" => {
            user.options(|o| o.package(&Package::new("base").parameterized("test", "1.0.0", []).register()))
        }
        "ResourceHooks" => user.options(|o| o.before_create(&announcer("created").register())),
        "ErrorHooks" => user.options(|o| o.on_error(&ErrorHook::new("retry", async |_| Ok(true)).register())),
        "ByteString" => user.input("bytes", ByteString(vec![0xff])),
        "StateMigrations" => user.options(|o| o.state_migration(StateMigration::new(async |_| Ok(())))),
        "3.220.0" => {
            let mapped = Resource::provider("test", "mapped").options(|o| o.env_var_mapping("OWN_KEY", "KEY")).create();
            user.options(|o| o.provider(&mapped))
        }
        "3.238.0" => user.options(|o| o.after_create(&announcer("lenient").ignore_errors().register())),
        "3.246.0" => user.options(|o| o.read_timeout(std::time::Duration::from_secs(60))),
        "3.247.0" => user.options(|o| o.package(&Package::new("test").extended("more", "1.0.0", []).register())),
        _ => user,
    };
    user.create();
    Ok(())
}
