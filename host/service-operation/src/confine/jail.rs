//! A jail: the service's side of one confined process tree.

use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use futures::future::BoxFuture;
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};
use tokio::io::{AsyncWriteExt, Interest};
use tokio::net::{TcpSocket, UnixStream};
use tokio::process::{Child, ChildStderr, ChildStdout};
use tokio::sync::Mutex;
use wardian_engine_grpc::{Network, Sockets};

use super::control::{ControlMessage, JailCommand, KILLED};
use super::{Capped, Confinement, JailView, bubblewrap};

/// The hidden subcommand of `wardian` that runs a supervisor.
const SUBCOMMAND: &str = "keeper";

/// Starts jails.
#[derive(Debug, Clone)]
pub(crate) struct Jailer {
    pub confinement: Confinement,
    /// An executable whose subcommand `keeper` calls [`supervise`](super::supervise).
    pub supervisor: PathBuf,
}

/// One confined process tree. Dropping the jail kills the tree.
pub(crate) struct Jail {
    control_socket: Arc<ControlSocket>,
    /// A second handle of the control socket, which can shut it down while another task waits on the first.
    closer: std::os::unix::net::UnixStream,
    /// The view that the supervisor has to enforce itself, with Landlock.
    landlock: Option<Box<JailView>>,
}

/// The process at a jail's root: the supervisor, or bubblewrap around it.
pub(crate) struct RootProcess {
    child: Child,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Succeeded,
    Failed,
    Killed,
}

struct ControlSocket(Mutex<UnixStream>);

impl Jailer {
    /// Starts a supervisor, which has no command yet.
    pub fn open(&self, view: JailView, capped: &Capped) -> io::Result<(Jail, RootProcess)> {
        let mut command = capped.launcher();
        match self.confinement {
            Confinement::Bubblewrap => bubblewrap::add_arguments(&mut command, &view, &self.supervisor),
            Confinement::Landlock | Confinement::None => _ = command.arg(&self.supervisor),
        }
        command.arg(SUBCOMMAND);
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        let mut child = command.stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        ours.set_nonblocking(true)?;
        let closer = ours.try_clone()?;
        let control_socket = Arc::new(ControlSocket(Mutex::new(UnixStream::from_std(ours)?)));
        let landlock = if self.confinement == Confinement::Landlock { Some(Box::new(view)) } else { None };
        Ok((Jail { control_socket, closer, landlock }, RootProcess { child, stdout, stderr }))
    }

    /// The path by which a tree knows its folder for temporary files.
    pub fn temporary<'a>(&self, view: &'a JailView) -> &'a Path {
        if self.confinement == Confinement::Bubblewrap { Path::new(bubblewrap::TEMPORARY) } else { &view.temporary }
    }
}

impl Jail {
    pub fn network(&self) -> Network {
        Network::of(self.control_socket.clone())
    }

    pub async fn run(&self, command: JailCommand) -> io::Result<()> {
        let message = ControlMessage::Run { command: command.into(), view: self.landlock.clone() };
        send(&mut *self.control_socket.0.lock().await, &message).await
    }

    /// Sends the command SIGINT. If the supervisor cannot be told, it has ended already.
    pub async fn interrupt(&self) {
        let _ = send(&mut *self.control_socket.0.lock().await, &ControlMessage::Interrupt).await;
    }

    pub fn kill(&self) {
        let _ = self.closer.shutdown(Shutdown::Both);
    }
}

impl Drop for Jail {
    fn drop(&mut self) {
        self.kill();
    }
}

impl RootProcess {
    pub fn id(&self) -> u32 {
        self.child.id().unwrap_or_default()
    }

    /// Reads both streams with the given functions, and waits until the whole tree is gone.
    pub async fn finish<A: Future, B: Future>(
        self,
        out: impl FnOnce(ChildStdout) -> A,
        err: impl FnOnce(ChildStderr) -> B,
    ) -> (Exit, A::Output, B::Output) {
        let RootProcess { mut child, stdout, stderr } = self;
        let (status, out, err) = tokio::join!(child.wait(), out(stdout), err(stderr));
        let exit = match status.ok().and_then(|status| status.code()) {
            Some(0) => Exit::Succeeded,
            Some(code) if code != i32::from(KILLED) => Exit::Failed,
            _ => Exit::Killed,
        };
        (exit, out, err)
    }
}

impl Sockets for ControlSocket {
    /// Sockets are all alike, so it does no harm to get the answer to a request that was dropped.
    fn socket(&self) -> BoxFuture<'_, io::Result<TcpSocket>> {
        Box::pin(async {
            let mut control_socket = self.0.lock().await;
            send(&mut control_socket, &ControlMessage::Socket).await?;
            let descriptor = control_socket.async_io(Interest::READABLE, || receive(&control_socket)).await?;
            let socket = std::net::TcpStream::from(descriptor);
            socket.set_nonblocking(true)?;
            Ok(TcpSocket::from_std_stream(socket))
        })
    }
}

async fn send(control_socket: &mut UnixStream, message: &ControlMessage) -> io::Result<()> {
    control_socket.write_all((serde_json::to_string(message)? + "\n").as_bytes()).await
}

fn receive(control_socket: &UnixStream) -> io::Result<OwnedFd> {
    // Another engine that starts at this moment must not inherit the socket.
    let flags = RecvFlags::CMSG_CLOEXEC;
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    rustix::net::recvmsg(control_socket, &mut [IoSliceMut::new(&mut [0])], &mut ancillary, flags)?;
    let descriptor = ancillary.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    descriptor.ok_or_else(|| io::Error::other("the engine has ended"))
}
