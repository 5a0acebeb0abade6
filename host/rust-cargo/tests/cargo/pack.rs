use std::path::Path;

use wardian_rust_cargo::{pack, write_crate};

use crate::Folder;

const MANIFEST: &str = "[package]\nname = \"dns\"\nversion = \"1.2.0\"\n[dependencies]\n\
                        inner.path = \"inner\"\nwardian.path = \"../wardian\"\n";

#[test]
fn the_copy_finds_the_originals_neighbours() {
    let files = [("dns/Cargo.toml", MANIFEST), ("dns/inner/lib.rs", "//"), ("dns/target/a", ""), ("wardian/a", "")];
    let folder = Folder::with(&files);
    // The CLI packs into the current folder, which may be the crate's own.
    for destination in ["out", "dns", "dns"] {
        let artifact = pack(&folder.path("dns"), &folder.path(destination)).unwrap();
        assert_eq!(artifact, folder.path(destination).join("dns-1.2.0"));
        assert_eq!(artifact.read_dir().unwrap().count(), 2);
    }
    assert_eq!(folder.message(folder.read("out/dns-1.2.0/Cargo.toml")), MANIFEST.replace("../", "./"));
    assert_eq!((&*folder.read("out/dns-1.2.0/inner/lib.rs"), &*folder.read("dns/Cargo.toml")), ("//", MANIFEST));
}

#[test]
fn nothing_is_written_outside_the_destination() {
    let folder = Folder::with(&[("dns/Cargo.toml", &MANIFEST.replace("\"dns\"", "\"../dns\""))]);
    let error = |source| folder.message(pack(&folder.path(source), &folder.path("out")).unwrap_err());
    assert_eq!(error("dns"), "./dns/Cargo.toml: \"../dns-1.2.0\" is not the name and version of a crate");
    assert_eq!(error("none"), "./none holds no Cargo.toml; name the folder of a crate");

    let files = [(Path::new("fine"), &b""[..]), (Path::new("../beside"), b"")];
    let message = folder.message(write_crate(&folder.path("out"), files).unwrap_err());
    assert_eq!(message, "cannot write ../beside: it is not a file in ./out");
    assert!(!folder.path("out").exists());
}
