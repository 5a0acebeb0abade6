//! `pulumi convert` and `pulumi import`, with the real CLI and real providers.

mod conversion;
mod deployed;
mod importing;
mod projects;
