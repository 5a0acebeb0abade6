//! The functions that the layer can call, in groups. A group is made when the layer first asks for it.

mod bytes;
mod code;
mod collation;
mod compiler;
mod crypto;
mod files;
mod graphemes;
mod host;
mod time_zones;
mod zlib;

use rquickjs::{Ctx, Exception, Object, Result, Value, qjs};

unsafe extern "C" {
    /// The group in `quickjs/wardian.c`.
    fn wardian_natives(ctx: *mut qjs::JSContext) -> qjs::JSValue;
}

/// Makes a group from names and functions.
macro_rules! functions {
    ($ctx:expr, { $($name:literal => $function:expr,)* }) => {{
        let group = rquickjs::Object::new($ctx.clone())?;
        $(group.set($name, rquickjs::Function::new($ctx.clone(), $function)?)?;)*
        Ok(group)
    }};
}
use functions;

pub fn group<'js>(ctx: Ctx<'js>, name: String) -> Result<Object<'js>> {
    match name.as_str() {
        "bytes" => bytes::group(&ctx),
        "code" => code::group(&ctx),
        "collation" => collation::group(&ctx),
        "compiler" => compiler::group(&ctx),
        "crypto" => crypto::group(&ctx),
        "engine" => engine(&ctx),
        "files" => files::group(&ctx),
        "graphemes" => graphemes::group(&ctx),
        "host" => host::group(&ctx),
        "timeZones" => time_zones::group(&ctx),
        "zlib" => zlib::group(&ctx),
        _ => Err(Exception::throw_message(&ctx, &format!("there are no natives named `{name}`"))),
    }
}

fn engine<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    // SAFETY: the function returns a new object of this context.
    unsafe { Value::from_raw(ctx.clone(), wardian_natives(ctx.as_raw().as_ptr())) }.get()
}
