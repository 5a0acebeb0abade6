//! Adds providers' packages to projects as a user would, and deploys the typed programs that use them.

mod adding;
mod defaults;
mod kubernetes;
mod large;
mod mistakes;
mod pki;
mod project;
mod protocol;
