//! Makes structured input from a fuzzer's bytes, which alone would seldom get past a parser,
//! and checks what comes of it.

pub mod json;
pub mod rust;
pub mod values;
pub mod wire;
pub mod world;
