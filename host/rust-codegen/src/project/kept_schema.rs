//! The schema that a crate which is written on demand keeps, so that no build needs its provider.

use std::collections::BTreeMap;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::emit::without_examples;
use crate::{Layout, Package};

const FORMAT: u32 = 1;

/// The file is this as JSON, compressed with gzip. Each schema is in Pulumi's own form.
#[derive(Serialize, Deserialize)]
pub(super) struct KeptSchema {
    format: u32,
    #[serde(default)]
    schema: Json,
    /// The schemas of the packages that it refers to, by name.
    #[serde(default)]
    references: BTreeMap<String, Json>,
}

impl KeptSchema {
    pub fn encode(mut schema: Json, mut references: BTreeMap<String, Json>) -> Result<Vec<u8>, String> {
        for schema in references.values_mut().chain([&mut schema]) {
            drop_examples(schema);
        }
        let json =
            serde_json::to_vec(&Self { format: FORMAT, schema, references }).map_err(|error| error.to_string())?;
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&json).and_then(|()| encoder.finish()).map_err(|error| error.to_string())
    }

    /// The package, and a layout with its references. The layout's paths are not those of the crate's manifest.
    pub fn decode(bytes: &[u8]) -> Result<(Package, Layout), String> {
        let mut json = Vec::new();
        GzDecoder::new(bytes).read_to_end(&mut json).map_err(damaged)?;
        let Self { format, schema, references } = serde_json::from_slice(&json).map_err(damaged)?;
        drop(json);
        if format != FORMAT {
            return Err(format!("it has format {format}, which this Wardian cannot read; upgrade Wardian"));
        }
        let mut layout = Layout::default();
        for (name, schema) in references {
            layout.references.insert(name, (Package::of_json(&schema).map_err(damaged)?, String::new()));
        }
        Ok((Package::of_json(&schema).map_err(damaged)?, layout))
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("it is damaged: {cause}; add the package again with `pulumi package add`")
}

/// Other languages' examples are most of a published schema. The JSON parser bounds how deep this recurses.
fn drop_examples(json: &mut Json) {
    let Json::Object(entries) = json else { return };
    for (key, value) in entries {
        match value {
            Json::String(text) if key == "description" => *text = without_examples(text),
            other => drop_examples(other),
        }
    }
}
