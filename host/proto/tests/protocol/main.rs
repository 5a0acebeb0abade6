//! The codec, and our `.proto` files against the pinned Pulumi's.

mod decoding;
mod descriptors;
mod encoding;
mod limits;
mod properties;
mod wire;
