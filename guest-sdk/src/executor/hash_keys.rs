//! Gives each task's `HashMap`s and `HashSet`s the same order in every run.
//!
//! The standard library draws two random keys once, and adds one to the first key for each new map. So even with a
//! fixed seed, a map's order would depend on how many maps other tasks have made, which the engine's timing decides. An
//! input that is built by a loop over a map would then differ between two runs, and its resource would be replaced.
//!
//! The keys are in a static that has no public name. This module finds that static in the component's data, and gives
//! each task its own copy of the changing key. If a later standard library stores the keys in another way, the search
//! finds nothing and no memory is changed.

use std::cell::Cell;

/// The value of the changing key when a task starts. Any number would do, but changing this constant reorders every
/// program's maps.
pub(super) const FIRST_KEY: u64 = 0x5741_5244_4941_4e30;

thread_local! {
    /// The address of the changing key, once it has been found.
    static CHANGING_KEY: Cell<Option<*mut u64>> = const { Cell::new(None) };
}

/// Runs a task's code with the task's own value of the changing key.
pub(super) fn with_key<T>(key: &mut u64, run: impl FnOnce() -> T) -> T {
    let Some(address) = CHANGING_KEY.get() else { return run() };
    // SAFETY: `install` has found this address to hold the standard library's key. There is only one thread, and no
    // reference to the key exists between two calls of `RandomState::new`. Any value is a valid key.
    unsafe { address.write_volatile(*key) };
    let result = run();
    // SAFETY: As above.
    *key = unsafe { address.read_volatile() };
    result
}

#[cfg(target_arch = "wasm32")]
pub(super) use search::install;

#[cfg(target_arch = "wasm32")]
mod search {
    use std::hash::RandomState;
    use std::hint::black_box;
    use std::ptr::with_exposed_provenance_mut;

    use super::{CHANGING_KEY, FIRST_KEY};

    const FIXED_KEY: u64 = 0x5741_5244_4941_4e31;

    // The linker puts all statics between these two symbols.
    unsafe extern "C" {
        static __global_base: u8;
        static __data_end: u8;
    }

    pub(in crate::executor) fn install() {
        CHANGING_KEY.set(fix_keys());
    }

    /// Sets both keys, and returns the address of the changing key.
    fn fix_keys() -> Option<*mut u64> {
        let earlier = next_keys()?;
        let later = next_keys()?;
        let changing = usize::from(earlier[0] == later[0]);
        let addresses = [find(later[changing].wrapping_add(1))?, find(later[1 - changing])?];
        // SAFETY: Each address points to an aligned word of static data. The word matched all 64 random bits of a key,
        // so it can only be that key.
        unsafe {
            addresses[0].write_volatile(FIRST_KEY);
            addresses[1].write_volatile(FIXED_KEY);
        }
        if next_keys()?[changing] == FIRST_KEY { Some(addresses[0]) } else { None }
    }

    /// The keys of a new `RandomState`. This function is never inlined, so that each call reads the static anew.
    #[inline(never)]
    fn next_keys() -> Option<[u64; 2]> {
        let state = black_box(RandomState::new());
        if size_of_val(&state) != size_of::<[u64; 2]>() {
            return None;
        }
        // SAFETY: The sizes are equal, and a `RandomState` of this size consists of its two keys.
        Some(unsafe { std::mem::transmute_copy(&state) })
    }

    /// Finds the static word that holds `key`. The search starts at the end, where the mutable statics are.
    fn find(key: u64) -> Option<*mut u64> {
        const WORD: usize = size_of::<u64>();
        let first = (&raw const __global_base).expose_provenance().div_ceil(WORD);
        let end = (&raw const __data_end).expose_provenance() / WORD;
        let mut addresses = (first..end).rev().map(|word| with_exposed_provenance_mut::<u64>(word * WORD));
        // SAFETY: Each address points to an aligned word of the component's own memory.
        addresses.find(|address| unsafe { address.read_volatile() } == key)
    }
}
