//! A refusal and a lost connection are never taken for each other.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use wardian_engine_grpc::{GrpcLink, Link, grpc::MAX_MESSAGE_BYTES};
use wardian_proto::{CallError, RegisterResourceResponse, Reply, Request, Response, StatusCode};

use crate::peers::{exchange, fake_engine, linked_fake_engine, register};

#[track_caller]
fn assert_lost(reply: Reply) {
    assert!(matches!(&reply, Err(CallError::Lost(reason)) if !reason.is_empty()), "{reply:?}");
}

async fn linked_listener() -> (GrpcLink, TcpListener) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (GrpcLink::new(&address, &address).unwrap(), listener)
}

/// Carries one connection to `server`, and cuts it once `limit` bytes have come back, or when it is dropped.
async fn relay(listener: TcpListener, server: String, limit: u64) {
    let (mut from_client, mut to_client) = listener.accept().await.unwrap().0.into_split();
    let (from_server, mut to_server) = TcpStream::connect(server).await.unwrap().into_split();
    let mut from_server = from_server.take(limit);
    tokio::select! {
        _ = tokio::io::copy(&mut from_client, &mut to_server) => {}
        _ = tokio::io::copy(&mut from_server, &mut to_client) => {}
    }
}

#[tokio::test]
async fn every_status_from_the_server_is_a_refusal() {
    let (link, mut calls) = linked_fake_engine().await;
    for number in 1..=16 {
        let code = StatusCode::from(number);
        assert_eq!(format!("{code:?}"), format!("{:?}", tonic::Code::from(number)));
        let refusal = Err(CallError::Refused { code, message: "transport error: 100% né\nconnection reset".into() });
        assert_eq!(exchange(&link, &mut calls, register("a"), refusal.clone()).await.1, refusal);
    }
}

#[tokio::test]
async fn a_long_refusal_arrives_whole() {
    let (link, mut calls) = linked_fake_engine().await;
    let refusal = Err(CallError::Refused { code: StatusCode::Unknown, message: "a line of log\n".repeat(20_000) });
    assert!(exchange(&link, &mut calls, register("a"), refusal.clone()).await.1 == refusal);
}

#[tokio::test]
async fn an_oversized_request_is_refused_with_help() {
    let (link, _calls) = linked_fake_engine().await;
    // Zeroed memory that is never touched costs nothing.
    let checksums = [(String::new(), vec![0; MAX_MESSAGE_BYTES])].into();
    let request = Request::Package(Box::new(wardian_proto::RegisterPackageRequest { checksums, ..Default::default() }));
    assert_eq!(
        link.call(request).await.unwrap_err().to_string(),
        "the request is 401 MiB, and Pulumi takes at most 400 MiB; pass large data as a file asset (RESOURCE_EXHAUSTED)",
    );
}

#[tokio::test]
async fn a_port_with_no_server_is_lost() {
    // Bound but not listening, so that nothing else can take the port.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let link = GrpcLink::new(&address, &address).unwrap();
    for reply in futures::future::join_all((0..10).map(|index| link.call(register(index)))).await {
        assert_lost(reply);
    }
}

#[tokio::test]
async fn a_server_that_is_not_grpc_is_lost() {
    let (link, listener) = linked_listener().await;
    let call = tokio::spawn(link.call(Request::Shutdown));
    let mut connection = listener.accept().await.unwrap().0;
    drop(listener);
    connection.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").await.unwrap();
    assert_lost(call.await.unwrap());
}

#[tokio::test]
async fn a_server_that_dies_in_mid_call_is_lost() {
    let (link, listener) = linked_listener().await;
    let (server, mut calls) = fake_engine().await;
    let relay = tokio::spawn(relay(listener, server, u64::MAX));
    // So many that calls die at every stage: queued, sent and waiting.
    let replies = Vec::from_iter((0..3000).map(|index| tokio::spawn(link.call(register(index)))));
    let _unanswered = calls.recv().await.unwrap();
    relay.abort();
    for reply in replies {
        assert_lost(reply.await.unwrap());
    }
    assert_lost(link.call(Request::Shutdown).await);
}

#[tokio::test]
async fn a_server_that_dies_in_mid_answer_is_lost() {
    let (link, listener) = linked_listener().await;
    let (server, mut calls) = fake_engine().await;
    tokio::spawn(relay(listener, server, 100_000));
    let response = Response::Register(RegisterResourceResponse { id: "x".repeat(200_000), ..Default::default() });
    assert_lost(exchange(&link, &mut calls, register("a"), Ok(response)).await.1);
}

#[tokio::test]
async fn a_served_link_that_is_lost_is_lost_to_its_caller() {
    let (link, mut calls) = linked_fake_engine().await;
    for request in [register("a"), Request::Log(Default::default())] {
        assert_lost(exchange(&link, &mut calls, request, Err(CallError::Lost("gone".into()))).await.1);
    }
}

#[tokio::test]
async fn a_response_of_the_wrong_type_is_refused() {
    let (link, mut calls) = linked_fake_engine().await;
    let (_, reply) = exchange(&link, &mut calls, register("a"), Ok(Response::Done)).await;
    assert_eq!(reply.unwrap_err().to_string(), "the answer to `register_resource` has the wrong type (INTERNAL)");
}
