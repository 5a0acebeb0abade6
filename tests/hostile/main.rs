//! Tables of misbehaving guests. Each must be stopped with the right report and delete nothing, while a healthy stack in
//! the same process finishes. Beside each refusal stands the grant or limit under which the same thing succeeds.
//!
//! They touch only the files and loopback servers that these tests set up.

mod engine;
mod files;
mod floods;
mod guest;
mod host;
mod outside;
mod python;
mod raw;
mod real;
mod row;
mod scene;
mod scripts;
mod server;
mod tape;
mod wire;
