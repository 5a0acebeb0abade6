//! The manual's Rust samples, each as a module. An error in one has the line and the column that it has on its page.
//!
//! They cannot be doctests, since rustdoc would take a sample's `async fn main` for that of an executable.

// A sample is there to be read, so nothing calls it.
#![allow(dead_code)]

#[cfg(test)]
mod layers;
#[cfg(test)]
mod tests;

include!(concat!(env!("OUT_DIR"), "/pages.rs"));
