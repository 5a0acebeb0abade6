//! The text of generated crates: their code, their names and their docs.

use serde_json::{Value as Json, json};
use wardian_rust_codegen::{Layout, Package, Reference, generate};

use crate::{file, generated};

const ZOO: &str = include_str!("../fixtures/zoo.json");

#[test]
fn a_small_crate() {
    let text = json!({"type": "string"});
    let label = json!({"$ref": "#/types/post:mail/Label:Label"});
    let generated = generated(&json!({
        "name": "post",
        "version": "1.0.0",
        "description": "Sends letters.",
        "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
        "resources": {"post:mail/letter:Letter": {
            "description": "A letter on its way.",
            "inputProperties": {"label": label, "speed": {"$ref": "#/types/post:mail/Speed:Speed"}},
            "requiredInputs": ["label"],
            "properties": {"trackingID": {"type": "string", "secret": true}},
        }},
        "functions": {"post:index/getRate:getRate": {
            "inputs": {"properties": {"to": {"oneOf": [text, label]}}},
            "returnType": {"type": "number"},
        }},
        "types": {
            "post:mail/Label:Label": {"type": "object", "properties": {"street": text}, "required": ["street"]},
            "post:mail/Speed:Speed": {"type": "string", "enum": [{"value": "next-day", "description": "Costs more."}]},
        },
    }));
    let show = |path: &String| format!("---- {path}\n{}", file(&generated, path));
    insta::assert_snapshot!(generated.files.keys().map(show).collect::<String>());
}

#[test]
fn the_same_schema_gives_the_same_bytes() {
    let generate = |schema: &str| generate(&Package::parse(schema).unwrap(), &Layout::default()).unwrap();
    let reordered = serde_json::from_str::<Json>(ZOO).unwrap().to_string();
    assert!(generate(ZOO) == generate(&reordered));
}

#[test]
fn references_are_listed_and_an_absent_one_warns() {
    let package = Package::parse(ZOO).unwrap();
    let reference = |name: &str, version: &str| Reference { name: name.into(), version: Some(version.into()) };
    assert_eq!(package.references(), [reference("absent", "1.0.0"), reference("food", "2.0.0")]);

    let older = Package::parse(r#"{"name": "food", "resources": {"food:index:Supplier": {}}}"#).unwrap();
    let layout = Layout { references: [("food".into(), (older, "../food".into()))].into(), ..Layout::default() };
    insta::assert_snapshot!(generate(&package, &layout).unwrap().warnings.join("\n"));
}

#[test]
fn names_are_spelled_by_the_manuals_rules() {
    let spellings = [
        ("instanceType", "instance_type", "InstanceType"),
        ("x-forwarded.for", "x_forwarded_for", "XForwardedFor"),
        ("HTTPServer", "http_server", "HttpServer"),
        ("podIPs", "pod_ips", "PodIps"),
        ("IPsAllowed", "ips_allowed", "IpsAllowed"),
        ("enableIPv6", "enable_ipv6", "EnableIpv6"),
        ("s3Bucket", "s3_bucket", "S3Bucket"),
        ("v1beta1", "v1beta1", "V1beta1"),
        ("TLS_1_2", "tls_1_2", "Tls1_2"),
        ("2fa", "_2fa", "_2fa"),
        ("type", "type_", "Type"),
        ("self", "self_", "Self_"),
        ("create", "create_", "Create"),
        ("unlisted", "unlisted", "Unlisted_"),
        ("$ref", "ref_", "Ref"),
        (">=", "greater_equal", "GreaterEqual"),
        ("", "empty", "Empty"),
        ("café", "caf_u00e9", "CafU00e9"),
    ];
    for (name, setter, variant) in spellings {
        let generated = generated(&json!({
            "name": "a",
            "resources": {"a:index:B": {"inputProperties": {name: {"type": "string"}}}},
            "types": {"a:index:C": {"type": "string", "enum": [{"value": name}]}},
        }));
        assert!(file(&generated, "src/b.rs").contains(&format!("pub fn {setter}(mut self")), "{name} is not {setter}");
        assert!(file(&generated, "src/c.rs").contains(&format!(" {variant} = ")), "{name} is not {variant}");
    }
}

#[test]
fn items_that_collide_get_suffixes() {
    let generated = generated(&json!({
        "name": "a",
        "resources": {"a:index:Pod": {}, "a:index:Provider": {}, "a:index:Net": {}, "a:net.k8s.io/v1:Mod": {},
                      "a:net:Aux": {}},
        "functions": {"a:index:pod": {}, "a:index:lib": {}},
        "types": {"a:index:Pod": {}, "a:index:PodType": {}},
    }));
    let paths: Vec<_> =
        generated.files.keys().filter_map(|path| path.strip_prefix("src/")?.strip_suffix(".rs")).collect();
    let expected = "lib lib_ net/aux_ net/mod net_k8s_io/mod net_k8s_io/v1/mod net_k8s_io/v1/mod_ net_resource \
                    plugin pod pod_function pod_type pod_type_2 provider provider_resource";
    assert_eq!(paths.join(" "), expected);
}

#[test]
fn descriptions_become_rustdoc() {
    let description = r#"A <span pulumi-lang-go="`Box`">`box`</span> of [things](https://example.com/a),
see https://example.com/b.
It takes <name>, a[0] and snake_case, like {{% ref #/resources/a:index:Crate %}}. A [relative](../guide) link is text.

## Example Usage

<!--Start PulumiCodeChooser -->
```typescript
new Box()
```
<!--End PulumiCodeChooser -->

{{% examples %}}
## More
```go
NewBox()
```
{{% /examples %}}

## Import

```python
Box.get()
```

```sh
$ pulumi import a:index:B box
```

    panic!("an indented block")

* one
lazily continued
    1. nested

| Size | Use |
|---|---|
| S | mice |
"#;
    let generated = generated(&json!({"name": "a", "types": {"a:index:B": {"description": description}}}));
    let lines = file(&generated, "src/b.rs").lines().skip_while(|line| !line.starts_with("///"));
    insta::assert_snapshot!(lines.take_while(|line| line.starts_with("///")).collect::<Vec<_>>().join("\n"));
}
