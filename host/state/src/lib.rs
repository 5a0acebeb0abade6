//! A stack's state as the engine stores it: its secrets, and its values. Nothing here does I/O.

mod cipher;
mod secrets;
mod values;

pub use cipher::Cipher;
pub use secrets::{Unreadable, decrypt_all, encrypt_all, unwrap_all};
pub use values::read_value;

const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
