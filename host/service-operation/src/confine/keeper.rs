//! The keeper's own process.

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

use super::View;
use super::line::{CUT_OFF, Command, FAILED, Message, SUCCEEDED};

enum Happening {
    Heard(Message),
    LineClosed,
    /// Some child has ended, or may have.
    Child,
}

/// All of the keeper. It returns its exit code, once nothing that it started is alive.
pub fn keep() -> anyhow::Result<u8> {
    #[cfg(target_os = "linux")]
    {
        // Orphans then come to this process, which can find them.
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    }
    let mut kept = Kept::default();
    let code = kept.supervise(&listen());
    kept.kill_all();
    code
}

#[derive(Default)]
struct Kept {
    /// Only this thread waits for children, so an ID that it holds cannot have passed to another process.
    command: Option<Pid>,
    lock: Option<File>,
}

impl Kept {
    fn supervise(
        &mut self,
        (sender, happenings): &(mpsc::SyncSender<Happening>, mpsc::Receiver<Happening>),
    ) -> anyhow::Result<u8> {
        for happening in happenings {
            match happening {
                Happening::Heard(Message::Socket) => send_socket().context("cannot make a socket")?,
                Happening::Heard(Message::Run { command, view }) => {
                    let lock = File::open(&command.lock).and_then(|folder| folder.lock().map(|()| folder));
                    self.lock = Some(lock.context("cannot lock the workspace")?);
                    self.command = start(*command, view)?;
                    watch_children(sender.clone());
                }
                Happening::Heard(Message::Interrupt) => {
                    self.command.iter().for_each(|it| _ = kill_process(*it, Signal::INT))
                }
                Happening::LineClosed => break,
                Happening::Child => {
                    while let Ok(Some((child, status))) = rustix::process::wait(WaitOptions::NOHANG) {
                        if self.command.take_if(|command| *command == child).is_some() {
                            return Ok(status
                                .exit_status()
                                .map_or(CUT_OFF, |code| if code == 0 { SUCCEEDED } else { FAILED }));
                        }
                    }
                }
            }
        }
        Ok(CUT_OFF)
    }

    /// The engine dies first, so that it does not record its providers' deaths as failed steps. Each child that is killed
    /// leaves its own children to this process.
    fn kill_all(&mut self) {
        let mut doomed = Vec::from_iter(self.command.take());
        loop {
            doomed.iter().for_each(|child| _ = kill_process(*child, Signal::KILL));
            doomed.iter().for_each(|child| _ = waitpid(Some(*child), WaitOptions::empty()));
            doomed = children();
            if doomed.is_empty() {
                return;
            }
        }
    }
}

fn listen() -> (mpsc::SyncSender<Happening>, mpsc::Receiver<Happening>) {
    let (sender, happenings) = mpsc::sync_channel(0);
    let line = sender.clone();
    thread::spawn(move || {
        let messages = BufReader::new(io::stdin()).lines().map_while(|text| serde_json::from_str(&text.ok()?).ok());
        messages.map(Happening::Heard).chain([Happening::LineClosed]).try_for_each(|happening| line.send(happening))
    });
    (sender, happenings)
}

fn watch_children(sender: mpsc::SyncSender<Happening>) {
    use rustix::process::{WaitId, WaitIdOptions, waitid};
    let ended = || waitid(WaitId::All, WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
    thread::spawn(
        move || while ended().err() != Some(rustix::io::Errno::CHILD) && sender.send(Happening::Child).is_ok() {},
    );
}

/// Landlock confines a thread, so the command starts from one of its own and the keeper stays out of its reach.
fn start(command: Command, view: Option<Box<View>>) -> anyhow::Result<Option<Pid>> {
    let starter = thread::spawn(move || {
        if let Some(view) = view {
            #[cfg(target_os = "linux")]
            super::landlock::restrict_this_thread(&view)?;
            #[cfg(not(target_os = "linux"))]
            anyhow::bail!("only Linux has Landlock, to confine {view:?}");
        }
        let Command { program, arguments, environment, directory, .. } = command;
        let mut child = process::Command::new(&program);
        child.args(arguments).env_clear().envs(environment).current_dir(directory).stdin(Stdio::null());
        let child = child.spawn().with_context(|| format!("cannot start `{}`", program.display()))?;
        Ok(Pid::from_raw(child.id() as i32))
    });
    starter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn send_socket() -> io::Result<()> {
    let socket = net::socket(AddressFamily::INET, SocketType::STREAM, None)?;
    let (descriptors, mut space) = ([socket.as_fd()], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    net::sendmsg(io::stdin(), &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

/// The processes whose parent this one is.
fn children() -> Vec<Pid> {
    let own = process::id().to_string();
    let child = |entry: io::Result<std::fs::DirEntry>| {
        let entry = entry.ok()?;
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        // The name is in brackets, and may hold anything. The state and the parent follow it.
        let status = String::from_utf8_lossy(&std::fs::read(entry.path().join("stat")).ok()?).into_owned();
        (status.rsplit_once(')')?.1.split_whitespace().nth(1)? == own).then_some(id)
    };
    std::fs::read_dir("/proc").into_iter().flatten().filter_map(child).collect()
}
