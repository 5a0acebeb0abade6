//! Writes the crate for a schema: `generate SCHEMA FOLDER SDK`.

use std::path::Path;
use std::{env, fs};

use wardian_codegen::{Layout, Package, generate};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [schema, folder, sdk_path] = <[String; 3]>::try_from(env::args().skip(1).collect::<Vec<_>>())
        .map_err(|_| "usage: generate SCHEMA FOLDER SDK")?;
    let package = Package::parse(&fs::read_to_string(schema)?).map_err(|error| error.to_string())?;
    let generated = generate(&package, &Layout { sdk_path, ..Layout::default() })?;
    for (path, bytes) in &generated.files {
        let path = Path::new(&folder).join(path);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(path, bytes)?;
    }
    generated.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(())
}
