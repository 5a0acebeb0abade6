//! A stack's state as the engine stores it: its secrets, and its values. Nothing here does I/O.

mod cipher;
mod secrets;
mod values;

pub use cipher::Cipher;
pub use secrets::{Unreadable, contents, decrypt_all, encrypt_all, unwrap_all};
pub use values::read_value;
