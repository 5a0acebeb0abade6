//! What `pulumi convert` writes, and what it refuses to.

use std::fs;

use serde_json::json;

use crate::conversion::Conversion;

#[test]
fn what_cannot_be_converted_is_an_error_with_its_place_and_nothing_is_written() {
    let conversion = Conversion::new("refused", "pcl");
    conversion.write("main.pp", "a = 1\n\noutput \"b\" {\n  value = a + missing\n}\n");
    let refused = conversion.attempt(&[]);

    assert!(!refused.succeeded(), "{refused}");
    for words in ["main.pp:4:15", "`missing`", "      value = a + missing\n                  ^"] {
        assert!(refused.stderr.contains(words), "expected {words:?}, but {refused}");
    }
    assert!(!refused.text().contains("This is a bug"), "{refused}");
    assert_eq!(fs::read_dir(conversion.target()).unwrap().count(), 0);
}

#[test]
fn main_and_files_saved_on_windows_are_kept_and_an_edit_is_not_overwritten() {
    let conversion = Conversion::new("nested", "pcl");
    conversion.write("Pulumi.yaml", "name: nested\r\nruntime: pcl\r\nmain: my infra\r\n");
    conversion.write("my infra/main.pp", "\u{feff}output \"text\" {\r\n  value = readFile(\"data.txt\")\r\n}\r\n");
    conversion.write("my infra/data.txt", "beside the program");
    conversion.attempt(&["--generate-only"]).assert_ok();
    let cli = conversion.stack();
    cli.up().assert_ok();
    assert_eq!(cli.outputs(), json!({"text": "beside the program"}));

    let code = conversion.target().join("my infra/src/lib.rs");
    fs::write(&code, "// mine\n").unwrap();
    let refused = conversion.attempt(&["--generate-only"]);
    assert!(!refused.succeeded() && refused.stderr.contains("already holds my infra/src/lib.rs"), "{refused}");
    assert_eq!(fs::read_to_string(code).unwrap(), "// mine\n");
}
