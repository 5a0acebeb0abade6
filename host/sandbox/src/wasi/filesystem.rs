//! `wasi:filesystem`: its resources, and the way in which each of its functions answers.

use std::fs::FileTimes;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use wasmtime::component::{
    ComponentNamedList, Lift, Linker, LinkerInstance, Lower, Resource, ResourceTableError, ResourceType,
};
use wasmtime::{Error, Result};
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorFlags, DirectoryEntry, ErrorCode, NewTimestamp};

use super::file::{OpenFile, StreamFault};
use super::{Context, deny, descriptors, interface, paths};
use crate::files::{Fault, Kind};
use crate::state::State;

pub(super) enum Descriptor {
    /// By its real path.
    Directory(String),
    File(Arc<OpenFile>, DescriptorFlags),
}

pub(super) type Handle = Resource<Descriptor>;

pub(super) struct Listing {
    pub entries: std::vec::IntoIter<(String, Kind)>,
    /// What it counts for in the guest's memory.
    pub bytes: usize,
}

/// How a function ends other than with its result.
pub(super) enum Stop {
    /// The guest gets an error.
    Fault(Fault),
    Trap(Error),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<ErrorCode> for Stop {
    fn from(code: ErrorCode) -> Self {
        Self::Fault(code.into())
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Trap(error)
    }
}

impl From<ResourceTableError> for Stop {
    fn from(error: ResourceTableError) -> Self {
        Self::Trap(error.into())
    }
}

pub(super) struct Methods<'a>(pub LinkerInstance<'a, State>);

impl Methods<'_> {
    /// Defines a method of a descriptor. A refusal goes to the run, and the guest gets an ordinary error.
    pub(super) fn add<P, R>(&mut self, name: &str, method: fn(&mut State, P) -> Result<R, Stop>) -> Result<()>
    where
        P: ComponentNamedList + Lift + 'static,
        R: Lower + 'static,
    {
        self.0.func_wrap(&format!("[method]descriptor.{name}"), move |mut store: Context, arguments: P| {
            store.data().cpu.check()?;
            Ok((match method(store.data_mut(), arguments) {
                Ok(result) => Ok(result),
                Err(stop) => Err(stopped(&mut store, stop)?),
            },))
        })
    }
}

fn stopped(store: &mut Context, stop: Stop) -> Result<ErrorCode> {
    let fault = match stop {
        Stop::Fault(fault) => fault,
        Stop::Trap(error) => return Err(error),
    };
    if let Fault::Refused(refusal) = &fault {
        deny(store, format!("{refusal:?}"), refusal.denial());
    }
    Ok(fault.code())
}

pub(super) fn link(linker: &mut Linker<State>) -> Result<()> {
    let mut types = interface(linker, "filesystem/types")?;
    types.resource("descriptor", ResourceType::host::<Descriptor>(), drop_descriptor)?;
    types.resource("directory-entry-stream", ResourceType::host::<Listing>(), |mut store, listing| {
        let state = store.data_mut();
        let listing: Listing = state.table.delete(Resource::new_own(listing))?;
        state.memory.release(listing.bytes);
        Ok(())
    })?;
    let next = |mut store: Context, (listing,): (Resource<Listing>,)| {
        let entry = store.data_mut().table.get_mut(&listing)?.entries.next();
        Ok((Ok::<_, ErrorCode>(entry.map(|(name, kind)| DirectoryEntry { type_: kind.into(), name })),))
    };
    types.func_wrap("[method]directory-entry-stream.read-directory-entry", next)?;
    types.func_wrap("filesystem-error-code", |store: Context, (error,): (Resource<Error>,)| {
        Ok((store.data().table.get(&error)?.downcast_ref().map(|StreamFault(code)| *code),))
    })?;
    let mut methods = Methods(types);
    descriptors::link(&mut methods)?;
    paths::link(&mut methods)?;

    let mut preopens = interface(linker, "filesystem/preopens")?;
    preopens.resource("descriptor", ResourceType::host::<Descriptor>(), drop_descriptor)?;
    // The guest's libc answers by itself for a path below no preopen, and a denial would then go unseen.
    preopens.func_wrap("get-directories", |mut store: Context, (): ()| {
        Ok((vec![(store.data_mut().table.push(Descriptor::Directory("/".to_owned()))?, "/")],))
    })
}

fn drop_descriptor(mut store: Context, descriptor: u32) -> Result<()> {
    store.data_mut().table.delete(Handle::new_own(descriptor))?;
    Ok(())
}

pub(super) fn file_times(accessed: NewTimestamp, modified: NewTimestamp) -> Result<FileTimes, ErrorCode> {
    let time = |time| match time {
        NewTimestamp::NoChange => Ok(None),
        NewTimestamp::Now => Ok(Some(SystemTime::now())),
        NewTimestamp::Timestamp(time) => {
            let since = Duration::from_secs(time.seconds).checked_add(Duration::from_nanos(time.nanoseconds.into()));
            since.and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since)).map(Some).ok_or(ErrorCode::Overflow)
        }
    };
    let times = time(accessed)?.into_iter().fold(FileTimes::new(), FileTimes::set_accessed);
    Ok(time(modified)?.into_iter().fold(times, FileTimes::set_modified))
}
