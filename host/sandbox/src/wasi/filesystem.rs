//! `wasi:filesystem`: its resources, and how its methods return errors and report denials.

use std::fs::FileTimes;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use wasmtime::component::{
    ComponentNamedList, Lift, Linker, LinkerInstance, Lower, Resource, ResourceTableError, ResourceType,
};
use wasmtime::{Error, Result};
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorFlags, DirectoryEntry, ErrorCode, NewTimestamp};

use super::file::{OpenFile, StreamErrorCode};
use super::{HostContext, deny, descriptors, interface, paths};
use crate::files::{FileError, FileKind};
use crate::state::HostState;

pub(super) enum Descriptor {
    /// Holds the directory's real path.
    Directory(String),
    File(Arc<OpenFile>, DescriptorFlags),
}

pub(super) type Handle = Resource<Descriptor>;

pub(super) struct Listing {
    pub entries: std::vec::IntoIter<(String, FileKind)>,
    /// How much the listing is charged to the guest's memory budget.
    pub bytes: usize,
}

/// How a descriptor's method can fail.
pub(super) enum MethodError {
    /// The guest gets an error.
    File(FileError),
    Trap(Error),
}

impl From<FileError> for MethodError {
    fn from(error: FileError) -> Self {
        Self::File(error)
    }
}

impl From<ErrorCode> for MethodError {
    fn from(code: ErrorCode) -> Self {
        Self::File(code.into())
    }
}

impl From<Error> for MethodError {
    fn from(error: Error) -> Self {
        Self::Trap(error)
    }
}

impl From<ResourceTableError> for MethodError {
    fn from(error: ResourceTableError) -> Self {
        Self::Trap(error.into())
    }
}

pub(super) struct DescriptorMethods<'a>(pub LinkerInstance<'a, HostState>);

impl DescriptorMethods<'_> {
    /// Defines a method of a descriptor. A denial goes to the run, and the guest gets an ordinary error.
    pub(super) fn add<P, R>(
        &mut self,
        name: &str,
        method: fn(&mut HostState, P) -> Result<R, MethodError>,
    ) -> Result<()>
    where
        P: ComponentNamedList + Lift + 'static,
        R: Lower + 'static,
    {
        self.0.func_wrap(&format!("[method]descriptor.{name}"), move |mut store: HostContext, arguments: P| {
            store.data().cpu.check()?;
            let result = match method(store.data_mut(), arguments) {
                Ok(value) => Ok(value),
                Err(error) => Err(error_code(&mut store, error)?),
            };
            Ok((result,))
        })
    }
}

/// The code that the guest gets for an error, or else the trap. A denial is also reported to the run.
fn error_code(store: &mut HostContext, error: MethodError) -> Result<ErrorCode> {
    let error = match error {
        MethodError::File(error) => error,
        MethodError::Trap(trap) => return Err(trap),
    };
    if let FileError::Denied(denied) = &error {
        deny(store, format!("{denied:?}"), denied.denial());
    }
    Ok(error.code())
}

pub(super) fn link(linker: &mut Linker<HostState>) -> Result<()> {
    let mut types = interface(linker, "filesystem/types")?;
    types.resource("descriptor", ResourceType::host::<Descriptor>(), drop_descriptor)?;
    types.resource("directory-entry-stream", ResourceType::host::<Listing>(), |mut store, listing| {
        let state = store.data_mut();
        let listing: Listing = state.table.delete(Resource::new_own(listing))?;
        state.memory.release(listing.bytes);
        Ok(())
    })?;
    let next = |mut store: HostContext, (listing,): (Resource<Listing>,)| {
        let entry = store.data_mut().table.get_mut(&listing)?.entries.next();
        let entry = entry.map(|(name, kind)| DirectoryEntry { type_: kind.into(), name });
        Ok((Ok::<_, ErrorCode>(entry),))
    };
    types.func_wrap("[method]directory-entry-stream.read-directory-entry", next)?;
    types.func_wrap("filesystem-error-code", |store: HostContext, (error,): (Resource<Error>,)| {
        Ok((store.data().table.get(&error)?.downcast_ref().map(|StreamErrorCode(code)| *code),))
    })?;
    let mut methods = DescriptorMethods(types);
    descriptors::link(&mut methods)?;
    paths::link(&mut methods)?;

    let mut preopens = interface(linker, "filesystem/preopens")?;
    preopens.resource("descriptor", ResourceType::host::<Descriptor>(), drop_descriptor)?;
    // The guest's libc answers by itself for a path below no preopen, and a denial would then go unseen.
    preopens.func_wrap("get-directories", |mut store: HostContext, (): ()| {
        let root = store.data_mut().table.push(Descriptor::Directory("/".to_owned()))?;
        Ok((vec![(root, "/")],))
    })
}

fn drop_descriptor(mut store: HostContext, descriptor: u32) -> Result<()> {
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
    let mut times = FileTimes::new();
    if let Some(accessed) = time(accessed)? {
        times = times.set_accessed(accessed);
    }
    if let Some(modified) = time(modified)? {
        times = times.set_modified(modified);
    }
    Ok(times)
}
