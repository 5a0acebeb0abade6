//! The language plugin for `runtime: wasm`: the gRPC server that the Pulumi CLI starts to run a program.

mod arguments;
mod deploy;
mod generators;
mod hosting;
mod install;
mod language;
mod live;
mod process;
mod program;
mod server;
mod status;
#[cfg(test)]
mod tests;

mod runs {
    tonic::include_proto!("wardian.v1");
}

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

pub use status::{LiveRun, status};

/// A compilation cannot be interrupted, and the process does not wait for one.
const LAST_WAIT: Duration = Duration::from_millis(200);

/// All of `pulumi-language-wasm`. It reads the process's arguments, and makes its own runtime.
pub fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    // A run is one task, and handing each of its messages to another thread costs more than the message does.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let served = runtime.map_err(anyhow::Error::from).and_then(|runtime| {
        let served = runtime.block_on(process::serve(arguments));
        runtime.shutdown_timeout(LAST_WAIT);
        served
    });
    match served {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // Whoever read this stream may be gone.
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
