//! Compiles scripts and ES modules, through the host's cache of bytecode.

use std::ffi::CString;

use rquickjs::{Ctx, Error, Result, Value, qjs};

use crate::bindings::wardian::pulumi::code;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Script,
    Module,
}

/// Runs a script and returns its value, or declares a module and returns `undefined`.
///
/// `version` must differ whenever the text does. `text` is called only if the cache lacks that version.
pub fn load<'js>(
    ctx: &Ctx<'js>,
    name: &str,
    version: &str,
    kind: Kind,
    text: impl FnOnce() -> Result<String>,
) -> Result<Value<'js>> {
    let key = format!("bytecode {kind:?} {version} {name}");
    let compiled = match code::load_cached(&key) {
        Some(bytecode) => read(ctx, &bytecode)?,
        None => {
            let compiled = compile(ctx, name, text()?, kind)?;
            code::store_cached(&key, &write(ctx, &compiled)?);
            compiled
        }
    };
    if kind == Kind::Module {
        return Ok(Value::new_undefined(ctx.clone()));
    }
    let raw = ctx.as_raw().as_ptr();
    // SAFETY: `compiled` is a script's bytecode, and the call takes the new reference to it.
    checked(ctx, unsafe { qjs::JS_EvalFunction(raw, qjs::JS_DupValue(raw, compiled.as_raw())) })
}

fn compile<'js>(ctx: &Ctx<'js>, name: &str, mut text: String, kind: Kind) -> Result<Value<'js>> {
    let name = CString::new(name)?;
    let length = text.len();
    // The text may hold zeros of its own, so it cannot be a `CString`.
    text.push('\0');
    let kind = if kind == Kind::Module { qjs::JS_EVAL_TYPE_MODULE } else { qjs::JS_EVAL_TYPE_GLOBAL };
    let flags = kind | qjs::JS_EVAL_FLAG_COMPILE_ONLY;
    // SAFETY: both texts end in a zero, and outlive the call.
    checked(ctx, unsafe {
        qjs::JS_Eval(ctx.as_raw().as_ptr(), text.as_ptr().cast(), length as _, name.as_ptr(), flags as _)
    })
}

fn write(ctx: &Ctx<'_>, compiled: &Value<'_>) -> Result<Vec<u8>> {
    let raw = ctx.as_raw().as_ptr();
    let mut length = 0;
    // SAFETY: QuickJS returns null or a buffer of `length` bytes, which is freed here once it is copied.
    unsafe {
        let buffer = qjs::JS_WriteObject(raw, &mut length, compiled.as_raw(), qjs::JS_WRITE_OBJ_BYTECODE as _);
        if buffer.is_null() {
            return Err(Error::Exception);
        }
        let bytecode = std::slice::from_raw_parts(buffer, length as usize).to_vec();
        qjs::js_free(raw, buffer.cast());
        Ok(bytecode)
    }
}

fn read<'js>(ctx: &Ctx<'js>, bytecode: &[u8]) -> Result<Value<'js>> {
    let flags = qjs::JS_READ_OBJ_BYTECODE;
    // SAFETY: the host gives back only what this same engine wrote, and only if it is whole.
    checked(ctx, unsafe {
        qjs::JS_ReadObject(ctx.as_raw().as_ptr(), bytecode.as_ptr(), bytecode.len() as _, flags as _)
    })
}

/// Takes ownership of what a function of QuickJS has returned.
fn checked<'js>(ctx: &Ctx<'js>, result: qjs::JSValue) -> Result<Value<'js>> {
    // SAFETY: the caller owns `result`, which belongs to this context.
    let value = unsafe { Value::from_raw(ctx.clone(), result) };
    if value.is_exception() { Err(Error::Exception) } else { Ok(value) }
}
