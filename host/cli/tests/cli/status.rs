use crate::Folder;

#[test]
fn says_where_nothing_is_running() {
    let folder = Folder::with(&[
        ("app/Pulumi.yaml", "name: app\nruntime: wasm\n"),
        ("app/src/lib.rs", ""),
        ("broken/Pulumi.yaml", "runtime: ["),
    ]);
    let status =
        |arguments: &[&str]| folder.wardian_with(&[&["status"], arguments].concat(), &[("WARDIAN_CACHE_DIR", "cache")]);
    assert_eq!(status(&[]).ok().stdout, "No run is in progress.\n");
    assert_eq!(status(&["app/src"]).ok().stdout, "No run is in progress in ./app.\n");
    assert_eq!(status(&["broken"]).ok().stdout, "No run is in progress in broken.\n");
    assert!(status(&["absent"]).error().starts_with("cannot read absent: "));

    let json = status(&["--format", "json"]).ok();
    assert_eq!((&*json.stdout, &*json.stderr), ("[]\n", "No run is in progress.\n"));
    assert_eq!(status(&["--format", "dot"]).ok().stdout, "");
}
