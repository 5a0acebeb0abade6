//! Generates the messages, client and server for `proto/wardian`, without `protoc`.

use std::error::Error;

const ROOT: &str = "../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ROOT}/wardian");
    let descriptors = protox::compile(["wardian/v1/runs.proto"], [ROOT])?;
    tonic_prost_build::configure().build_transport(false).compile_fds(descriptors)?;
    Ok(())
}
