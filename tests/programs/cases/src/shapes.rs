//! The user's own structs and enums, through serde.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wardian::Asset;
use wardian::prelude::*;

use crate::{echo, echoed, generator};

/// `T` is an output on the way to the engine, and a string on the way back.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Service<T> {
    host_name: T,
    routes: Vec<Route<T>>,
    check: Check<T>,
    page: Page,
    #[serde(flatten)]
    owner: Owner<T>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Route<T> {
    Closed,
    Direct(T),
    Weighted(T, u8),
    Named { target: T, note: Option<String> },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Check<T> {
    Http { path: T },
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Page {
    Link(String),
    File(Asset),
}

#[derive(Clone, Serialize, Deserialize)]
struct Owner<T> {
    team: T,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Zone(String);

pub fn run(stack: &Stack, case: &str) -> Result<()> {
    match case {
        "service" => {
            let value = generator("gen").output::<String>("value");
            let service = Service {
                host_name: &value,
                routes: vec![
                    Route::Closed,
                    Route::Direct(&value),
                    Route::Weighted(&value, 3),
                    Route::Named { target: &value, note: None },
                ],
                check: Check::Http { path: &value },
                page: Page::File(Asset::Text("hi".into())),
                owner: Owner { team: &value },
            };
            stack.export("sent", &service);
            stack.export("read", echo("service").inputs(service).create().outputs::<Service<String>>());
        }
        "keys" => {
            stack.export("numbers", echoed("numbers", BTreeMap::from([(80_u16, true)])));
            stack.export("newtypes", echoed("newtypes", BTreeMap::from([(Zone("north".into()), 1)])));
        }
        _ => bail!("there is no case `{case}`"),
    }
    Ok(())
}
