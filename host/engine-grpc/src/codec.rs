//! prost's codec, with buffers that start small.

use std::marker::PhantomData;

use tonic::codec::{BufferSettings, Codec};
use tonic_prost::{ProstCodec, ProstDecoder, ProstEncoder};

/// Every call being served holds a buffer. At tonic's 8 KiB, 100,000 registrations would hold 800 MiB.
const INITIAL_BUFFER_BYTES: usize = 256;
/// How much of a stream is buffered before it is sent. This is tonic's default.
const YIELD_BYTES: usize = 32 * 1024;

pub(crate) struct LeanCodec<Out, In>(PhantomData<(Out, In)>);

impl<Out, In> Default for LeanCodec<Out, In> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Out: prost::Message + 'static, In: prost::Message + Default + 'static> Codec for LeanCodec<Out, In> {
    type Encode = Out;
    type Decode = In;
    type Encoder = ProstEncoder<Out>;
    type Decoder = ProstDecoder<In>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstCodec::<Out, In>::raw_encoder(BufferSettings::new(INITIAL_BUFFER_BYTES, YIELD_BYTES))
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstCodec::<Out, In>::raw_decoder(BufferSettings::new(INITIAL_BUFFER_BYTES, YIELD_BYTES))
    }
}
