//! Calls a server, and distinguishes a status that the server sent from a failure of the connection.
//!
//! A stack makes a call for each resource, and may have them all in flight. So calls go straight onto HTTP/2: through
//! tonic's channel each call would pass two queues and have tasks of its own.

use std::error::Error;

use bytes::{BufMut, Bytes};
use h2::client::{ResponseFuture, SendRequest};
use tokio::sync::OnceCell;
use tonic::Status;
use tonic::codegen::http::header::{CONTENT_TYPE, TE};
use tonic::codegen::http::uri::{Authority, PathAndQuery, Scheme};
use tonic::codegen::http::{HeaderMap, HeaderValue, Method, Request, Uri};
use wardian_proto::{CallError, StatusCode};

use crate::grpc::MAX_MESSAGE_BYTES;
use crate::{AddressError, Network, transport};

/// A message follows a byte that says whether it is compressed, and four for its length.
const PREFIX_BYTES: usize = 5;

/// A server that is connected to on its first call. It can be made outside a runtime.
#[derive(Debug)]
pub(crate) struct Peer {
    network: Network,
    address: Authority,
    connection: OnceCell<SendRequest<Bytes>>,
}

impl Peer {
    pub(crate) fn new(network: &Network, address: &str) -> Result<Self, AddressError> {
        Ok(Self { network: network.clone(), address: transport::authority(address)?, connection: OnceCell::new() })
    }

    /// Makes one call. `body` is the result of [`frame`].
    pub(crate) async fn call<In>(&self, path: &'static str, body: Result<Bytes, CallError>) -> Result<In, CallError>
    where
        In: prost::Message + Default,
    {
        let connection = match self.connection.get() {
            Some(connection) => connection,
            // Boxed, so that a call in flight does not keep room for a handshake.
            None => Box::pin(self.connected()).await?,
        };
        let connection = connection.clone().ready().await.map_err(lost)?;
        let answer = receive(self.send(connection, path, body?)?).await?;
        let unreadable = |message| CallError::Refused { code: StatusCode::Internal, message };
        match answer.split_first_chunk::<PREFIX_BYTES>() {
            Some(([0, length @ ..], message)) if u32::from_be_bytes(*length) as usize == message.len() => {
                In::decode(message).map_err(|error| unreadable(error.to_string()))
            }
            _ => Err(unreadable("the answer is not one whole message".into())),
        }
    }

    pub(crate) async fn connected(&self) -> Result<&SendRequest<Bytes>, CallError> {
        self.connection.get_or_try_init(|| self.connect()).await
    }

    async fn connect(&self) -> Result<SendRequest<Bytes>, CallError> {
        let stream = self.network.connect(&self.address).await.map_err(lost)?;
        let (calls, connection) = transport::client().handshake(stream).await.map_err(lost)?;
        // The task ends when this peer and its calls are gone. If the connection fails, each call gets the error.
        tokio::spawn(connection);
        Ok(calls)
    }

    fn send(
        &self,
        mut connection: SendRequest<Bytes>,
        path: &'static str,
        body: Bytes,
    ) -> Result<ResponseFuture, CallError> {
        let uri = Uri::builder().scheme(Scheme::HTTP).authority(self.address.clone());
        let mut request = Request::new(());
        *request.method_mut() = Method::POST;
        *request.uri_mut() = uri.path_and_query(PathAndQuery::from_static(path)).build().map_err(lost)?;
        *request.headers_mut() = HeaderMap::with_capacity(2);
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
        request.headers_mut().insert(TE, HeaderValue::from_static("trailers"));
        let (response, mut stream) = connection.send_request(request, false).map_err(lost)?;
        stream.send_data(body, true).map_err(lost)?;
        Ok(response)
    }
}

/// A message as the body of a call.
pub(crate) fn frame(message: &impl prost::Message) -> Result<Bytes, CallError> {
    let length = message.encoded_len();
    if length > MAX_MESSAGE_BYTES {
        let size = length.div_ceil(1 << 20);
        let limit = MAX_MESSAGE_BYTES >> 20;
        let message =
            format!("the request is {size} MiB, and Pulumi takes at most {limit} MiB; pass large data as a file asset");
        return Err(CallError::Refused { code: StatusCode::ResourceExhausted, message });
    }
    let mut body = Vec::with_capacity(PREFIX_BYTES + length);
    body.put_u8(0);
    body.put_u32(length as u32);
    message.encode_raw(&mut body);
    Ok(body.into())
}

/// The body of a response whose status is OK. The status is in the trailers, or in the headers if there is no body.
async fn receive(response: ResponseFuture) -> Result<Vec<u8>, CallError> {
    // The block drops the headers, so that a call in flight does not keep room for them.
    let (header_status, mut stream) = {
        let response = response.await.map_err(lost)?;
        (status(response.headers()).transpose()?, response.into_body())
    };
    let mut body = Vec::new();
    while let Some(part) = stream.data().await.transpose().map_err(lost)? {
        stream.flow_control().release_capacity(part.len()).map_err(lost)?;
        if body.len() + part.len() > PREFIX_BYTES + MAX_MESSAGE_BYTES {
            let message = format!("the answer is larger than {} MiB", MAX_MESSAGE_BYTES >> 20);
            return Err(CallError::Refused { code: StatusCode::OutOfRange, message });
        }
        body.extend_from_slice(&part);
    }
    let trailers = stream.trailers().await.map_err(lost)?;
    let trailer_status = trailers.as_ref().and_then(status).transpose()?;
    if trailer_status.is_none() && header_status.is_none() {
        return Err(CallError::Lost("the answer ended without a status".into()));
    }
    Ok(body)
}

fn status(headers: &HeaderMap) -> Option<Result<(), CallError>> {
    if headers.get(Status::GRPC_STATUS)? == "0" {
        return Some(Ok(()));
    }
    let status = Status::from_header_map(headers)?;
    Some(Err(CallError::Refused { code: i32::from(status.code()).into(), message: status.message().to_owned() }))
}

fn lost(error: impl Error) -> CallError {
    CallError::Lost(error.to_string())
}
