//! Calls a server, and tells what it said from what happened to the connection.

use std::error::Error;
use std::sync::OnceLock;

use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::{Channel, Endpoint};
use tonic::{Status, client::Grpc};
use wardian_proto::{CallError, StatusCode};

use crate::codec::LeanCodec;
use crate::grpc::MAX_MESSAGE_BYTES;
use crate::{AddressError, Network, transport};

/// A server that is connected to on its first call. Unlike a channel, it can be made outside a runtime.
#[derive(Debug)]
pub(crate) struct Peer {
    network: Network,
    endpoint: Endpoint,
    channel: OnceLock<Channel>,
}

impl Peer {
    pub(crate) fn new(network: &Network, address: &str) -> Result<Self, AddressError> {
        Ok(Self { network: network.clone(), endpoint: transport::endpoint(address)?, channel: OnceLock::new() })
    }

    /// Makes one call. The generated clients take no boxed message, so their futures hold several copies of a
    /// request's size for as long as the call lasts.
    pub(crate) async fn call<Out, In>(&self, path: &'static str, message: Out) -> Result<In, CallError>
    where
        Out: prost::Message + 'static,
        In: prost::Message + Default + 'static,
    {
        check_size(message.encoded_len())?;
        let channel = self.channel.get_or_init(|| self.network.channel(&self.endpoint)).clone();
        let mut client = Grpc::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES);
        client.ready().await.map_err(|error| lost(&error))?;
        let response =
            client.unary(tonic::Request::new(message), PathAndQuery::from_static(path), LeanCodec::default());
        response.await.map(tonic::Response::into_inner).map_err(call_error)
    }
}

/// tonic would find this out in mid-stream and reset the stream, which reads as a lost connection.
fn check_size(bytes: usize) -> Result<(), CallError> {
    if bytes <= MAX_MESSAGE_BYTES {
        return Ok(());
    }
    let (size, limit) = (bytes.div_ceil(1 << 20), MAX_MESSAGE_BYTES >> 20);
    let message =
        format!("the request is {size} MiB, and Pulumi takes at most {limit} MiB; pass large data as a file asset");
    Err(CallError::Refused { code: StatusCode::ResourceExhausted, message })
}

/// tonic reports a transport failure as a status too, under codes that a server may also send. Only a failure has a
/// source, since a source cannot cross the wire.
fn call_error(status: Status) -> CallError {
    match status.source() {
        Some(error) => lost(error),
        None => CallError::Refused { code: i32::from(status.code()).into(), message: status.message().to_owned() },
    }
}

/// Names the innermost cause, since the layers above it say only "transport error".
fn lost(mut error: &dyn Error) -> CallError {
    while let Some(cause) = error.source() {
        error = cause;
    }
    CallError::Lost(error.to_string())
}
