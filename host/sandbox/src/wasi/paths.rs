//! The methods of `wasi:filesystem` that take a path.

use std::sync::Arc;

use wasmtime::Result;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    DescriptorFlags, DescriptorStat, ErrorCode, NewTimestamp, OpenFlags, PathFlags,
};

use super::file::OpenFile;
use super::filesystem::{Descriptor, DescriptorMethods, Handle, MethodError, file_times};
use crate::files::{Disk, FileError, GuestPath, OpenMode, Stat};
use crate::limits::MAX_PATH_BYTES;
use crate::state::HostState;
use crate::tape::{PathCall, TapeCall, TapeValue};

pub(super) fn link(methods: &mut DescriptorMethods) -> Result<()> {
    methods.add("open-at", open)?;
    methods.add("stat-at", |state, arguments| stat(state, arguments).map(DescriptorStat::from))?;
    methods.add("metadata-hash-at", |state, arguments| Ok(stat(state, arguments)?.hash()))?;
    methods.add("readlink-at", |state, arguments| call_at(state, PathCall::ReadLink, arguments, Disk::read_link))?;
    methods.add("create-directory-at", |state, arguments| {
        call_at(state, PathCall::CreateDirectory, arguments, Disk::create_directory)
    })?;
    methods.add("remove-directory-at", |state, arguments| {
        call_at(state, PathCall::RemoveDirectory, arguments, Disk::remove_directory)
    })?;
    let unlink = |state: &mut HostState, arguments| call_at(state, PathCall::RemoveFile, arguments, Disk::remove_file);
    methods.add("unlink-file-at", unlink)?;
    type Times = (Handle, PathFlags, String, NewTimestamp, NewTimestamp);
    methods.add("set-times-at", |state, (base, flags, path, accessed, modified): Times| {
        let times = file_times(accessed, modified)?;
        call_at(state, PathCall::SetTimes, (base, path), |disk, path| disk.set_times(path, follows(flags), times))
    })?;
    methods.add("rename-at", |state, (base, path, new_base, new_path): (Handle, String, Handle, String)| {
        let from = guest_path(state, &base, &path)?;
        call_at(state, PathCall::Rename { from }, (new_base, new_path), |disk, to| disk.rename(from, to))
    })?;
    type Link = (Handle, PathFlags, String, Handle, String);
    methods.add("link-at", |state, (base, _, path, new_base, new_path): Link| {
        let from = guest_path(state, &base, &path)?;
        call_at(state, PathCall::Link { from }, (new_base, new_path), |disk, to| disk.link(from, to))
    })?;
    methods.add("symlink-at", |_, _: (Handle, String, String)| Err::<(), _>(ErrorCode::NotPermitted.into()))
}

fn follows(flags: PathFlags) -> bool {
    flags.contains(PathFlags::SYMLINK_FOLLOW)
}

fn guest_path<'a>(state: &'a HostState, base: &Handle, path: &'a str) -> Result<GuestPath<'a>, MethodError> {
    match state.table.get(base)? {
        Descriptor::File(..) => Err(ErrorCode::NotDirectory.into()),
        Descriptor::Directory(_) if path.len() > MAX_PATH_BYTES => Err(ErrorCode::NameTooLong.into()),
        Descriptor::Directory(base) => Ok(GuestPath { base, path }),
    }
}

/// Makes a call on a path, through the tape.
fn call_at<T: TapeValue>(
    state: &HostState,
    call: PathCall,
    (base, path): (Handle, String),
    live: impl FnOnce(&Disk, GuestPath) -> Result<T, FileError>,
) -> Result<T, MethodError> {
    let path = guest_path(state, &base, &path)?;
    Ok(state.tape.play_or_run(TapeCall::Path(call, path), || live(&state.disk, path))??)
}

fn stat(state: &HostState, (base, flags, path): (Handle, PathFlags, String)) -> Result<Stat, MethodError> {
    let follow = follows(flags);
    call_at(state, PathCall::Stat { follow }, (base, path), |disk, path| disk.stat(path, follow))
}

fn open(
    state: &mut HostState,
    (base, path_flags, path, open_flags, flags): (Handle, PathFlags, String, OpenFlags, DescriptorFlags),
) -> Result<Handle, MethodError> {
    let mode = OpenMode {
        follow: follows(path_flags),
        read: flags.contains(DescriptorFlags::READ),
        write: flags.contains(DescriptorFlags::WRITE),
        create: open_flags.contains(OpenFlags::CREATE),
        exclusive: open_flags.contains(OpenFlags::EXCLUSIVE),
        truncate: open_flags.contains(OpenFlags::TRUNCATE),
        directory: open_flags.contains(OpenFlags::DIRECTORY),
    };
    let mut file = None;
    let absent_path = state.absent_path.clone();
    let (path, is_file) = call_at(state, PathCall::Open(mode), (base, path), |disk, path| {
        let shown = path.to_string();
        let (real, opened) = disk.open(path, mode).inspect_err(|error| {
            if error.code() == ErrorCode::NoEntry {
                absent_path.set(shown);
            }
        })?;
        file = opened;
        Ok((real, file.is_some()))
    })?;
    let descriptor = if is_file {
        let tape = state.tape.clone();
        let cpu = Arc::clone(&state.cpu);
        let file = OpenFile { path, file, tape, cpu, _counter: state.open_files.acquire()? };
        Descriptor::File(Arc::new(file), flags)
    } else {
        Descriptor::Directory(path)
    };
    Ok(state.table.push(descriptor)?)
}
