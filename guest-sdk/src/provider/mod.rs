//! Components that programs in any of Pulumi's languages can use.
//!
//! ```no_run
//! use wardian::prelude::*;
//! use wardian::provider::{Construct, Provider, Schema};
//!
//! /// A page that is kept in the stack's state.
//! #[derive(Schema)]
//! pub struct Page {
//!     /// What a browser gets.
//!     pub html: Output<String>,
//! }
//!
//! #[derive(Schema)]
//! pub struct PageArgs {
//!     pub title: Output<String>,
//! }
//!
//! impl Construct for Page {
//!     const TYPE: &str = "web:index:Page";
//!     type Args = PageArgs;
//!
//!     fn construct(_: &Stack, name: &str, args: PageArgs) -> Result<Self> {
//!         let stash = Stash::new(name).input(interpolate!("<h1>{}</h1>", args.title)).create();
//!         Ok(Self { html: stash.input() })
//!     }
//! }
//!
//! #[wardian::main]
//! async fn program(_: Stack) -> Result<()> {
//!     Provider::new("web", "1.0.0").component::<Page>().serve()
//! }
//! ```

mod assignment;
mod component;
mod derive;
mod package;
mod reader;
mod schema;
mod serve;

pub(crate) use assignment::{assignment, export_result};
pub use component::{Construct, Declaration, Instance};
pub(crate) use reader::Reader;
pub(crate) use schema::{Field, Named, Shape, with_description};
pub use schema::{Object, Schema};
pub use serve::Provider;
/// Derives [`Schema`](trait@Schema) and serde's `Serialize`, for a struct with named fields or an enum whose variants
/// have no fields.
///
/// Fields and variants are named in camel case, and doc comments become descriptions.
///
/// | Attribute | On | Effect |
/// |---|---|---|
/// | `#[schema(rename = "NAME")]` | A field or a variant | Sets its name in the schema |
/// | `#[schema(default = VALUE)]` | A field | Makes the field optional, with this default |
/// | `#[schema(secret)]` | A field | Makes the field's value secret, even if it was not given as a secret |
pub use wardian_macros::Schema;

/// For derived code. Nothing in here is stable.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod __private {
    pub use serde;

    pub use super::reader::{Reader, TypeError};
    pub use super::schema::{Case, Concealed, Field, Named, Shape};
}
