//! The SDK carries its bindings ready-made, which spares every program a minute of compiling their generator.

use std::path::PathBuf;
use std::{env, fs};

use wit_bindgen_core::wit_parser::Resolve;
use wit_bindgen_core::{Files, WorldGenerator};

#[test]
fn the_sdks_bindings_match_the_wit() {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR").unwrap()).join("../..");
    let mut resolve = Resolve::default();
    let (package, _) = resolve.push_path(root.join("wit")).unwrap();
    let world = resolve.select_world(&[package], Some("program")).unwrap();
    let options = wit_bindgen_rust::Opts {
        format: true,
        pub_export_macro: true,
        export_macro_name: Some("__export_program".into()),
        default_bindings_module: Some("wardian::__private::bindings".into()),
        ..Default::default()
    };
    let mut files = Files::default();
    options.build().generate(&mut resolve, world, &mut files).unwrap();
    let (_, generated) = files.iter().next().unwrap();

    let path = root.join("guest-sdk/src/boundary/bindings.rs");
    if env::var_os("WARDIAN_UPDATE").is_some() {
        fs::write(&path, generated).unwrap();
    }
    assert!(fs::read(&path).unwrap() == generated, "the WIT has changed: run this test with WARDIAN_UPDATE=1");
}
