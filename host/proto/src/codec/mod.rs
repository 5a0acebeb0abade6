//! Values to and from their bytes on the wire, without recursion and in linear time.

mod decode;
mod encode;
mod error;
mod fields;
mod patch;
mod reader;
mod special;
mod strict;
mod writer;

pub(crate) use decode::Decoder;
pub use encode::Dependencies;
pub(crate) use encode::Encoder;
pub use error::{DecodeError, EncodeError};
pub use fields::{MessageError, decode_known};
pub(crate) use patch::{patch, unify_struct_markers, unify_value_markers};
pub(crate) use strict::{check_struct, check_value};

/// The marker of an unknown string, which the engine accepts for an unknown of any type.
pub const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/// The strings that stand for an unknown string, boolean, number, list, map, asset and archive.
pub const UNKNOWN_MARKERS: [&str; 7] = [
    UNKNOWN,
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
];

fn is_marker(text: &str) -> bool {
    UNKNOWN_MARKERS.contains(&text)
}

/// A map that has [`signature::KEY`] stands for a special value, whose kind is that key's value. Stored states
/// use the same signatures as the wire.
pub mod signature {
    pub const KEY: &str = "4dabf18193072939515e22adb298388d";
    pub const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
    pub const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
    pub const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
    pub const REFERENCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
    pub const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
    pub const BYTES: &str = "803fd3297a5875dc03ca845dda5d2a98";
}

/// The field numbers of `google/protobuf/struct.proto`.
pub(crate) mod tag {
    /// In a `Struct`.
    pub const ENTRY: u32 = 1;
    /// In a `ListValue`.
    pub const ITEM: u32 = 1;

    // In an entry.
    pub const KEY: u32 = 1;
    pub const VALUE: u32 = 2;

    // In a `Value`.
    pub const NULL: u32 = 1;
    pub const NUMBER: u32 = 2;
    pub const STRING: u32 = 3;
    pub const BOOL: u32 = 4;
    pub const STRUCT: u32 = 5;
    pub const LIST: u32 = 6;
}
