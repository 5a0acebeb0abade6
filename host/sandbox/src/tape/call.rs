//! The calls that a tape records.
//!
//! A call's text is the tape's format: a replay finds a result by comparing texts. So a change to any text here needs
//! a new [`TAPE_VERSION`](super::TAPE_VERSION), and the old text must stay for the recordings that have it.

use std::fmt::{self, Display, Formatter};

use crate::files::{GuestPath, OpenMode};

#[derive(Clone, Copy)]
pub(crate) enum TapeCall<'a> {
    WallClock,
    MonotonicClock,
    /// A blocking wait on `count` pollables, among which the shortest clock is set for `nanoseconds`.
    Poll {
        count: usize,
        nanoseconds: u64,
    },
    /// Whether a clock's pollable is ready.
    Ready,
    Random {
        bytes: u64,
    },
    /// A call on a path that the guest names.
    Path(PathCall<'a>, GuestPath<'a>),
    /// A call on a file or a directory that is open, with its real path.
    Descriptor(DescriptorCall<'a>, &'a str),
    /// An interpreter looks for code at this path in its scratch folder.
    FindCode(&'a str),
    ReadCode(&'a str),
}

#[derive(Clone, Copy)]
pub(crate) enum PathCall<'a> {
    Open(OpenMode),
    Stat { follow: bool },
    ReadLink,
    CreateDirectory,
    RemoveDirectory,
    RemoveFile,
    SetTimes,
    Rename { from: GuestPath<'a> },
    Link { from: GuestPath<'a> },
    Ownership { follow: bool },
    SetPermissions(u32),
}

#[derive(Clone, Copy)]
pub(crate) enum DescriptorCall<'a> {
    Read {
        bytes: usize,
        offset: u64,
    },
    /// Without an offset, it appends.
    Write {
        bytes: &'a [u8],
        offset: Option<u64>,
    },
    SetSize(u64),
    SetTimes,
    Sync,
    StatFile,
    StatDirectory,
    List,
}

impl Display for TapeCall<'_> {
    fn fmt(&self, text: &mut Formatter) -> fmt::Result {
        match self {
            Self::WallClock => write!(text, "read the wall clock"),
            Self::MonotonicClock => write!(text, "read the monotonic clock"),
            Self::Poll { count, nanoseconds } => {
                write!(text, "wait for one of {count} things, at most {nanoseconds} ns")
            }
            Self::Ready => write!(text, "ask whether a wait is over"),
            Self::Random { bytes } => write!(text, "draw {bytes} random bytes"),
            Self::Path(call, path) => write!(text, "{call} {path}"),
            Self::Descriptor(call, path) => write!(text, "{call} `{path}`"),
            Self::FindCode(path) => write!(text, "look for code at `{path}`"),
            Self::ReadCode(path) => write!(text, "read the code at `{path}`"),
        }
    }
}

impl Display for PathCall<'_> {
    fn fmt(&self, text: &mut Formatter) -> fmt::Result {
        match self {
            Self::Open(mode) => write!(text, "open ({})", flag_names(mode).join(", ")),
            Self::Stat { follow: true } => write!(text, "describe"),
            Self::Stat { follow: false } => write!(text, "describe the name"),
            Self::ReadLink => write!(text, "read the link"),
            Self::CreateDirectory => write!(text, "make"),
            Self::RemoveDirectory => write!(text, "remove the directory"),
            Self::RemoveFile => write!(text, "remove"),
            Self::SetTimes => write!(text, "set the times of"),
            Self::Rename { from } => write!(text, "rename {from} to"),
            Self::Link { from } => write!(text, "link {from} as"),
            Self::Ownership { follow: true } => write!(text, "read the ownership of"),
            Self::Ownership { follow: false } => write!(text, "read the ownership of the name"),
            Self::SetPermissions(permissions) => write!(text, "set to {permissions:o} the permissions of"),
        }
    }
}

impl Display for DescriptorCall<'_> {
    fn fmt(&self, text: &mut Formatter) -> fmt::Result {
        match self {
            Self::Read { bytes, offset } => write!(text, "read {bytes} bytes at {offset} of"),
            Self::Write { bytes, offset } => {
                write!(text, "write {} bytes with the digest {:.16} at ", bytes.len(), blake3::hash(bytes).to_hex())?;
                match offset {
                    Some(offset) => write!(text, "{offset} of"),
                    None => write!(text, "the end of"),
                }
            }
            Self::SetSize(size) => write!(text, "set to {size} the size of"),
            Self::SetTimes => write!(text, "set the times of"),
            Self::Sync => write!(text, "flush"),
            Self::StatFile => write!(text, "describe the open file"),
            Self::StatDirectory => write!(text, "describe the open directory"),
            Self::List => write!(text, "list"),
        }
    }
}

fn flag_names(mode: &OpenMode) -> Vec<&'static str> {
    let flags = [
        (mode.read, "read"),
        (mode.write, "write"),
        (mode.create, "create"),
        (mode.exclusive, "exclusive"),
        (mode.truncate, "truncate"),
        (mode.directory, "directory"),
        (!mode.follow, "no symlink"),
    ];
    flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_call_has_the_text_that_released_recordings_hold() {
        let from = GuestPath { base: "/app", path: "a" };
        let at_path = |call| TapeCall::Path(call, GuestPath { base: "/app", path: "b" });
        let on_open = |call| TapeCall::Descriptor(call, "/app/b");
        let every_flag = OpenMode {
            follow: false,
            read: true,
            write: true,
            create: true,
            exclusive: true,
            truncate: true,
            directory: true,
        };
        let calls = [
            (TapeCall::WallClock, "read the wall clock"),
            (TapeCall::MonotonicClock, "read the monotonic clock"),
            (TapeCall::Poll { count: 2, nanoseconds: 5 }, "wait for one of 2 things, at most 5 ns"),
            (TapeCall::Ready, "ask whether a wait is over"),
            (TapeCall::Random { bytes: 8 }, "draw 8 random bytes"),
            (
                at_path(PathCall::Open(every_flag)),
                "open (read, write, create, exclusive, truncate, directory, no symlink) `/app/b`",
            ),
            (at_path(PathCall::Stat { follow: true }), "describe `/app/b`"),
            (at_path(PathCall::Stat { follow: false }), "describe the name `/app/b`"),
            (at_path(PathCall::ReadLink), "read the link `/app/b`"),
            (at_path(PathCall::CreateDirectory), "make `/app/b`"),
            (at_path(PathCall::RemoveDirectory), "remove the directory `/app/b`"),
            (at_path(PathCall::RemoveFile), "remove `/app/b`"),
            (at_path(PathCall::SetTimes), "set the times of `/app/b`"),
            (at_path(PathCall::Rename { from }), "rename `/app/a` to `/app/b`"),
            (at_path(PathCall::Link { from }), "link `/app/a` as `/app/b`"),
            (at_path(PathCall::Ownership { follow: true }), "read the ownership of `/app/b`"),
            (at_path(PathCall::Ownership { follow: false }), "read the ownership of the name `/app/b`"),
            (at_path(PathCall::SetPermissions(0o755)), "set to 755 the permissions of `/app/b`"),
            (on_open(DescriptorCall::Read { bytes: 4, offset: 2 }), "read 4 bytes at 2 of `/app/b`"),
            (
                on_open(DescriptorCall::Write { bytes: b"", offset: Some(2) }),
                "write 0 bytes with the digest af1349b9f5f9a1a6 at 2 of `/app/b`",
            ),
            (
                on_open(DescriptorCall::Write { bytes: b"", offset: None }),
                "write 0 bytes with the digest af1349b9f5f9a1a6 at the end of `/app/b`",
            ),
            (on_open(DescriptorCall::SetSize(3)), "set to 3 the size of `/app/b`"),
            (on_open(DescriptorCall::SetTimes), "set the times of `/app/b`"),
            (on_open(DescriptorCall::Sync), "flush `/app/b`"),
            (on_open(DescriptorCall::StatFile), "describe the open file `/app/b`"),
            (on_open(DescriptorCall::StatDirectory), "describe the open directory `/app/b`"),
            (on_open(DescriptorCall::List), "list `/app/b`"),
            (TapeCall::FindCode("/tmp/a"), "look for code at `/tmp/a`"),
            (TapeCall::ReadCode("/tmp/a"), "read the code at `/tmp/a`"),
        ];
        for (call, text) in calls {
            assert_eq!(call.to_string(), text);
        }
    }
}
