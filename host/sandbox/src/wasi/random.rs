//! Randomness. All of it, the insecure kind too, is the operating system's. Only the seed of hash tables is fixed.

use wardian_grants::LimitExceeded;
use wasmtime::{Result, format_err};
use wasmtime_wasi::p2::bindings::random::{insecure, insecure_seed, random};

use crate::limits::MAX_RANDOM_BYTES;
use crate::state::HostState;
use crate::tape::TapeCall;

/// A table's order would otherwise differ in each run, and so would an input that is made from it. A guest that makes
/// its keys collide only uses up its own CPU time.
const HASH_SEED: (u64, u64) = (0x9e37_79b9_7f4a_7c15, 0xc2b2_ae3d_27d4_eb4f);

impl random::Host for HostState {
    fn get_random_bytes(&mut self, count: u64) -> Result<Vec<u8>> {
        self.cpu.check()?;
        if count > MAX_RANDOM_BYTES {
            let message =
                format!("the program asked for more than {} MiB of randomness at once", MAX_RANDOM_BYTES >> 20);
            return Err(LimitExceeded::fixed(message, "ask for a seed, and expand it in the program").into());
        }
        let bytes = self.tape.play_or_run(TapeCall::Random { bytes: count }, || {
            let mut bytes = vec![0; count as usize];
            getrandom::fill(&mut bytes).ok().map(|()| bytes)
        })?;
        bytes.ok_or_else(|| format_err!("the system has no randomness to give"))
    }

    fn get_random_u64(&mut self) -> Result<u64> {
        Ok(self.get_random_bytes(8)?.into_iter().fold(0, |number, byte| number << 8 | u64::from(byte)))
    }
}

impl insecure::Host for HostState {
    fn get_insecure_random_bytes(&mut self, count: u64) -> Result<Vec<u8>> {
        random::Host::get_random_bytes(self, count)
    }

    fn get_insecure_random_u64(&mut self) -> Result<u64> {
        random::Host::get_random_u64(self)
    }
}

impl insecure_seed::Host for HostState {
    fn insecure_seed(&mut self) -> Result<(u64, u64)> {
        if self.tape.next_is_version_1_seed() {
            return Ok((random::Host::get_random_u64(self)?, random::Host::get_random_u64(self)?));
        }
        Ok(HASH_SEED)
    }
}
