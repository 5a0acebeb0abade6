//! `wardian serve`: many tenants' stacks in one process, or in a cluster.
//!
//! `api` checks requests and writes records. `work` takes operations from the records and carries them out. An operation
//! passes between the two only through the records and a `work::Dispatch`.

mod api;
mod app_state;
mod approval;
mod audit;
mod backup;
#[cfg_attr(not(feature = "cluster"), path = "cluster/absent.rs")]
mod cluster;
mod compile;
mod config;
mod configuration;
mod console;
mod data;
mod direct;
mod drift;
mod error;
mod identity;
mod metrics;
mod outbound;
mod project;
mod request;
mod retention;
mod role;
mod scope;
mod seal;
mod server;
mod settings;
mod state;
mod to_proto;
mod vault;
mod wait_graph;
mod webhooks;
mod work;

#[allow(clippy::large_enum_variant, reason = "events are encoded as soon as they are made")]
mod proto {
    tonic::include_proto!("wardian.v1");

    pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/service.descriptors"));
}

pub use app_state::Installation;
pub use backup::{Restore, restore};
pub use cluster::migrate;
pub use compile::compile_for_service;
pub use config::{Config, Flag, OPTIONS, OptionGroup, ServiceOption};
pub use server::Service;
