//! The life of the plugin's process.

use std::io::Write;
use std::os::unix::process::parent_id;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpStream;
use tokio::signal::unix::{SignalKind, signal};
use wardian_engine_grpc::grpc;

use crate::arguments::{self, Invocation, USAGE};
use crate::server::Server;

/// How often the plugin checks whether its engine was killed.
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

/// Serves until SIGINT, SIGTERM or SIGHUP, or until the engine has died. `arguments` do not include the program's name.
pub(crate) async fn serve(arguments: impl IntoIterator<Item = String>) -> anyhow::Result<()> {
    let engine = match arguments::parse(arguments) {
        Invocation::Help => return print(USAGE),
        Invocation::Version => return print(concat!("pulumi-language-wasm ", env!("CARGO_PKG_VERSION"))),
        Invocation::Serve { engine } => engine,
    };
    if let Some(address) = &engine {
        grpc::channel(address).context("the last argument must be the engine's address")?;
    }
    let parent = parent_id();
    // The handlers are installed before the port is printed, since a signal may follow at once.
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;

    let mut server = Server::start(engine.clone(), wardian_project::cache_dir()).await?;
    print(&server.address.port().to_string())?;
    tokio::select! {
        ended = &mut server.task => return ended?.context("the plugin's server failed"),
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
        _ = hangup.recv() => {}
        () = engine_death(parent, engine.as_deref()) => {}
    }
    server.stop().await;
    Ok(())
}

fn print(line: &str) -> anyhow::Result<()> {
    let mut stdout = std::io::stdout();
    writeln!(stdout, "{line}").and_then(|()| stdout.flush()).context("cannot write to stdout")
}

/// Returns once the process that started this one is gone and the engine's port refuses connections.
///
/// A killed engine sends no signal, and stdin does not show its death either. Both conditions are needed: a launcher
/// may exit while the engine lives, and a test harness may name an engine that does not listen yet.
async fn engine_death(parent: u32, engine: Option<&str>) {
    let Some(engine) = engine else { return std::future::pending().await };
    loop {
        tokio::time::sleep(WATCH_INTERVAL).await;
        // A parent of 1 may mean that the real parent had died before its ID was read.
        let orphaned = parent_id() != parent || parent == 1;
        if orphaned && refuses_connections(engine).await {
            return;
        }
    }
}

async fn refuses_connections(address: &str) -> bool {
    TcpStream::connect(address).await.is_err_and(|error| error.kind() == std::io::ErrorKind::ConnectionRefused)
}
