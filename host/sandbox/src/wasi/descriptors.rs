//! The methods of `wasi:filesystem` that act on what is open already.

use std::sync::Arc;

use cap_std::fs::Metadata;
use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Advice, DescriptorFlags, DescriptorStat, DescriptorType, ErrorCode, NewTimestamp,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream};

use super::HostContext;
use super::file::{OpenFile, Reader, Writer};
use super::filesystem::{Descriptor, DescriptorMethods, Handle, Listing, MethodError, file_times};
use crate::files::{FileKind, GuestPath, NULL_DEVICE, Stat};
use crate::limits::MAX_FILE_CHUNK_BYTES;
use crate::state::HostState;
use crate::tape::{DescriptorCall, TapeCall};

const READ: DescriptorFlags = DescriptorFlags::READ;
const WRITE: DescriptorFlags = DescriptorFlags::WRITE;

pub(super) fn link(methods: &mut DescriptorMethods) -> Result<()> {
    methods.add("read-via-stream", |state, (handle, offset): (Handle, u64)| {
        let reader: DynInputStream = Box::new(Reader { file: file(state, &handle, READ)?, offset });
        Ok(state.table.push(reader)?)
    })?;
    methods.add("write-via-stream", |state, (handle, offset): (Handle, u64)| writer(state, &handle, Some(offset)))?;
    methods.add("append-via-stream", |state, (handle,): (Handle,)| writer(state, &handle, None))?;
    methods.add("read", |state, (handle, wanted, offset): (Handle, u64, u64)| {
        let bytes = file(state, &handle, READ)?.read(wanted, offset)??;
        let ended = bytes.is_empty() && wanted > 0;
        Ok((bytes, ended))
    })?;
    methods.add("write", |state, (handle, mut bytes, offset): (Handle, Vec<u8>, u64)| {
        bytes.truncate(MAX_FILE_CHUNK_BYTES);
        file(state, &handle, WRITE)?.write(&bytes, Some(offset))??;
        Ok(bytes.len() as u64)
    })?;
    methods.add("set-size", |state, (handle, size): (Handle, u64)| {
        Ok(file(state, &handle, WRITE)?.play_or_run(DescriptorCall::SetSize(size), |file| file.set_len(size))??)
    })?;
    methods.add("set-times", set_times)?;
    methods.add("sync", sync)?;
    methods.add("sync-data", sync)?;
    methods.add("advise", |_, _: (Handle, u64, u64, Advice)| Ok(()))?;
    methods.add("get-flags", |state, (handle,): (Handle,)| match state.table.get(&handle)? {
        Descriptor::Directory(_) => Ok(READ | DescriptorFlags::MUTATE_DIRECTORY),
        Descriptor::File(_, flags) => Ok(*flags),
    })?;
    methods.add("get-type", |state, (handle,): (Handle,)| match state.table.get(&handle)? {
        Descriptor::Directory(_) => Ok(DescriptorType::Directory),
        Descriptor::File(..) => Ok(DescriptorType::RegularFile),
    })?;
    methods.add("stat", |state, (handle,): (Handle,)| stat(state, &handle).map(DescriptorStat::from))?;
    methods.add("metadata-hash", |state, (handle,): (Handle,)| Ok(stat(state, &handle)?.hash()))?;
    methods.add("read-directory", list)?;
    methods.0.func_wrap("[method]descriptor.is-same-object", |store: HostContext, (one, other): (Handle, Handle)| {
        let identity = |handle| match stat(store.data(), handle) {
            Err(MethodError::Trap(error)) => Err(error),
            stat => Ok(stat.ok().map(|stat| stat.identity)),
        };
        let one = identity(&one)?;
        let other = identity(&other)?;
        Ok((one.is_some() && one == other,))
    })
}

fn file(state: &HostState, handle: &Handle, needed: DescriptorFlags) -> Result<Arc<OpenFile>, MethodError> {
    match state.table.get(handle)? {
        Descriptor::File(file, flags) if flags.contains(needed) => Ok(Arc::clone(file)),
        Descriptor::File(..) => Err(ErrorCode::BadDescriptor.into()),
        Descriptor::Directory(_) => Err(ErrorCode::IsDirectory.into()),
    }
}

fn writer(
    state: &mut HostState,
    handle: &Handle,
    offset: Option<u64>,
) -> Result<Resource<DynOutputStream>, MethodError> {
    let writer: DynOutputStream = Box::new(Writer { file: file(state, handle, WRITE)?, offset });
    Ok(state.table.push(writer)?)
}

fn stat(state: &HostState, handle: &Handle) -> Result<Stat, MethodError> {
    let stat = match state.table.get(handle)? {
        Descriptor::File(file, _) if file.path == NULL_DEVICE => Ok(Stat::null_device()),
        Descriptor::File(file, _) => {
            file.play_or_run(DescriptorCall::StatFile, |file| Metadata::from_file(file).map(Stat::from))?
        }
        Descriptor::Directory(path) => {
            let call = TapeCall::Descriptor(DescriptorCall::StatDirectory, path);
            state.tape.play_or_run(call, || state.disk.stat(GuestPath::absolute(path), true))?
        }
    };
    Ok(stat?)
}

fn sync(state: &mut HostState, (handle,): (Handle,)) -> Result<(), MethodError> {
    match state.table.get(&handle)? {
        Descriptor::File(file, flags) if flags.contains(WRITE) => {
            Ok(file.play_or_run(DescriptorCall::Sync, |file| file.sync_all())??)
        }
        _ => Ok(()),
    }
}

fn set_times(
    state: &mut HostState,
    (handle, accessed, modified): (Handle, NewTimestamp, NewTimestamp),
) -> Result<(), MethodError> {
    let times = file_times(accessed, modified)?;
    let path = match state.table.get(&handle)? {
        Descriptor::File(file, _) if file.path == NULL_DEVICE => return Err(ErrorCode::NotPermitted.into()),
        Descriptor::File(file, flags) if flags.contains(WRITE) => {
            return Ok(file.play_or_run(DescriptorCall::SetTimes, |file| file.set_times(times))??);
        }
        // These were not opened for writing, so their paths must be checked against the grants.
        Descriptor::File(file, _) => &file.path,
        Descriptor::Directory(path) => path,
    };
    let call = TapeCall::Descriptor(DescriptorCall::SetTimes, path);
    Ok(state.tape.play_or_run(call, || state.disk.set_times(GuestPath::absolute(path), true, times))??)
}

fn list(state: &mut HostState, (handle,): (Handle,)) -> Result<Resource<Listing>, MethodError> {
    let Descriptor::Directory(path) = state.table.get(&handle)? else { return Err(ErrorCode::NotDirectory.into()) };
    let call = TapeCall::Descriptor(DescriptorCall::List, path);
    let entries = state.tape.play_or_run(call, || state.disk.list(path))??;
    let bytes = entries.iter().map(|(name, _)| size_of::<(String, FileKind)>() + name.len()).sum();
    state.memory.take(bytes)?;
    Ok(state.table.push(Listing { entries: entries.into_iter(), bytes })?)
}
