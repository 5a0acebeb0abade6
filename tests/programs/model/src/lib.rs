//! The programs of `tests/model`. The configuration key `case` picks one, as `module::function`.

/// Lists a module's cases, each an `async fn(Stack) -> Result<()>`.
macro_rules! cases {
    ($($case:ident),* $(,)?) => {
        pub async fn run(case: &str, stack: Stack) -> Result<()> {
            match case {
                $(stringify!($case) => Box::pin($case(stack)).await,)*
                _ => bail!("there is no case `{case}`"),
            }
        }
    };
}

mod failures;
mod features;
mod functions;
mod hooks;
mod inheritance;
mod interruptions;
mod migrations;
mod options;
mod ordering;
mod parts;
mod previews;
mod secrets;
mod stalls;
mod surroundings;
mod targets;
mod transforms;
mod values;

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let case: String = stack.config().require("case")?;
    match case.split_once("::").context("`case` must be `module::function`")? {
        ("failures", case) => failures::run(case, stack).await,
        ("features", case) => features::run(case, stack).await,
        ("functions", case) => functions::run(case, stack).await,
        ("hooks", case) => hooks::run(case, stack).await,
        ("inheritance", case) => inheritance::run(case, stack).await,
        ("interruptions", case) => interruptions::run(case, stack).await,
        ("migrations", case) => migrations::run(case, stack).await,
        ("options", case) => options::run(case, stack).await,
        ("ordering", case) => ordering::run(case, stack).await,
        ("previews", case) => previews::run(case, stack).await,
        ("secrets", case) => secrets::run(case, stack).await,
        ("stalls", case) => stalls::run(case, stack).await,
        ("surroundings", case) => surroundings::run(case, stack).await,
        ("targets", case) => targets::run(case, stack).await,
        ("transforms", case) => transforms::run(case, stack).await,
        ("values", case) => values::run(case, stack).await,
        (module, _) => bail!("there is no module `{module}`"),
    }
}
