//! State migrations.

use wardian::prelude::*;
use wardian::{StateMigration, Transform};

use crate::parts::*;

cases![renaming];

/// The component's child is `old` at first and then `new`, with no alias.
async fn renaming(stack: Stack) -> Result<()> {
    let password = Output::secret("correct-horse".to_owned());
    if stage(&stack)? == 1 {
        return group("site").create(|_| Ok(echo("old", password).create())).map(drop);
    }
    let broken = variant(&stack)? == "broken";
    let migration = StateMigration::new(async move |state| {
        if broken {
            bail!("cannot migrate {:?}", state.resources[1]["inputs"]);
        }
        for resource in &mut state.resources {
            if let Some(Value::String(urn)) = resource.get_mut("urn")
                && let Some(stem) = urn.strip_suffix("::old")
            {
                let renamed = format!("{stem}::new");
                state.successors.insert(std::mem::replace(urn, renamed.clone()), renamed);
            }
        }
        Ok(())
    });
    group("site")
        .options(|o| o.state_migration(migration).transform(Transform::new(async |_| Ok(()))))
        .create(|_| Ok(echo("new", password).create()))
        .map(drop)
}
