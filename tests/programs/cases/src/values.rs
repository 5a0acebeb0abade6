//! Every kind of value, out to the engine and back.

use std::collections::BTreeMap;

use wardian::prelude::*;
use wardian::{Archive, Asset, ByteString};

use crate::{echo, echoed, generator};

pub fn run(stack: &Stack, case: &str) -> Result<()> {
    match case {
        "plain" => plain(stack),
        "secrets" => secrets(stack),
        "files" => files(stack),
        "references" => references(stack),
        "remote" => remote(stack),
        "large" => large(stack),
        "deep" => round_trip(stack, "deep", nested(300)),
        "unsendable" => unsendable(stack),
        // It is leaked, because dropping it would take as much stack as walking it.
        "far-too-deep" => drop(echo("refused").input("value", Box::leak(Box::new(nested(100_000)))).create()),
        "mistyped" => mistyped(stack),
        _ => bail!("there is no case `{case}`"),
    }
    Ok(())
}

/// Exports the value as it came back, and fails the run unless the program sees what it sent.
fn round_trip(stack: &Stack, name: &'static str, value: Value) {
    let back = echoed(name, value.clone());
    stack.export(name, back.try_map(move |back| if back == value { Ok(back) } else { bail!("{name} is {back:?}") }));
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> BTreeMap<String, Value> {
    entries.map(|(key, value)| (key.to_owned(), value)).into()
}

fn nested(depth: usize) -> Value {
    (0..depth).fold("bottom".into(), |inner, _| Value::Map(map([("in", inner)])))
}

fn plain(stack: &Stack) {
    let numbers = [0.0, -1.0, 0.1, 9_007_199_254_740_992.0, f64::MAX, 5e-324].map(Value::from);
    let keys = ["", "ключ 🔑", "a.b[0]", "__inner"].map(|key| (key, key.into()));
    let value = map([
        ("null", Value::Null),
        ("flags", Value::List(vec![true.into(), false.into(), Value::Null])),
        ("numbers", Value::List(numbers.into())),
        ("texts", Value::List(["", "a\0b\r\n", "<{%reset%}>"].map(Value::from).into())),
        ("keys", Value::Map(map(keys))),
        ("empty", Value::List(vec![Value::List(Vec::new()), Value::Map(map([]))])),
    ]);
    round_trip(stack, "plain", Value::Map(value));
    round_trip(stack, "bytes", Value::Bytes(vec![0xff, 0, 0xfe]));
    stack.export("utf8", echoed("utf8", ByteString("é".into())).map(|bytes| bytes.0));
    stack.export("integers", echoed("integers", (-(1_i64 << 53), 1_u64 << 53, 0.1_f32, 'é')));
    stack.export("ключ", echo("ünï::cödé 🔑").input("ключ", 1).create().output::<u8>("ключ"));
}

fn secrets(stack: &Stack) {
    let inner = Output::secret("inner-secret".to_owned());
    let holder = echo("holder")
        .input("nested", object! { "open" => "visible", "list" => [&inner] })
        .input("twice", Output::secret(object! { "inner" => inner }))
        .input("open", "visible")
        .create();
    let password = generator("gen").output::<String>("password");
    stack.export("nested", holder.output::<Value>("nested"));
    stack.export("open", holder.output::<String>("open"));
    stack.export("mapped", password.map(|password| password.len()));
    stack.export("joined", interpolate!("{}:{password}", holder.output::<String>("open")));
    stack.export("hidden", echoed("later", 41).map(|number| number + 1).to_secret());
    stack.export("revealed", password.map(|password| password.len()).to_plain());
    stack.export("null", Output::secret(()));
}

fn files(stack: &Stack) {
    let inner = Archive::Members(map([("note.txt", Asset::Path("site/note.txt".into()).into())]));
    let members = [
        ("text", Asset::Text("héllo".into()).into()),
        ("empty", Asset::Text(String::new()).into()),
        ("folder", Archive::Path("site".into()).into()),
        ("inner", inner.into()),
        ("nothing", Archive::Members(map([])).into()),
    ];
    round_trip(stack, "archive", Archive::Members(map(members)).into());
    stack.export("asset", echoed("asset", Asset::Text("typed".into())));
    stack.export("secret", Output::secret(Asset::Text("secret-asset".into())));
}

fn references(stack: &Stack) {
    let target = echo("target").input("value", "aimed at").create();
    let back = echoed("holder", target);
    stack.export("reference", &back);
    stack.export("urn", back.map(|target| target.urn()).flatten());
    stack.export("id", back.map(|target| target.id()).flatten());
    stack.export("state", back.map(|target| target.output::<String>("value")).flatten());
}

fn remote(stack: &Stack) {
    let source = generator("gen");
    let value = object! { "open" => source.output::<String>("value"), "hidden" => source.output::<String>("password") };
    let remote = Resource::remote("test:index:Remote", "remote").input("value", value).create();
    echo("user").input("value", remote.output::<Value>("value")).create();
    stack.export("child", remote.output::<Resource>("child").map(|child| child.id()).flatten());
    stack.export("shout", remote.method("test:index:Remote/shout").input("text", "hey").call::<Value>());
}

fn large(stack: &Stack) {
    let text = || "0123456789abcdef".repeat((100 << 20) / 16);
    stack.export("length", echoed("large", text()).map(move |back| (back == text()).then_some(back.len())));
}

fn unsendable(stack: &Stack) {
    echo("deep").input("value", nested(1100)).create();
    echo("nan").input("value", object! { "ratios" => [1.0, f64::NAN] }).create();
    echo("infinite").input("value", f32::INFINITY).create();
    echo("huge").input("size", (1_u64 << 53) + 1).create();
    echo("marker").input("value", ["04da6b54-80e4-46f7-96ec-b56ff0331ba9"]).create();
    echo("signature").input("value", object! { "4dabf18193072939515e22adb298388d" => "mine" }).create();
    echo("member").input("value", Archive::Members(map([("a", 1.into())]))).create();
    echo("debugged").input("value", format!("id={:?}", Output::secret(1))).create();
    stack.export("ratio", f64::NEG_INFINITY);
}

fn mistyped(stack: &Stack) {
    let source = generator("gen");
    stack.export("list", source.output::<Vec<u8>>("items"));
    stack.export("secret", source.output::<u32>("password"));
    stack.export("misspelt", source.output::<String>("valeu"));
}
