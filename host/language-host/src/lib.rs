//! The language plugin for `runtime: wasm`: the gRPC server that the Pulumi CLI starts to run a program.

mod arguments;
mod deploy;
mod generators;
mod install;
mod language;
mod live;
mod native_host;
mod plugins;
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

/// How long the process waits for blocking tasks as it exits. It is short because a compilation cannot be interrupted.
const SHUTDOWN_WAIT: Duration = Duration::from_millis(200);

/// The `main` of `pulumi-language-wasm`. It reads the process's arguments, and makes its own runtime.
pub fn main() -> ExitCode {
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // Whoever read this stream may be gone.
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn serve() -> anyhow::Result<()> {
    wardian_sandbox::raise_descriptor_limit(wardian_sandbox::HOST_DESCRIPTORS);
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    // A run is one task, and handing each of its messages to another thread costs more than the message does.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(process::serve(arguments));
    runtime.shutdown_timeout(SHUTDOWN_WAIT);
    served
}
