//! The methods of `wasi:filesystem` that take a path.

use std::sync::Arc;

use wasmtime::Result;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    DescriptorFlags, DescriptorStat, ErrorCode, NewTimestamp, OpenFlags, PathFlags,
};

use super::file::OpenFile;
use super::filesystem::{Descriptor, Handle, Methods, Stop, file_times};
use crate::files::{Disk, Fault, Named, Opening, Stat};
use crate::limits::MAX_PATH_BYTES;
use crate::state::State;
use crate::tape::{Answer, PathCall, TapeCall};

pub(super) fn link(methods: &mut Methods) -> Result<()> {
    methods.add("open-at", open)?;
    methods.add("stat-at", |state, arguments| stat(state, arguments).map(DescriptorStat::from))?;
    methods.add("metadata-hash-at", |state, arguments| Ok(stat(state, arguments)?.hash()))?;
    methods.add("readlink-at", |state, arguments| at(state, PathCall::ReadLink, arguments, Disk::read_link))?;
    methods.add("create-directory-at", |state, arguments| {
        at(state, PathCall::CreateDirectory, arguments, Disk::create_directory)
    })?;
    methods.add("remove-directory-at", |state, arguments| {
        at(state, PathCall::RemoveDirectory, arguments, Disk::remove_directory)
    })?;
    methods.add("unlink-file-at", |state, arguments| at(state, PathCall::RemoveFile, arguments, Disk::remove_file))?;
    type Times = (Handle, PathFlags, String, NewTimestamp, NewTimestamp);
    methods.add("set-times-at", |state, (base, flags, path, accessed, modified): Times| {
        let times = file_times(accessed, modified)?;
        at(state, PathCall::SetTimes, (base, path), |disk, path| disk.set_times(path, follows(flags), times))
    })?;
    methods.add("rename-at", |state, (base, path, new_base, new_path): (Handle, String, Handle, String)| {
        let from = named(state, &base, &path)?;
        at(state, PathCall::Rename { from }, (new_base, new_path), |disk, to| disk.rename(from, to))
    })?;
    type Link = (Handle, PathFlags, String, Handle, String);
    methods.add("link-at", |state, (base, _, path, new_base, new_path): Link| {
        let from = named(state, &base, &path)?;
        at(state, PathCall::Link { from }, (new_base, new_path), |disk, to| disk.link(from, to))
    })?;
    methods.add("symlink-at", |_, _: (Handle, String, String)| Err::<(), _>(ErrorCode::NotPermitted.into()))
}

fn follows(flags: PathFlags) -> bool {
    flags.contains(PathFlags::SYMLINK_FOLLOW)
}

fn named<'a>(state: &'a State, base: &Handle, path: &'a str) -> Result<Named<'a>, Stop> {
    match state.table.get(base)? {
        Descriptor::File(..) => Err(ErrorCode::NotDirectory.into()),
        Descriptor::Directory(_) if path.len() > MAX_PATH_BYTES => Err(ErrorCode::NameTooLong.into()),
        Descriptor::Directory(base) => Ok(Named { base, path }),
    }
}

/// Makes a call on a path, through the tape.
fn at<A: Answer>(
    state: &State,
    call: PathCall,
    (base, path): (Handle, String),
    live: impl FnOnce(&Disk, Named) -> Result<A, Fault>,
) -> Result<A, Stop> {
    let path = named(state, &base, &path)?;
    Ok(state.deck.ask(TapeCall::Path(call, path), || live(&state.disk, path))??)
}

fn stat(state: &State, (base, flags, path): (Handle, PathFlags, String)) -> Result<Stat, Stop> {
    let follow = follows(flags);
    at(state, PathCall::Stat { follow }, (base, path), |disk, path| disk.stat(path, follow))
}

fn open(
    state: &mut State,
    (base, path_flags, path, open_flags, flags): (Handle, PathFlags, String, OpenFlags, DescriptorFlags),
) -> Result<Handle, Stop> {
    let how = Opening {
        follow: follows(path_flags),
        read: flags.contains(DescriptorFlags::READ),
        write: flags.contains(DescriptorFlags::WRITE),
        create: open_flags.contains(OpenFlags::CREATE),
        exclusive: open_flags.contains(OpenFlags::EXCLUSIVE),
        truncate: open_flags.contains(OpenFlags::TRUNCATE),
        directory: open_flags.contains(OpenFlags::DIRECTORY),
    };
    let mut file = None;
    let (path, is_file) = at(state, PathCall::Open(how), (base, path), |disk, path| {
        let real;
        (real, file) = disk.open(path, how)?;
        Ok((real, file.is_some()))
    })?;
    let descriptor = if is_file {
        let (deck, cpu) = (state.deck.clone(), Arc::clone(&state.cpu));
        let file = OpenFile { path, file, deck, cpu, _slot: state.open_files.take()? };
        Descriptor::File(Arc::new(file), flags)
    } else {
        Descriptor::Directory(path)
    };
    Ok(state.table.push(descriptor)?)
}
