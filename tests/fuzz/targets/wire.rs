//! The interface `wire`. Whatever bytes a guest sends or answers with, the run ends. The engine gets no asset that was
//! not granted and no callback at another address, and deletes only when every resource has reached it.

#![no_main]

use arbitrary::Unstructured;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| wardian_fuzz::wire::play(&mut Unstructured::new(bytes)));
