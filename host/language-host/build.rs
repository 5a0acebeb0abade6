//! Generates the messages, client and server for `proto/wardian`, and the schema loader's client, without `protoc`.

use std::error::Error;

const ROOT: &str = "../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ROOT}/wardian");
    let descriptors = protox::compile(["wardian/v1/runs.proto"], [ROOT])?;
    tonic_prost_build::configure().build_transport(false).compile_fds(descriptors)?;

    println!("cargo::rerun-if-changed={ROOT}/pulumi/loader.proto");
    tonic_prost_build::configure()
        .extern_path(".codegen", "::wardian_proto::loader")
        .build_server(false)
        .build_transport(false)
        .compile_fds(protox::compile(["pulumi/loader.proto"], [ROOT])?)?;
    Ok(())
}
