//! Generates gRPC clients and servers for `proto/pulumi`, over the messages of `wardian-proto`.

use std::error::Error;

const ROOT: &str = "../../proto";
const SERVICES: [&str; 6] = [
    "pulumi/analyzer.proto",
    "pulumi/provider.proto",
    "pulumi/callback.proto",
    "pulumi/engine.proto",
    "pulumi/language.proto",
    "pulumi/monitor.proto",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ROOT}/pulumi");
    tonic_prost_build::configure()
        .extern_path(".pulumirpc", "::wardian_proto")
        .codec_path("crate::codec::LeanCodec")
        .build_transport(false)
        .generate_default_stubs(true)
        .compile_fds(protox::compile(SERVICES, [ROOT])?)?;
    Ok(())
}
