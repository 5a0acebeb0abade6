//! Tells what a peer said from what happened to the connection.

use std::error::Error;

use tonic::Status;
use wardian_proto::{CallError, StatusCode};

use crate::grpc::MAX_MESSAGE_BYTES;

/// Makes one call.
pub(crate) async fn unary<Out: prost::Message, In, Call>(
    message: Out,
    call: impl FnOnce(Out) -> Call,
) -> Result<In, CallError>
where
    Call: Future<Output = Result<tonic::Response<In>, Status>>,
{
    // tonic would find this out in mid-stream and reset the stream, which reads as a lost connection.
    let size = message.encoded_len();
    if size > MAX_MESSAGE_BYTES {
        let (size, limit) = (size.div_ceil(1 << 20), MAX_MESSAGE_BYTES >> 20);
        let message =
            format!("the request is {size} MiB, and Pulumi takes at most {limit} MiB; pass large data as a file asset");
        return Err(CallError::Refused { code: StatusCode::ResourceExhausted, message });
    }
    call(message).await.map(tonic::Response::into_inner).map_err(call_error)
}

/// tonic reports a transport failure as a status too, under codes that a server may also send. Only a failure has a
/// source, since a source cannot cross the wire.
fn call_error(status: Status) -> CallError {
    match std::iter::successors(status.source(), |&error| error.source()).last() {
        Some(cause) => CallError::Lost(cause.to_string()),
        None => CallError::Refused { code: i32::from(status.code()).into(), message: status.message().to_owned() },
    }
}
