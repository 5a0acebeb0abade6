//! What `make cloud-test` prints last.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};
use std::{env, thread};

use wardian_service_tests::{memory_of, tree_of};

pub fn record(line: String) {
    if let Some(path) = env::var_os("WARDIAN_CLOUD_FIGURES") {
        writeln!(File::options().append(true).open(path).unwrap(), "{line}").unwrap();
    }
}

pub fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    record(format!("{what}: {:.1} s", began.elapsed().as_secs_f64()));
    result
}

/// The most memory that the descendants of a process have together while `work` runs.
pub fn peak_below<T: Send>(root: u32, work: impl FnOnce() -> T + Send) -> (T, u64) {
    thread::scope(|scope| {
        let working = scope.spawn(work);
        let mut peak = 0;
        while !working.is_finished() {
            peak = peak.max(tree_of(root).iter().skip(1).map(|process| memory_of(process.id)).sum());
            thread::sleep(Duration::from_millis(500));
        }
        (working.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), peak)
    })
}
