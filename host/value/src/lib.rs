//! Pulumi values as flat lists of nodes, so that walking, copying and dropping one never recurses.

mod json;
mod node;
mod urn;
mod value;
mod view;

pub use node::{Content, EntityId, Identity, Node, Reference};
pub use urn::Urn;
pub use value::{MAX_DEPTH, ShapeError, Value};
pub use view::View;
