//! Generated programs, run through the real SDK and the real run against the mock engine.
//!
//! `WARDIAN_SIMULATE` is the number of cases, and `WARDIAN_SEED` repeats one program.

mod blocking;
mod check;
mod dishonest;
mod generate;
mod interpret;
mod plan;
mod plant;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{env, panic, thread};

fn number(variable: &str) -> Option<u64> {
    env::var(variable).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{variable} must be a number")))
}

fn cases_wanted() -> u64 {
    number("WARDIAN_SIMULATE").unwrap_or(5000)
}

#[test]
fn generated_programs_keep_the_promises() {
    if let Some(seed) = number("WARDIAN_SEED") {
        check::check(seed);
        return;
    }
    let wanted = cases_wanted();
    let programs = AtomicU64::new(0);
    let cases = AtomicU64::new(0);
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while cases.load(Relaxed) < wanted {
                    // A failure counts as all the cases, so that the other threads stop too.
                    let checked = panic::catch_unwind(|| check::check(programs.fetch_add(1, Relaxed)));
                    cases.fetch_add(*checked.as_ref().unwrap_or(&wanted), Relaxed);
                    checked.unwrap_or_else(|failure| panic::resume_unwind(failure));
                }
            });
        }
    });
    println!("{} cases of {} programs kept every promise", cases.into_inner(), programs.into_inner());
}
