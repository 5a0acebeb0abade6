//! Gives each task's `HashMap`s and `HashSet`s the same order in every run.
//!
//! The standard library draws two keys once, and adds one to the first for each new map. So even with a fixed seed, a
//! map's order would depend on how many maps other tasks have made, which the engine's timing decides. An input that is
//! made by a loop over one would then differ between two runs, and its resource be replaced.
//!
//! The keys are in a static that has no public name. This finds it in the component's data, and gives each task a count
//! of its own. If a later standard library keeps them in another way, nothing is found and nothing is touched.

use std::cell::Cell;

/// What the changing key is when a task starts. Any number would do, but a change reorders every program's maps.
pub(super) const FIRST_KEY: u64 = 0x5741_5244_4941_4e30;

thread_local! {
    /// The place of the changing key, once it has been found.
    static CHANGING_KEY: Cell<Option<*mut u64>> = const { Cell::new(None) };
}

/// Runs a task's code with the task's own count of maps.
pub(super) fn with_key<T>(key: &mut u64, run: impl FnOnce() -> T) -> T {
    let Some(place) = CHANGING_KEY.get() else { return run() };
    // SAFETY: `take_over` has found this to be the standard library's key, which has no reference to it between two
    // calls of `RandomState::new`, on the only thread. Any value is valid there.
    unsafe { place.write_volatile(*key) };
    let result = run();
    // SAFETY: As above.
    *key = unsafe { place.read_volatile() };
    result
}

#[cfg(target_arch = "wasm32")]
pub(super) use search::take_over;

#[cfg(target_arch = "wasm32")]
mod search {
    use std::hash::RandomState;
    use std::hint::black_box;
    use std::ptr::with_exposed_provenance_mut;

    use super::{CHANGING_KEY, FIRST_KEY};

    const FIXED_KEY: u64 = 0x5741_5244_4941_4e31;

    // The linker puts all statics between these two.
    unsafe extern "C" {
        static __global_base: u8;
        static __data_end: u8;
    }

    pub(in crate::executor) fn take_over() {
        CHANGING_KEY.set(fix_keys());
    }

    /// Sets both keys, and gives the place of the one that changes.
    fn fix_keys() -> Option<*mut u64> {
        let (earlier, later) = (next_keys()?, next_keys()?);
        let changing = usize::from(earlier[0] == later[0]);
        let places = [find(later[changing].wrapping_add(1))?, find(later[1 - changing])?];
        // SAFETY: Each place is an aligned word of static data that holds 64 bits which only the keys can have.
        unsafe {
            places[0].write_volatile(FIRST_KEY);
            places[1].write_volatile(FIXED_KEY);
        }
        (next_keys()?[changing] == FIRST_KEY).then_some(places[0])
    }

    /// It is never inlined, so that each call reads the static anew.
    #[inline(never)]
    fn next_keys() -> Option<[u64; 2]> {
        let state = black_box(RandomState::new());
        // SAFETY: The sizes are equal, and a `RandomState` of this size is its two keys.
        (size_of_val(&state) == size_of::<[u64; 2]>()).then(|| unsafe { std::mem::transmute_copy(&state) })
    }

    /// The search starts at the end, where the statics that can change are.
    fn find(key: u64) -> Option<*mut u64> {
        const WORD: usize = size_of::<u64>();
        let first = (&raw const __global_base).expose_provenance().div_ceil(WORD);
        let end = (&raw const __data_end).expose_provenance() / WORD;
        let mut places = (first..end).rev().map(|word| with_exposed_provenance_mut::<u64>(word * WORD));
        // SAFETY: Each place is an aligned word of the component's own memory.
        places.find(|place| unsafe { place.read_volatile() } == key)
    }
}
