//! The program's code and the host's cache. `layer/core/code.ts` describes each native.

use rquickjs::{Ctx, Function, Object, Result, Value};

use super::functions;
use crate::bindings::wardian::pulumi::code::{self, EntryKind};
use crate::convert::Text;
use crate::script::{self, Kind};

pub fn group<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    functions!(ctx, {
        "find" => find,
        "read" => |Text(path)| code::read(&path).map(text),
        "digest" => |Text(path)| code::digest(&path),
        "isDenied" => |Text(path)| std::fs::File::open(path).is_err(),
        "loadCached" => |Text(key)| code::load_cached(&key).map(text),
        "storeCached" => |Text(key), Text(value)| code::store_cached(&key, value.as_bytes()),
        "runScript" => |ctx, name, version, text| load(ctx, name, version, Kind::Script, text),
        "declareModule" => |ctx, name, version, text| load(ctx, name, version, Kind::Module, text),
    })
}

fn find<'js>(ctx: Ctx<'js>, Text(path): Text) -> Result<Option<Object<'js>>> {
    let Some(found) = code::find(&path) else { return Ok(None) };
    let kind = match found.kind {
        EntryKind::File => "file",
        EntryKind::Directory => "directory",
        EntryKind::Withheld => "withheld",
    };
    let entry = Object::new(ctx)?;
    entry.set("kind", kind)?;
    entry.set("realPath", found.real_path)?;
    Ok(Some(entry))
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}

fn load<'js>(ctx: Ctx<'js>, name: Text, version: Text, kind: Kind, text: Function<'js>) -> Result<Value<'js>> {
    script::load(&ctx, &name.0, &version.0, kind, || Ok(text.call::<_, Text>(())?.0))
}
