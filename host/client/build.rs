//! Generates the messages and the gRPC clients of `proto/wardian`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

const ROOT: &str = "../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ROOT}/wardian");
    let mut files = protox::compile(["wardian/v1/service.proto"], [ROOT])?;

    let mut config = tonic_prost_build::Config::new();
    config.enable_type_names();
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(false)
        .btree_map(".")
        .type_attribute(".", "#[non_exhaustive]")
        .skip_debug([".wardian.v1.CreateTokenResponse", ".wardian.v1.AddWebhookResponse", ".wardian.v1.ConfigValue"])
        .compile_fds_with_config(files.clone(), config)?;

    for file in &mut files.file {
        file.source_code_info = None;
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    Ok(fs::write(folder.join("descriptors.bin"), files.encode_to_vec())?)
}
