//! Files, through WASI. `layer/internal/fs/natives.ts` describes each native.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;

use rquickjs::convert::List;
use rquickjs::{Ctx, IntoJs, Object, Result, Value};
use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, Stat, Timespec, Timestamps, UTIME_OMIT};
use rustix::io::Errno;

use super::functions;
use crate::bindings::wardian::pulumi::interpreter;
use crate::convert::{Data, Target, Text};

/// The flags of `open` that WASI has, by their values on Linux.
const OPEN_FLAGS: [(u32, OFlags); 5] = [
    (0o100, OFlags::CREATE),
    (0o200, OFlags::EXCL),
    (0o1000, OFlags::TRUNC),
    (0o2000, OFlags::APPEND),
    (0o400000, OFlags::NOFOLLOW),
];

// The type bits of a file's mode, by their values on Linux.
const S_IFREG: u32 = 0o100000;
const S_IFDIR: u32 = 0o040000;
const S_IFLNK: u32 = 0o120000;
const S_IFCHR: u32 = 0o020000;

const ERROR_NAMES: [(Errno, &str); 20] = [
    (Errno::ACCESS, "EACCES"),
    (Errno::BADF, "EBADF"),
    (Errno::BUSY, "EBUSY"),
    (Errno::EXIST, "EEXIST"),
    (Errno::FBIG, "EFBIG"),
    (Errno::ILSEQ, "EILSEQ"),
    (Errno::INTR, "EINTR"),
    (Errno::INVAL, "EINVAL"),
    (Errno::ISDIR, "EISDIR"),
    (Errno::LOOP, "ELOOP"),
    (Errno::MLINK, "EMLINK"),
    (Errno::NAMETOOLONG, "ENAMETOOLONG"),
    (Errno::NOENT, "ENOENT"),
    (Errno::NOSPC, "ENOSPC"),
    (Errno::NOTDIR, "ENOTDIR"),
    (Errno::NOTEMPTY, "ENOTEMPTY"),
    (Errno::NOTSUP, "ENOTSUP"),
    (Errno::PERM, "EPERM"),
    (Errno::ROFS, "EROFS"),
    (Errno::XDEV, "EXDEV"),
];

thread_local! {
    static OPEN_FILES: RefCell<BTreeMap<i32, File>> = RefCell::default();
}

/// A result whose error is thrown as its name, such as `ENOENT`.
struct Outcome<T>(io::Result<T>);

impl<'js, T: IntoJs<'js>> IntoJs<'js> for Outcome<T> {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        match self.0 {
            Ok(value) => value.into_js(ctx),
            Err(error) => Err(ctx.throw(error_name(&error).into_js(ctx)?)),
        }
    }
}

fn error_name(error: &io::Error) -> &'static str {
    let errno = Errno::from_io_error(error);
    ERROR_NAMES.iter().find(|(known, _)| Some(*known) == errno).map_or("EIO", |(_, name)| name)
}

pub fn group<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    functions!(ctx, {
        "open" => |Text(path), flags| Outcome(open(&path, flags)),
        "close" => |descriptor: i32| OPEN_FILES.with_borrow_mut(|files| drop(files.remove(&descriptor))),
        "read" => read,
        "readText" => |descriptor| with_file(descriptor, read_text),
        "write" => write,
        "truncate" => |descriptor, size: u64| with_file(descriptor, |file| file.set_len(size)),
        "sync" => |descriptor| with_file(descriptor, |file| file.sync_all()),
        "statOpen" => |descriptor| with_file(descriptor, |file| Ok(numbers(&rustix::fs::fstat(file)?))),
        "setTimesOpen" => set_times_open,
        "stat" => |Text(path), follow| Outcome(stat(&path, follow)),
        "ownership" => |Text(path), follow| ownership(&path, follow),
        "setPermissions" => |Text(path), permissions| Outcome(set_permissions(&path, permissions)),
        "setTimes" => set_times,
        "list" => |Text(path)| Outcome(list(&path)),
        "readLink" => |Text(path)| Outcome(fs::read_link(path).map(|target| target.display().to_string())),
        "makeDirectory" => |Text(path)| Outcome(fs::create_dir(path)),
        "removeDirectory" => |Text(path)| Outcome(fs::remove_dir(path)),
        "removeFile" => |Text(path)| Outcome(fs::remove_file(path)),
        "rename" => |Text(from), Text(to)| Outcome(fs::rename(from, to)),
        "link" => |Text(from), Text(to)| Outcome(fs::hard_link(from, to)),
    })
}

fn open(path: &str, linux_flags: u32) -> io::Result<i32> {
    let mut flags = match linux_flags & 3 {
        0 => OFlags::RDONLY,
        1 => OFlags::WRONLY,
        _ => OFlags::RDWR,
    };
    for (bit, flag) in OPEN_FLAGS {
        if linux_flags & bit != 0 {
            flags |= flag;
        }
    }
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    let descriptor = file.as_raw_fd();
    OPEN_FILES.with_borrow_mut(|files| files.insert(descriptor, file));
    Ok(descriptor)
}

fn with_file<T>(descriptor: i32, action: impl FnOnce(&mut File) -> io::Result<T>) -> Outcome<T> {
    Outcome(OPEN_FILES.with_borrow_mut(|files| action(files.get_mut(&descriptor).ok_or(Errno::BADF)?)))
}

/// Reads until the target is full or the file ends, as Linux does for a regular file.
fn read(descriptor: i32, target: Target<'_>, position: Option<u64>) -> Outcome<usize> {
    with_file(descriptor, |file| {
        target.with(|bytes| {
            let mut filled = 0;
            while filled < bytes.len() {
                let count = match position {
                    Some(position) => rustix::io::pread(&*file, &mut bytes[filled..], position + filled as u64)?,
                    None => file.read(&mut bytes[filled..])?,
                };
                if count == 0 {
                    break;
                }
                filled += count;
            }
            Ok(filled)
        })
    })
}

fn read_text(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

fn write(descriptor: i32, data: Data<'_>, position: Option<u64>) -> Outcome<usize> {
    with_file(descriptor, |file| {
        data.with(|bytes| {
            let mut written = 0;
            while written < bytes.len() {
                written += match position {
                    Some(position) => rustix::io::pwrite(&*file, &bytes[written..], position + written as u64)?,
                    None => file.write(&bytes[written..])?,
                };
            }
            Ok(written)
        })
    })
}

fn at_flags(follow: bool) -> AtFlags {
    if follow { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW }
}

fn stat(path: &str, follow: bool) -> io::Result<Vec<f64>> {
    let mut stat = rustix::fs::lstat(path)?;
    if follow && FileType::from_raw_mode(stat.st_mode) == FileType::Symlink {
        stat = rustix::fs::stat(path)?;
        // WASI's libc gives the symlink's own identity, even when it follows the symlink.
        stat.st_ino = rustix::fs::lstat(fs::canonicalize(path)?)?.st_ino;
    }
    Ok(numbers(&stat))
}

fn numbers(stat: &Stat) -> Vec<f64> {
    let kind = match FileType::from_raw_mode(stat.st_mode) {
        FileType::RegularFile => S_IFREG,
        FileType::Directory => S_IFDIR,
        FileType::Symlink => S_IFLNK,
        _ => S_IFCHR,
    };
    // The host's identity of a file is a hash, of which a JavaScript number holds 53 bits.
    let mut numbers = vec![kind.into(), stat.st_nlink as f64, (stat.st_ino >> 11) as f64, stat.st_size as f64];
    for time in [stat.st_atim, stat.st_mtim, stat.st_ctim] {
        numbers.extend([time.tv_sec as f64, time.tv_nsec as f64]);
    }
    numbers
}

/// The IDs are `f64`, since rquickjs makes a negative number of a large `u32`.
fn ownership(path: &str, follow: bool) -> Option<List<(u32, f64, f64)>> {
    let (permissions, user, group) = interpreter::ownership(path, follow)?;
    Some(List((permissions, user.into(), group.into())))
}

fn set_permissions(path: &str, permissions: u32) -> io::Result<()> {
    if interpreter::set_permissions(path, permissions) {
        return Ok(());
    }
    // If the path is missing or not granted, this write, which changes nothing, gives that error or the denial.
    let unchanged = Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT };
    let times = Timestamps { last_access: unchanged, last_modification: unchanged };
    rustix::fs::utimensat(CWD, path, &times, AtFlags::empty())?;
    Err(Errno::PERM.into())
}

fn timestamps(accessed: f64, modified: f64) -> Timestamps {
    // Node.js keeps whole microseconds.
    let time = |seconds: f64| Timespec { tv_sec: seconds as _, tv_nsec: ((seconds.fract() * 1e6) as i32 * 1000) as _ };
    Timestamps { last_access: time(accessed), last_modification: time(modified) }
}

fn set_times(Text(path): Text, follow: bool, accessed: f64, modified: f64) -> Outcome<()> {
    let times = timestamps(accessed, modified);
    Outcome(rustix::fs::utimensat(CWD, path, &times, at_flags(follow)).map_err(io::Error::from))
}

fn set_times_open(descriptor: i32, accessed: f64, modified: f64) -> Outcome<()> {
    with_file(descriptor, |file| Ok(rustix::fs::futimens(file, &timestamps(accessed, modified))?))
}

fn list(path: &str) -> io::Result<Vec<List<(String, u32)>>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let kind = match entry.file_type()? {
            kind if kind.is_file() => S_IFREG,
            kind if kind.is_dir() => S_IFDIR,
            kind if kind.is_symlink() => S_IFLNK,
            _ => S_IFCHR,
        };
        entries.push(List((entry.file_name().display().to_string(), kind)));
    }
    Ok(entries)
}
