//! The sandbox, on components that are assembled from text.

mod cache;
mod guest;
mod load;
mod running;
