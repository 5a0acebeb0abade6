//! zlib's streams. `layer/builtins/zlib/natives.ts` describes each native.

use std::cell::RefCell;
use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;
use std::rc::Rc;

use libz_sys::{self as z, z_stream};
use rquickjs::convert::List;
use rquickjs::{Ctx, Exception, Object, Result};

use super::functions;
use crate::convert::{Data, Target};

const STREAM_SIZE: c_int = size_of::<z_stream>() as c_int;

pub fn group<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    functions!(ctx, {
        "deflater" => deflater,
        "inflater" => inflater,
        "crc32" => crc32,
    })
}

/// zlib keeps the address of its `z_stream`, which is why that is boxed.
struct Stream {
    /// It is never a valid `z_stream` to Rust until zlib has filled in its allocator.
    raw: Box<MaybeUninit<z_stream>>,
    compresses: bool,
}

impl Stream {
    /// Returns zlib's status, the counts of bytes read and written, and zlib's message.
    fn run(&mut self, flush: c_int, input: &[u8], output: &mut [u8]) -> (c_int, usize, usize, Option<String>) {
        // SAFETY: the stream is initialized. zlib uses the buffers only during the call, and its messages are static.
        unsafe {
            let raw = self.raw.assume_init_mut();
            raw.next_in = input.as_ptr().cast_mut();
            raw.avail_in = input.len() as _;
            raw.next_out = output.as_mut_ptr();
            raw.avail_out = output.len() as _;
            let status = if self.compresses { z::deflate(raw, flush) } else { z::inflate(raw, flush) };
            let message = raw.msg.as_ref().map(|start| CStr::from_ptr(start).to_string_lossy().into_owned());
            (status, input.len() - raw.avail_in as usize, output.len() - raw.avail_out as usize, message)
        }
    }

    fn set_dictionary(&mut self, dictionary: &[u8]) -> c_int {
        let set = if self.compresses { z::deflateSetDictionary } else { z::inflateSetDictionary };
        // SAFETY: the stream is initialized, and zlib copies the dictionary.
        unsafe { set(self.raw.as_mut_ptr(), dictionary.as_ptr(), dictionary.len() as _) }
    }

    fn reset(&mut self) -> c_int {
        let reset = if self.compresses { z::deflateReset } else { z::inflateReset };
        // SAFETY: the stream is initialized.
        unsafe { reset(self.raw.as_mut_ptr()) }
    }

    /// Frees zlib's buffers. Every later call then fails with `Z_STREAM_ERROR`.
    fn close(&mut self) {
        let end = if self.compresses { z::deflateEnd } else { z::inflateEnd };
        // SAFETY: zlib checks for a stream that it has not started, or has ended already.
        unsafe { end(self.raw.as_mut_ptr()) };
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.close();
    }
}

fn deflater(ctx: Ctx<'_>, level: c_int, window_bits: c_int, memory: c_int, strategy: c_int) -> Result<Object<'_>> {
    let mut stream = Stream { raw: Box::new(MaybeUninit::zeroed()), compresses: true };
    let raw = stream.raw.as_mut_ptr();
    // SAFETY: a zeroed stream asks for zlib's own allocator.
    let status = unsafe {
        z::deflateInit2_(raw, level, z::Z_DEFLATED, window_bits, memory, strategy, z::zlibVersion(), STREAM_SIZE)
    };
    methods(ctx, stream, status)
}

fn inflater(ctx: Ctx<'_>, window_bits: c_int) -> Result<Object<'_>> {
    let mut stream = Stream { raw: Box::new(MaybeUninit::zeroed()), compresses: false };
    // SAFETY: a zeroed stream asks for zlib's own allocator.
    let status = unsafe { z::inflateInit2_(stream.raw.as_mut_ptr(), window_bits, z::zlibVersion(), STREAM_SIZE) };
    methods(ctx, stream, status)
}

/// The stream is freed with the functions that hold it.
fn methods<'js>(ctx: Ctx<'js>, stream: Stream, status: c_int) -> Result<Object<'js>> {
    if status != z::Z_OK {
        return Err(Exception::throw_message(&ctx, "Initialization failed"));
    }
    let running = Rc::new(RefCell::new(stream));
    let primed = Rc::clone(&running);
    let reset = Rc::clone(&running);
    let closed = Rc::clone(&running);
    functions!(ctx, {
        "run" => move |flush: c_int, input: Data<'js>, output: Target<'js>| {
            List(input.with(|input| output.with(|output| running.borrow_mut().run(flush, input, output))))
        },
        "setDictionary" => move |bytes: Data<'js>| bytes.with(|bytes| primed.borrow_mut().set_dictionary(bytes)),
        "reset" => move || reset.borrow_mut().reset(),
        "close" => move || closed.borrow_mut().close(),
    })
}

fn crc32(data: Data<'_>, start: u32) -> f64 {
    // SAFETY: the pointer and the length are a slice's.
    data.with(|bytes| unsafe { z::crc32(start as _, bytes.as_ptr(), bytes.len() as _) as _ })
}
