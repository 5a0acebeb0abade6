//! QuickJS as a component. It starts the JavaScript layer, passes the reactor's calls on to it, and gives it the
//! natives that it asks for. All that is particular to Node.js or to Pulumi is in the layer.

mod convert;
mod math;
mod natives;
mod realm;
mod script;

use std::cell::OnceCell;

use rquickjs::function::IntoArgs;
use rquickjs::{Ctx, FromJs, Function};

use crate::bindings::exports::wardian::pulumi::reactor::Guest;
use crate::bindings::wardian::pulumi::run;
use crate::bindings::wardian::pulumi::types::{Event, Progress, Site, Snapshot};
use crate::realm::Realm;

mod bindings {
    wit_bindgen::generate!({ path: "../../../wit", world: "runtime" });
}

thread_local! {
    static PROGRAM: OnceCell<Realm> = const { OnceCell::new() };
}

struct Reactor;

impl Guest for Reactor {
    fn start() -> Progress {
        with_layer(|ctx| call_layer(ctx, "start", ()).map(progress))
    }

    fn deliver(events: Vec<Event>) -> Progress {
        with_layer(|ctx| call_layer(ctx, "deliver", (events,)).map(progress))
    }

    fn inspect(_stalled: bool) -> Snapshot {
        with_layer(|ctx| call_layer(ctx, "inspect", ()))
    }
}

bindings::export!(Reactor with_types_in bindings);

fn progress(is_complete: bool) -> Progress {
    if is_complete { Progress::Complete } else { Progress::Waiting }
}

fn call_layer<'js, T: FromJs<'js>>(ctx: &Ctx<'js>, name: &str, arguments: impl IntoArgs<'js>) -> rquickjs::Result<T> {
    realm::exports(ctx).get::<_, Function>(name)?.call(arguments)
}

/// The layer catches the program's errors. One that gets here is the layer's own, and the guest cannot go on.
fn with_layer<T>(call: impl for<'js> FnOnce(&Ctx<'js>) -> rquickjs::Result<T>) -> T {
    let outcome = PROGRAM.with(|program| {
        let realm = match program.get() {
            Some(realm) => realm,
            None => {
                let realm = Realm::start("boot")?;
                program.get_or_init(|| realm)
            }
        };
        realm.enter(call)
    });
    outcome.unwrap_or_else(|message| {
        run::crashing(&message, &Site { file: String::new(), line: 0, column: 0 }, None);
        std::process::abort()
    })
}
