//! Generates the API's messages and servers, and its descriptors for reflection, without `protoc`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const ROOT: &str = "../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ROOT}/wardian");
    let mut compiler = protox::Compiler::new([ROOT])?;
    compiler.include_imports(true).include_source_info(true).open_file("wardian/v1/service.proto")?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("service.descriptors"), compiler.encode_file_descriptor_set())?;
    tonic_prost_build::configure().build_client(false).btree_map(".").compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
