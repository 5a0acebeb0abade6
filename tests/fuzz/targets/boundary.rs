//! The guest's boundary. Whatever a guest and an engine do, the run ends. It starts the delete phase only with every
//! resource sent and no failure standing, it explains each failure, and it shows no secret.

#![no_main]

use arbitrary::Unstructured;
use libfuzzer_sys::fuzz_target;
use wardian_recording::Recorder;

fuzz_target!(|bytes: &[u8]| {
    let _ = wardian_fuzz::world::play(&mut Unstructured::new(bytes), Recorder::default());
});
