//! Unknowns in a preview. A callback that runs says so, with a line that starts with `ran`.

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wardian::prelude::*;
use wardian::{Archive, Asset, Properties};

use crate::{echo, echoed, generator};

pub fn run(stack: &Stack, case: &str) -> Result<()> {
    match case {
        "types" => types(),
        "returned" => {
            let password = generator("gen").output::<String>("password");
            let returned = echoed("known", 1).map(|number| ran("first", number, password)).flatten();
            echo("user").input("value", returned.map(|password| ran("second", "", password.len()))).create();
        }
        "optional" => {
            let source = echo("source").input("name", "web").create();
            let parts = combine((source.output::<String>("name"), source.output::<Option<String>>("suffix")));
            let joined = parts.map(|(name, suffix)| ran("join", &suffix, name + suffix.as_deref().unwrap_or("")));
            stack.export("joined", echo("user").input("value", joined).create().output::<String>("value"));
        }
        "lookup" => {
            let name = echoed("source", "web".to_owned()).map(|name| ran("name", &name, name.clone()));
            let found = Invoke::new("test:index:lookup").input("name", name).call::<Value>();
            echo("user").input("value", found.map(|found| ran("lookup", "", found))).create();
        }
        _ => bail!("there is no case `{case}`"),
    }
    Ok(())
}

fn ran<T>(callback: &str, saw: impl Debug, result: T) -> T {
    log::info(format_args!("ran {callback} {saw:?}"));
    result
}

fn types() {
    fn read<T: Clone + Debug + Serialize + DeserializeOwned + 'static>(source: &Resource, name: &str) -> Output<T> {
        source.output::<T>(name).map(|value| ran(std::any::type_name::<T>(), &value, value.clone()))
    }
    let source = generator("gen");
    let all_types = |name| -> Properties {
        object! {
            "text" => read::<String>(&source, name),
            "flag" => read::<bool>(&source, name),
            "number" => read::<f64>(&source, name),
            "list" => read::<Vec<String>>(&source, name),
            "map" => read::<BTreeMap<String, String>>(&source, name),
            "asset" => read::<Asset>(&source, name),
            "archive" => read::<Archive>(&source, name),
            "option" => read::<Option<String>>(&source, name),
            "any" => read::<Value>(&source, name),
            "formatted" => interpolate!("<{}>", source.output::<String>(name)),
        }
    };
    echo("from-value").inputs(all_types("value")).create();
    echo("from-password").inputs(all_types("password")).create();
}
