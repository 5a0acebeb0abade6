//! Compiles `proto/pulumi` into messages, without `protoc`.

use std::{env, error::Error, fs, io, path::PathBuf};

use protox::prost_reflect::prost_types::FileDescriptorSet;

const ROOT: &str = "../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={ROOT}/pulumi");
    let entries = fs::read_dir(format!("{ROOT}/pulumi"))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    let mut compiler = protox::Compiler::new([ROOT])?;
    compiler.include_imports(true).include_source_info(true).open_files(files)?;

    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;

    fs::write(out.join("fields.rs"), field_table(&compiler.file_descriptor_set()))?;

    prost_build::Config::new()
        .enable_type_names()
        .btree_map(["."])
        .extern_path(".google.protobuf.Struct", "crate::Struct")
        .extern_path(".google.protobuf.Value", "crate::WireValue")
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

/// The Rust expression for `MESSAGES` in `src/codec/fields.rs`.
fn field_table(descriptors: &FileDescriptorSet) -> String {
    let mut messages = Vec::new();
    for file in descriptors.file.iter().filter(|file| file.package() == "pulumirpc") {
        messages.extend(file.message_type.iter().map(|message| (message.name().to_owned(), message)));
    }
    let mut next = 0;
    while let Some((name, message)) = messages.get(next).cloned() {
        messages.extend(message.nested_type.iter().map(|nested| (format!("{name}.{}", nested.name()), nested)));
        next += 1;
    }
    let index_of = |type_name: &str| {
        let wanted = type_name.strip_prefix(".pulumirpc.")?;
        messages.iter().position(|(name, _)| name == wanted)
    };
    let mut table = String::from("[\n");
    for (name, message) in &messages {
        let fields = Vec::from_iter(message.field.iter().map(|field| (field.number(), index_of(field.type_name()))));
        table.push_str(&format!("({name:?}, &{fields:?}),\n"));
    }
    table + "]"
}
