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
use crate::files::FileError;
use crate::limits::{MAX_FILE_CHUNK_BYTES, OpenFileCounter};
use crate::tape::{DescriptorCall, TapeCall, TapeHandle, TapeValue};

pub(super) struct OpenFile {
    pub path: String,
    /// `None` if the call that opened it was played from a tape.
    pub file: Option<File>,
    pub tape: TapeHandle,
    pub cpu: Arc<CpuBudget>,
    pub _counter: OpenFileCounter,
}

impl OpenFile {
    /// Makes a call on the file, through the tape. The outer error is a trap, and the inner error is for the guest.
    pub(super) fn play_or_run<T: TapeValue>(
        &self,
        call: DescriptorCall,
        live: impl FnOnce(&File) -> io::Result<T>,
    ) -> Result<Result<T, FileError>> {
        self.cpu.check()?;
        let live = || {
            let file = self.file.as_ref().ok_or(ErrorCode::BadDescriptor)?;
            Ok(live(file)?)
        };
        self.tape.play_or_run(TapeCall::Descriptor(call, &self.path), live)
    }

    /// The result is empty only at the end of the file, or if `wanted` is zero.
    pub(super) fn read(&self, wanted: u64, offset: u64) -> Result<Result<Vec<u8>, FileError>> {
        let wanted = wanted.min(MAX_FILE_CHUNK_BYTES as u64) as usize;
        let read = self.play_or_run(DescriptorCall::Read { bytes: wanted, offset }, |file| {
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
    pub(super) fn write(&self, bytes: &[u8], offset: Option<u64>) -> Result<Result<(), FileError>> {
        self.play_or_run(DescriptorCall::Write { bytes, offset }, |file| {
            let offset = match offset {
                Some(offset) => offset,
                None => file.metadata()?.len(),
            };
            file.write_all_at(bytes, offset)
        })
    }
}

/// What a stream's error holds, for `filesystem-error-code` to find.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct StreamErrorCode(pub ErrorCode);

fn stream_result<T>(result: Result<Result<T, FileError>>) -> StreamResult<T> {
    let result = result.map_err(StreamError::Trap)?;
    result.map_err(|error| StreamError::LastOperationFailed(StreamErrorCode(error.code()).into()))
}

pub(super) struct Reader {
    pub file: Arc<OpenFile>,
    pub offset: u64,
}

impl InputStream for Reader {
    fn read(&mut self, wanted: usize) -> StreamResult<Bytes> {
        let bytes = stream_result(self.file.read(wanted as u64, self.offset))?;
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
    /// `None` for a stream that appends.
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
        stream_result(self.file.write(&bytes, self.offset))?;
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
