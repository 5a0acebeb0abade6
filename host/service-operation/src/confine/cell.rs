//! The service's side of a keeper.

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

use super::line::{CUT_OFF, Command, Message};
use super::{Confinement, View, bubblewrap};

/// Starts cells.
#[derive(Debug, Clone)]
pub(crate) struct Jailer {
    pub confinement: Confinement,
    /// An executable whose subcommand `keeper` calls [`keep`](super::keep).
    pub keeper: PathBuf,
}

/// One confined tree. Dropping it kills the tree.
pub(crate) struct Cell {
    line: Arc<Line>,
    /// The same socket again, which can be shut while another task waits on the first.
    closer: std::os::unix::net::UnixStream,
    /// What the keeper has to enforce itself.
    landlock: Option<Box<View>>,
}

/// The process at a cell's root.
pub(crate) struct Root {
    child: Child,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Succeeded,
    Failed,
    CutOff,
}

struct Line(Mutex<UnixStream>);

impl Jailer {
    /// Starts a keeper, which has no command yet.
    pub fn open(&self, view: View) -> io::Result<(Cell, Root)> {
        let mut command = match self.confinement {
            Confinement::Bubblewrap => bubblewrap::command(&view, &self.keeper),
            Confinement::Landlock | Confinement::None => tokio::process::Command::new(&self.keeper),
        };
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        // In a group of its own, it does not get the terminal's Ctrl-C.
        command.arg("keeper").env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).process_group(0);
        let mut child = command.stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        ours.set_nonblocking(true)?;
        let (closer, line) = (ours.try_clone()?, Arc::new(Line(Mutex::new(UnixStream::from_std(ours)?))));
        let landlock = (self.confinement == Confinement::Landlock).then(|| view.into());
        Ok((Cell { line, closer, landlock }, Root { child, stdout, stderr }))
    }

    /// The path by which a tree knows its folder for temporary files.
    pub fn temporary<'a>(&self, view: &'a View) -> &'a Path {
        if self.confinement == Confinement::Bubblewrap { Path::new(bubblewrap::TEMPORARY) } else { &view.temporary }
    }
}

impl Cell {
    pub fn network(&self) -> Network {
        Network::of(self.line.clone())
    }

    pub async fn run(&self, command: Command) -> io::Result<()> {
        send(&mut *self.line.0.lock().await, &Message::Run { command: command.into(), view: self.landlock.clone() })
            .await
    }

    /// Does what Ctrl-C would. A keeper that cannot be told has ended already.
    pub async fn interrupt(&self) {
        let _ = send(&mut *self.line.0.lock().await, &Message::Interrupt).await;
    }

    pub fn kill(&self) {
        let _ = self.closer.shutdown(Shutdown::Both);
    }
}

impl Drop for Cell {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Root {
    /// Reads both streams with the given functions, and waits until the whole tree is gone.
    pub async fn finish<A: Future, B: Future>(
        self,
        out: impl FnOnce(ChildStdout) -> A,
        err: impl FnOnce(ChildStderr) -> B,
    ) -> (Exit, A::Output, B::Output) {
        let Root { mut child, stdout, stderr } = self;
        let (status, out, err) = tokio::join!(child.wait(), out(stdout), err(stderr));
        let exit = match status.ok().and_then(|status| status.code()) {
            Some(0) => Exit::Succeeded,
            Some(code) if code != i32::from(CUT_OFF) => Exit::Failed,
            _ => Exit::CutOff,
        };
        (exit, out, err)
    }
}

impl Sockets for Line {
    /// Sockets are all alike, so it does no harm to get the answer to a request that was dropped.
    fn socket(&self) -> BoxFuture<'_, io::Result<TcpSocket>> {
        Box::pin(async {
            let mut line = self.0.lock().await;
            send(&mut line, &Message::Socket).await?;
            let socket = std::net::TcpStream::from(line.async_io(Interest::READABLE, || receive(&line)).await?);
            socket.set_nonblocking(true)?;
            Ok(TcpSocket::from_std_stream(socket))
        })
    }
}

async fn send(line: &mut UnixStream, message: &Message) -> io::Result<()> {
    line.write_all((serde_json::to_string(message)? + "\n").as_bytes()).await
}

fn receive(line: &UnixStream) -> io::Result<OwnedFd> {
    // Another engine that starts at this moment must not inherit the socket.
    #[cfg(target_os = "linux")]
    let flags = RecvFlags::CMSG_CLOEXEC;
    #[cfg(not(target_os = "linux"))]
    let flags = RecvFlags::empty();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    rustix::net::recvmsg(line, &mut [IoSliceMut::new(&mut [0])], &mut control, flags)?;
    let descriptor = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    descriptor.ok_or_else(|| io::Error::other("the engine has ended"))
}
