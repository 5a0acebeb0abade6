//! An open file, and the streams that read and write it. Each call is carried out at once, so they are always ready.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytes::Bytes;
use wasmtime::Result;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

use crate::cpu::CpuBudget;
use crate::files::Fault;
use crate::limits::{MAX_FILE_CHUNK_BYTES, Slot};
use crate::tape::{Answer, Deck, DescriptorCall, TapeCall};

pub(super) struct OpenFile {
    pub path: String,
    /// None if a tape answered the call that opened it.
    pub file: Option<File>,
    pub deck: Deck,
    pub cpu: Arc<CpuBudget>,
    pub _slot: Slot,
}

impl OpenFile {
    pub(super) fn ask<A: Answer>(
        &self,
        call: DescriptorCall,
        live: impl FnOnce(&File) -> io::Result<A>,
    ) -> Result<Result<A, Fault>> {
        self.cpu.check()?;
        let live = || Ok(live(self.file.as_ref().ok_or(ErrorCode::BadDescriptor)?)?);
        self.deck.ask(TapeCall::Descriptor(call, &self.path), live)
    }

    /// Gives no bytes only at the end of the file, or if none were wanted.
    pub(super) fn read(&self, wanted: u64, offset: u64) -> Result<Result<Vec<u8>, Fault>> {
        let wanted = wanted.min(MAX_FILE_CHUNK_BYTES as u64) as usize;
        let read = self.ask(DescriptorCall::Read { bytes: wanted, offset }, |file| {
            let mut bytes = vec![0; wanted];
            let count = file.read_at(&mut bytes, offset)?;
            bytes.truncate(count);
            Ok(bytes)
        })?;
        // A tape is not trusted to keep to the size.
        Ok(read.map(|mut bytes| {
            bytes.truncate(wanted);
            bytes
        }))
    }

    /// Without an offset, it appends.
    pub(super) fn write(&self, bytes: &[u8], offset: Option<u64>) -> Result<Result<(), Fault>> {
        self.ask(DescriptorCall::Write { bytes, offset }, |file| {
            file.write_all_at(bytes, offset.map_or_else(|| file.metadata().map(|it| it.len()), Ok)?)
        })
    }
}

/// What a stream's error holds, for `filesystem-error-code` to find.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct StreamFault(pub ErrorCode);

fn streamed<T>(answer: Result<Result<T, Fault>>) -> StreamResult<T> {
    answer
        .map_err(StreamError::Trap)?
        .map_err(|fault| StreamError::LastOperationFailed(StreamFault(fault.code()).into()))
}

pub(super) struct Reader {
    pub file: Arc<OpenFile>,
    pub offset: u64,
}

impl InputStream for Reader {
    fn read(&mut self, wanted: usize) -> StreamResult<Bytes> {
        let bytes = streamed(self.file.read(wanted as u64, self.offset))?;
        if bytes.is_empty() && wanted > 0 {
            return Err(StreamError::Closed);
        }
        self.offset = self.offset.saturating_add(bytes.len() as u64);
        Ok(bytes.into())
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Reader {
    async fn ready(&mut self) {}
}

pub(super) struct Writer {
    pub file: Arc<OpenFile>,
    /// None for a stream that appends.
    pub offset: Option<u64>,
}

impl OutputStream for Writer {
    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_FILE_CHUNK_BYTES)
    }

    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        if bytes.len() > MAX_FILE_CHUNK_BYTES {
            return Err(StreamError::trap("the program wrote more than `check-write` allowed"));
        }
        streamed(self.file.write(&bytes, self.offset))?;
        self.offset = self.offset.map(|offset| offset.saturating_add(bytes.len() as u64));
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Writer {
    async fn ready(&mut self) {}
}
