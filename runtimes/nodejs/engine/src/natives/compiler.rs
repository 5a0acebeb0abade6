//! TypeScript's compiler, in a heap of its own.
//!
//! The compiler runs only for files that the cache lacks. It shares no heap with the program and cannot change what the
//! program sees, so a run goes the same way with a cold cache and with a warm one.

use std::cell::RefCell;

use rquickjs::{Ctx, Exception, Function, Object, Result};

use super::functions;
use crate::convert::Text;
use crate::realm::{self, Realm};

unsafe extern "C" {
    /// See `quickjs/wardian.h`.
    static mut wardian_is_compiling: bool;
}

thread_local! {
    static COMPILER: RefCell<Option<Realm>> = const { RefCell::new(None) };
}

pub fn group<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    functions!(ctx, {
        "call" => call,
    })
}

/// Calls the export `call` of `layer/compiler.ts`, whose argument and result are JSON.
fn call(ctx: Ctx<'_>, Text(argument): Text) -> Result<String> {
    set_compiling(true);
    let result = COMPILER.with_borrow_mut(|compiler| {
        let realm = match compiler {
            Some(realm) => realm,
            None => compiler.insert(Realm::start("compiler")?),
        };
        realm.enter(|ctx| realm::exports(ctx).get::<_, Function>("call")?.call::<_, Text>((argument,)))
    });
    set_compiling(false);
    match result {
        Ok(Text(json)) => Ok(json),
        Err(message) => Err(Exception::throw_message(&ctx, &format!("TypeScript's compiler failed: {message}"))),
    }
}

fn set_compiling(is_compiling: bool) {
    // SAFETY: a component has one thread.
    unsafe { wardian_is_compiling = is_compiling };
}
