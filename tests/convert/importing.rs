//! `pulumi import`, whose code must describe what it imported.

use std::fs;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use insta::assert_snapshot;
use serde_json::json;

use crate::conversion::Conversion;

#[test]
fn the_printed_code_compiles_and_changes_nothing() {
    let conversion = Conversion::new("importer", "pcl").using(["random"]);
    conversion.attempt(&["--generate-only"]).assert_ok();
    let cli = conversion.stack();

    let random = cli.terraform_provider("random");
    let value = BASE64_STANDARD.encode(random.value);
    let plugin = json!({"pluginName": random.base_name, "pluginVersion": random.base_version, "value": value});
    let resource = |kind, name, id| json!({"type": kind, "name": name, "id": id, "version": random.version, "parameterization": plugin});
    let resources = [
        resource("random:index/integer:Integer", "admin port", "8080,1024,65535"),
        resource("random:index/id:Id", "type", "web-,p-9hUg"),
    ];
    let list = cli.scratch("import.json");
    fs::write(&list, json!({"resources": resources}).to_string()).unwrap();
    let imported = cli.run(["import", "--yes", "--skip-preview", "--file", list.to_str().unwrap()]).assert_ok();

    let code = &imported.stdout[imported.stdout.find("\n//").unwrap_or_else(|| panic!("{imported}")) + 1..];
    fs::write(cli.folder().join("src/lib.rs"), code).unwrap();
    cli.preview().assert_ok().assert_changes(&[]).assert_never_says("src/lib.rs");
    assert_eq!(cli.resources().len(), 2);
    assert_snapshot!(code);
}
