//! Pulumi's protocol as messages, and values on its wire. This crate does no I/O.

mod call;
mod codec;
mod encoded;
mod names;

mod messages {
    include!(concat!(env!("OUT_DIR"), "/pulumirpc.rs"));

    /// What generators report.
    pub mod codegen {
        include!(concat!(env!("OUT_DIR"), "/pulumirpc.codegen.rs"));
    }
}

/// The messages of the schema loader.
pub mod loader {
    include!(concat!(env!("OUT_DIR"), "/codegen.rs"));
}

pub use call::{CallError, Reply, Request, Response, StatusCode};
pub use codec::{
    DecodeError, Dependencies, EncodeError, MessageError, UNKNOWN, UNKNOWN_MARKERS, decode_known, signature,
};
pub use encoded::{Struct, WireValue};
pub use messages::*;
pub use names::{Intern, Names, UrnTable};

/// The files in `proto/pulumi` and their imports, as an encoded `google.protobuf.FileDescriptorSet`.
pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
