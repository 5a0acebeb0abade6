//! What the host gives to any language's runtime, shown with the small one in `tests/programs/interpreter`.

mod bytecode;
mod case;
mod code;
mod host_calls;
mod lines;
mod replay;
mod scratch;
mod waiting;
