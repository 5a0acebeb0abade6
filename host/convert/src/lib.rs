//! Turns a program in PCL into Rust.
