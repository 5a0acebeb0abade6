//! The methods of `wasi:filesystem` that act on what is open already.

use std::sync::Arc;

use cap_std::fs::Metadata;
use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Advice, DescriptorFlags, DescriptorStat, DescriptorType, ErrorCode, NewTimestamp,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream};

use super::Context;
use super::file::{OpenFile, Reader, Writer};
use super::filesystem::{Descriptor, Handle, Listing, Methods, Stop, file_times};
use crate::files::{Kind, Named, Stat};
use crate::limits::MAX_FILE_CHUNK_BYTES;
use crate::state::State;
use crate::tape::{DescriptorCall, TapeCall};

const READ: DescriptorFlags = DescriptorFlags::READ;
const WRITE: DescriptorFlags = DescriptorFlags::WRITE;

pub(super) fn link(methods: &mut Methods) -> Result<()> {
    methods.add("read-via-stream", |state, (it, offset): (Handle, u64)| {
        let reader: DynInputStream = Box::new(Reader { file: file(state, &it, READ)?, offset });
        Ok(state.table.push(reader)?)
    })?;
    methods.add("write-via-stream", |state, (it, offset): (Handle, u64)| writer(state, &it, Some(offset)))?;
    methods.add("append-via-stream", |state, (it,): (Handle,)| writer(state, &it, None))?;
    methods.add("read", |state, (it, wanted, offset): (Handle, u64, u64)| {
        let bytes = file(state, &it, READ)?.read(wanted, offset)??;
        let ended = bytes.is_empty() && wanted > 0;
        Ok((bytes, ended))
    })?;
    methods.add("write", |state, (it, mut bytes, offset): (Handle, Vec<u8>, u64)| {
        bytes.truncate(MAX_FILE_CHUNK_BYTES);
        file(state, &it, WRITE)?.write(&bytes, Some(offset))??;
        Ok(bytes.len() as u64)
    })?;
    methods.add("set-size", |state, (it, size): (Handle, u64)| {
        Ok(file(state, &it, WRITE)?.ask(DescriptorCall::SetSize(size), |file| file.set_len(size))??)
    })?;
    methods.add("set-times", set_times)?;
    methods.add("sync", sync)?;
    methods.add("sync-data", sync)?;
    methods.add("advise", |_, _: (Handle, u64, u64, Advice)| Ok(()))?;
    methods.add("get-flags", |state, (it,): (Handle,)| match state.table.get(&it)? {
        Descriptor::Directory(_) => Ok(READ | DescriptorFlags::MUTATE_DIRECTORY),
        Descriptor::File(_, flags) => Ok(*flags),
    })?;
    methods.add("get-type", |state, (it,): (Handle,)| match state.table.get(&it)? {
        Descriptor::Directory(_) => Ok(DescriptorType::Directory),
        Descriptor::File(..) => Ok(DescriptorType::RegularFile),
    })?;
    methods.add("stat", |state, (it,): (Handle,)| stat(state, &it).map(DescriptorStat::from))?;
    methods.add("metadata-hash", |state, (it,): (Handle,)| Ok(stat(state, &it)?.hash()))?;
    methods.add("read-directory", list)?;
    methods.0.func_wrap("[method]descriptor.is-same-object", |store: Context, (one, other): (Handle, Handle)| {
        let identity = |it| match stat(store.data(), it) {
            Err(Stop::Trap(error)) => Err(error),
            stat => Ok(stat.ok().map(|stat| stat.identity)),
        };
        let (one, other) = (identity(&one)?, identity(&other)?);
        Ok((one.is_some() && one == other,))
    })
}

fn file(state: &State, it: &Handle, needed: DescriptorFlags) -> Result<Arc<OpenFile>, Stop> {
    match state.table.get(it)? {
        Descriptor::File(file, flags) if flags.contains(needed) => Ok(Arc::clone(file)),
        Descriptor::File(..) => Err(ErrorCode::BadDescriptor.into()),
        Descriptor::Directory(_) => Err(ErrorCode::IsDirectory.into()),
    }
}

fn writer(state: &mut State, it: &Handle, offset: Option<u64>) -> Result<Resource<DynOutputStream>, Stop> {
    let writer: DynOutputStream = Box::new(Writer { file: file(state, it, WRITE)?, offset });
    Ok(state.table.push(writer)?)
}

fn stat(state: &State, it: &Handle) -> Result<Stat, Stop> {
    Ok(match state.table.get(it)? {
        Descriptor::File(file, _) => {
            file.ask(DescriptorCall::StatFile, |file| Metadata::from_file(file).map(Stat::from))
        }
        Descriptor::Directory(path) => {
            state.deck.ask(TapeCall::Descriptor(DescriptorCall::StatDirectory, path), || {
                state.disk.stat(Named::absolute(path), true)
            })
        }
    }??)
}

fn sync(state: &mut State, (it,): (Handle,)) -> Result<(), Stop> {
    match state.table.get(&it)? {
        Descriptor::File(file, flags) if flags.contains(WRITE) => {
            Ok(file.ask(DescriptorCall::Sync, |file| file.sync_all())??)
        }
        _ => Ok(()),
    }
}

fn set_times(state: &mut State, (it, accessed, modified): (Handle, NewTimestamp, NewTimestamp)) -> Result<(), Stop> {
    let times = file_times(accessed, modified)?;
    let path = match state.table.get(&it)? {
        Descriptor::File(file, flags) if flags.contains(WRITE) => {
            return Ok(file.ask(DescriptorCall::SetTimes, |file| file.set_times(times))??);
        }
        // Being open does not show that these may be changed.
        Descriptor::File(file, _) => &file.path,
        Descriptor::Directory(path) => path,
    };
    Ok(state.deck.ask(TapeCall::Descriptor(DescriptorCall::SetTimes, path), || {
        state.disk.set_times(Named::absolute(path), true, times)
    })??)
}

fn list(state: &mut State, (it,): (Handle,)) -> Result<Resource<Listing>, Stop> {
    let Descriptor::Directory(path) = state.table.get(&it)? else { return Err(ErrorCode::NotDirectory.into()) };
    let entries = state.deck.ask(TapeCall::Descriptor(DescriptorCall::List, path), || state.disk.list(path))??;
    let bytes = entries.iter().map(|(name, _)| size_of::<(String, Kind)>() + name.len()).sum();
    state.memory.take(bytes)?;
    Ok(state.table.push(Listing { entries: entries.into_iter(), bytes })?)
}
