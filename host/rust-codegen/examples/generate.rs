//! Writes the crate for a schema. Each further pair of arguments is a package that the schema refers to.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use wardian_rust_codegen::{Layout, Package, generate};

const USAGE: &str = "usage: generate SCHEMA FOLDER SDK [SCHEMA FOLDER]...";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let ([schema, folder, sdk_path], rest) = arguments.split_first_chunk().ok_or(USAGE)?;
    let (references, []) = rest.as_chunks() else { return Err(USAGE.into()) };

    let mut layout = Layout { sdk_path: sdk_path.clone(), ..Layout::default() };
    for [schema, folder] in references {
        let package = read(schema)?;
        layout.references.insert(package.name().into(), (package, folder.clone()));
    }
    let generated = generate(&read(schema)?, &layout)?;
    for (path, bytes) in &generated.files {
        let path = Path::new(folder).join(path);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(path, bytes)?;
    }
    for warning in &generated.warnings {
        eprintln!("warning: {warning}");
    }
    Ok(())
}

fn read(schema: &str) -> Result<Package, Box<dyn Error>> {
    Ok(Package::parse(&fs::read_to_string(schema)?).map_err(|error| error.to_string())?)
}
