//! A JavaScript heap, started from one of the layer's scripts.

use rquickjs::{CatchResultExt, Context, Ctx, Exception, Function, JsLifetime, Object, Result, Runtime, qjs};

use crate::bindings::wardian::pulumi::code;
use crate::{natives, script};

/// The linker reserves 8 MiB, which has room for the program's stack and the compiler's on top of it.
const STACK_BYTES: usize = 3 << 20;

/// Reference counts free most garbage at once, and a collection while the packages load would find next to none.
const FIRST_COLLECTION_BYTES: usize = 48 << 20;

pub struct Realm(Context);

/// What the realm's script has exported.
struct Exports<'js>(Object<'js>);

// SAFETY: `Changed` is this very type with the other lifetime.
unsafe impl<'js> JsLifetime<'js> for Exports<'js> {
    type Changed<'to> = Exports<'to>;
}

impl Realm {
    /// Runs `lib/NAME.js`. An error is the text of the exception.
    pub fn start(name: &str) -> std::result::Result<Self, String> {
        let runtime = Runtime::new().map_err(|error| error.to_string())?;
        runtime.set_max_stack_size(STACK_BYTES);
        runtime.set_gc_threshold(FIRST_COLLECTION_BYTES);
        let realm = Self(Context::full(&runtime).map_err(|error| error.to_string())?);
        realm.enter(|ctx| run_script(ctx, name))?;
        Ok(realm)
    }

    pub fn enter<T>(&self, call: impl for<'js> FnOnce(&Ctx<'js>) -> Result<T>) -> std::result::Result<T, String> {
        self.0.with(|ctx| {
            // SAFETY: the context is live, and none of its frames is on the stack.
            unsafe { qjs::JS_UpdateStackTop(qjs::JS_GetRuntime(ctx.as_raw().as_ptr())) };
            call(&ctx).catch(&ctx).map_err(|error| error.to_string())
        })
    }
}

pub fn exports<'js>(ctx: &Ctx<'js>) -> Object<'js> {
    ctx.userdata::<Exports>().expect("a realm has run its script").0.clone()
}

fn run_script(ctx: &Ctx<'_>, name: &str) -> Result<()> {
    let path = format!("/.wardian/lib/{name}.js");
    let missing = || Exception::throw_message(ctx, &format!("the runtime lacks its file `lib/{name}.js`"));
    let digest = code::digest(&path).ok_or_else(missing)?;
    let text = || {
        let body = code::read(&path).ok_or_else(missing)?;
        Ok(format!("(function (module, natives) {{{}\n}})", String::from_utf8_lossy(&body)))
    };
    let body: Function = script::load(ctx, &format!("node:{name}"), &digest, script::Kind::Script, text)?.get()?;
    let module = Object::new(ctx.clone())?;
    body.call::<_, ()>((module.clone(), Function::new(ctx.clone(), natives::group)?))?;
    ctx.store_userdata(Exports(module.get("exports")?)).map_err(|_| missing())?;
    Ok(())
}
