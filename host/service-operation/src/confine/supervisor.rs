//! The supervisor's own process.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::process::{self, Stdio};
use std::sync::mpsc;
use std::thread;

use anyhow::Context;
use rustix::net::{self, AddressFamily, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketType};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

use super::JailView;
use super::control::{ControlMessage, FAILED, JailCommand, KILLED, SUCCEEDED};

enum SupervisorEvent {
    Message(ControlMessage),
    SocketClosed,
    /// Some child has ended, or may have.
    Child,
}

/// The supervisor's main function. It returns the exit code once nothing that it started is alive.
pub fn supervise() -> anyhow::Result<u8> {
    // Orphans then come to this process, which can find them.
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    let mut supervisor = Supervisor::default();
    let (sender, events) = listen();
    let code = supervisor.run(&sender, &events);
    supervisor.kill_all();
    code
}

#[derive(Default)]
struct Supervisor {
    /// Only this thread waits for children, so an ID that it holds cannot have passed to another process.
    command: Option<Pid>,
    lock: Option<File>,
}

impl Supervisor {
    fn run(
        &mut self,
        sender: &mpsc::SyncSender<SupervisorEvent>,
        events: &mpsc::Receiver<SupervisorEvent>,
    ) -> anyhow::Result<u8> {
        for event in events {
            match event {
                SupervisorEvent::Message(ControlMessage::Socket) => send_socket().context("cannot make a socket")?,
                SupervisorEvent::Message(ControlMessage::Run { command, view }) => {
                    let lock = File::open(&command.lock).and_then(|folder| folder.lock().map(|()| folder));
                    self.lock = Some(lock.context("cannot lock the workspace")?);
                    self.command = start(*command, view)?;
                    watch_children(sender.clone());
                }
                SupervisorEvent::Message(ControlMessage::Interrupt) => {
                    if let Some(command) = self.command {
                        let _ = kill_process(command, Signal::INT);
                    }
                }
                SupervisorEvent::SocketClosed => break,
                SupervisorEvent::Child => {
                    while let Ok(Some((child, status))) = rustix::process::wait(WaitOptions::NOHANG) {
                        if self.command == Some(child) {
                            self.command = None;
                            return Ok(match status.exit_status() {
                                Some(0) => SUCCEEDED,
                                Some(_) => FAILED,
                                None => KILLED,
                            });
                        }
                    }
                }
            }
        }
        Ok(KILLED)
    }

    /// Kills the whole tree. The engine dies first, so that it does not record its providers' deaths as failed steps.
    /// Each child that is killed leaves its own children to this process.
    fn kill_all(&mut self) {
        let mut to_kill = Vec::from_iter(self.command.take());
        loop {
            for child in &to_kill {
                let _ = kill_process(*child, Signal::KILL);
            }
            for child in &to_kill {
                let _ = waitpid(Some(*child), WaitOptions::empty());
            }
            to_kill = children();
            if to_kill.is_empty() {
                return;
            }
        }
    }
}

fn listen() -> (mpsc::SyncSender<SupervisorEvent>, mpsc::Receiver<SupervisorEvent>) {
    let (sender, events) = mpsc::sync_channel(0);
    let from_socket = sender.clone();
    thread::spawn(move || {
        let messages = BufReader::new(io::stdin()).lines().map_while(|text| serde_json::from_str(&text.ok()?).ok());
        for message in messages {
            from_socket.send(SupervisorEvent::Message(message))?;
        }
        from_socket.send(SupervisorEvent::SocketClosed)
    });
    (sender, events)
}

fn watch_children(sender: mpsc::SyncSender<SupervisorEvent>) {
    use rustix::process::{WaitId, WaitIdOptions, waitid};
    let ended = || waitid(WaitId::All, WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
    thread::spawn(move || {
        while ended().err() != Some(rustix::io::Errno::CHILD) {
            if sender.send(SupervisorEvent::Child).is_err() {
                break;
            }
        }
    });
}

/// Landlock and seccomp confine a thread, so the command is started from a thread of its own, and the supervisor stays
/// unconfined and out of the command's reach.
fn start(command: JailCommand, view: Option<Box<JailView>>) -> anyhow::Result<Option<Pid>> {
    let starter = thread::spawn(move || {
        if let Some(view) = view {
            super::landlock::restrict_this_thread(&view)?;
        }
        super::sigterm::keep_ignored().context("cannot shield the engine from SIGTERM")?;
        let JailCommand { program, arguments, environment, directory, .. } = command;
        let mut child = process::Command::new(&program);
        child.args(arguments).env_clear().envs(environment).current_dir(directory).stdin(Stdio::null());
        let child = child.spawn().with_context(|| format!("cannot start `{}`", program.display()))?;
        Ok(Pid::from_raw(child.id() as i32))
    });
    starter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn send_socket() -> io::Result<()> {
    let socket = net::socket(AddressFamily::INET, SocketType::STREAM, None)?;
    let descriptors = [socket.as_fd()];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    net::sendmsg(io::stdin(), &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

/// This process's children.
fn children() -> Vec<Pid> {
    let own_id = process::id().to_string();
    let child = |entry: io::Result<std::fs::DirEntry>| {
        let entry = entry.ok()?;
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        // In `stat` the name is in parentheses, and may hold anything. The state and the parent's ID follow it.
        let status = String::from_utf8_lossy(&std::fs::read(entry.path().join("stat")).ok()?).into_owned();
        let parent = status.rsplit_once(')')?.1.split_whitespace().nth(1)?;
        if parent == own_id { Some(id) } else { None }
    };
    let Ok(processes) = std::fs::read_dir("/proc") else { return Vec::new() };
    processes.filter_map(child).collect()
}
