//! Turns pages of the manual into Rust files that hold only their samples.

use std::path::PathBuf;
use std::{env, fs, io};

/// Each page whose samples are whole items that need only the SDK, after the name of its module.
const PAGES: [(&str, &str); 4] =
    [("readme", "README.md"), ("plugins", "docs/plugins.md"), ("rust", "docs/rust.md"), ("sdk", "docs/sdk.md")];

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets this"));
    let mut modules = String::new();
    for (module, page) in PAGES {
        let path = format!("../../{page}");
        println!("cargo::rerun-if-changed={path}");
        let code = samples(&fs::read_to_string(path)?);
        assert!(!code.trim().is_empty(), "{page} has no Rust sample");
        fs::write(out.join(format!("{module}.rs")), code)?;
        modules += &format!("mod {module} {{ include!(concat!(env!(\"OUT_DIR\"), \"/{module}.rs\")); }}\n");
    }
    modules += &format!("const COMPILED_PAGES: &[&str] = &{:?};\n", PAGES.map(|(_, page)| page));
    fs::write(out.join("pages.rs"), modules)
}

/// Makes each sample a module and all other lines blank, so that the code keeps its place.
fn samples(page: &str) -> String {
    let (mut code, mut is_in_sample) = (String::new(), false);
    for (index, line) in page.lines().enumerate() {
        if line.starts_with("```rust") {
            is_in_sample = true;
            code += &format!("mod line_{} {{", index + 1);
        } else if is_in_sample && line == "```" {
            is_in_sample = false;
            code.push('}');
        } else if is_in_sample {
            code += line;
        }
        code.push('\n');
    }
    code
}
