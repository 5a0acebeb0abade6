//! A malformed schema gets an error that points into it.

use proptest::prelude::*;
use serde_json::{Value as Json, json};
use wardian_rust_codegen::{Layout, Package, generate};

fn error(schema: &str) -> String {
    Package::parse(schema).unwrap_err().to_string().replace("the schema is malformed at ", "")
}

#[test]
fn errors_point_at_their_cause() {
    let property = |of: Json| json!({"name": "a", "resources": {"a:b/c:D": {"inputProperties": {"e": of}}}});
    let named = |of: Json| json!({"name": "a", "types": {"a:b:C": of}});
    let schemas = [
        json!([]),
        json!({}),
        json!({"name": "../a"}),
        json!({"name": "a", "version": "latest"}),
        json!({"name": "a", "resources": []}),
        json!({"name": "a", "resources": {"Bucket": {}}}),
        json!({"name": "a", "resources": {"a:b:C": {"requiredInputs": ["d"]}}}),
        json!({"name": "a", "resources": {"a:b:C": {"methods": {"d": "a:b:C/d"}}}}),
        json!({"name": "a", "meta": {"moduleFormat": "("}}),
        json!({"name": "a", "parameterization": {"baseProvider": {"name": "b"}}}),
        json!({"name": "a", "version": "1.0.0", "parameterization": {"baseProvider": {"name": "b"}, "parameter": "?"}}),
        property(json!({"type": "text"})),
        property(json!({"type": "array"})),
        property(json!({"type": "string", "secret": "yes"})),
        property(json!({"type": "string", "default": []})),
        property(json!({"$ref": "Bucket"})),
        property(json!({"oneOf": [{"type": "string"}, 3]})),
        named(json!({"type": "array"})),
        named(json!({"type": "integer", "enum": [{"value": 1}, {"value": "two"}]})),
    ];
    let texts =
        ["{\n  \"name\": \"a\",\n}".into(), "[".repeat(1000)].into_iter().chain(schemas.iter().map(Json::to_string));
    insta::assert_snapshot!(texts.map(|text| error(&text) + "\n").collect::<String>());
}

#[test]
fn a_schema_saved_on_windows_is_read() {
    let package = Package::parse("\u{feff}{\r\n\"name\": \"a\",\r\n\"version\": \"v1.2\"\r\n}\r\n").unwrap();
    assert_eq!((package.name(), package.version()), ("a", Some("1.2.0")));
}

fn pointers(json: &Json, here: String, all: &mut Vec<String>) {
    match json {
        Json::Object(map) => {
            for (key, value) in map {
                pointers(value, format!("{here}/{}", key.replace('/', "~1")), all);
            }
        }
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                pointers(item, format!("{here}/{index}"), all);
            }
        }
        _ => {}
    }
    all.push(here);
}

proptest! {
    #![proptest_config(crate::hostile::config(200))]

    #[test]
    fn a_damaged_schema_gives_a_crate_or_an_error(place: prop::sample::Index, damage: prop::sample::Index) {
        let mut schema: Json = serde_json::from_str(include_str!("../fixtures/zoo.json")).unwrap();
        let mut all = Vec::new();
        pointers(&schema, String::new(), &mut all);
        let replacements = json!([null, true, -1.5, "", "é#/%", [], [null], {}]);
        let replacement = damage.get(replacements.as_array().unwrap()).clone();
        *schema.pointer_mut(&all[place.index(all.len())]).unwrap() = replacement;
        match Package::parse(&schema.to_string()) {
            Ok(package) => prop_assert!(generate(&package, &Layout::default()).is_ok()),
            Err(error) => prop_assert!(error.place.starts_with('#'), "{error}"),
        }
    }
}
