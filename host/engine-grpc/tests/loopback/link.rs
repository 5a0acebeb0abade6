//! Calls that succeed.

use wardian_engine_grpc::{GrpcLink, Link};
use wardian_proto::*;

use crate::peers::{exchange, fake_engine, linked_fake_engine, register};

/// A message with one field set, so that it cannot be mistaken for a default.
macro_rules! with {
    ($message:ident . $field:ident = $value:expr) => {{
        let mut message = $message::default();
        message.$field = $value.into();
        message.into()
    }};
}

fn registered(urn: impl ToString) -> Reply {
    Ok(Response::Register(with!(RegisterResourceResponse.urn = urn.to_string())))
}

#[tokio::test]
async fn every_call_crosses_both_ways() {
    let cases = [
        (Request::DeploymentInfo, Response::DeploymentInfo(with!(DeploymentInfo.stack = "dev"))),
        (
            Request::SupportsFeature(with!(SupportsFeatureRequest.id = "secrets")),
            Response::SupportsFeature(with!(SupportsFeatureResponse.has_support = true)),
        ),
        (register("a"), registered("urn:a").unwrap()),
        (Request::Read(with!(ReadResourceRequest.id = "i")), Response::Read(with!(ReadResourceResponse.urn = "u"))),
        (
            Request::Exists(with!(ExistsResourceRequest.id = "i")),
            Response::Exists(with!(ExistsResourceResponse.exists = true)),
        ),
        (
            Request::Invoke(with!(ResourceInvokeRequest.tok = "f")),
            Response::Invoke(with!(ResourceInvokeResponse.unknown = true)),
        ),
        (
            Request::Call(with!(ResourceCallRequest.tok = "m")),
            Response::Call(with!(CallResponse.failures = [CheckFailure::default()])),
        ),
        (
            Request::Package(with!(RegisterPackageRequest.name = "tls")),
            Response::Package(with!(RegisterPackageResponse.r#ref = "r")),
        ),
        (Request::Outputs(with!(RegisterResourceOutputsRequest.urn = "u")), Response::Done),
        (Request::StackTransform(with!(Callback.token = "s")), Response::Done),
        (Request::InvokeTransform(with!(Callback.token = "i")), Response::Done),
        (Request::Hook(with!(RegisterResourceHookRequest.name = "h")), Response::Done),
        (Request::ErrorHook(with!(RegisterErrorHookRequest.name = "e")), Response::Done),
        (Request::Shutdown, Response::Done),
        (Request::Log(with!(LogRequest.message = "m")), Response::Done),
        (
            Request::RequireVersion(wardian_proto::RequirePulumiVersionRequest { pulumi_version_range: ">3".into() }),
            Response::Done,
        ),
    ];
    let (link, mut calls) = linked_fake_engine().await;
    for (request, response) in cases {
        assert_eq!(exchange(&link, &mut calls, request.clone(), Ok(response.clone())).await, (request, Ok(response)));
    }
}

#[tokio::test]
async fn logs_go_to_the_engine_address() {
    let (monitor, mut monitor_calls) = fake_engine().await;
    let (engine, mut engine_calls) = fake_engine().await;
    let link = GrpcLink::new(&monitor, &engine).unwrap();
    for (request, calls) in
        [(Request::Shutdown, &mut monitor_calls), (Request::Log(LogRequest::default()), &mut engine_calls)]
    {
        assert_eq!(exchange(&link, calls, request.clone(), Ok(Response::Done)).await, (request, Ok(Response::Done)));
    }
}

#[tokio::test]
async fn a_100_mib_message_crosses_both_ways() {
    let (link, mut calls) = linked_fake_engine().await;
    let large = "x".repeat(100 << 20);
    let received = exchange(&link, &mut calls, register(&large), registered(&large)).await;
    // `assert_eq!` would print them.
    assert!(received == (register(&large), registered(&large)));
}

/// More than any default cap of tonic, hyper or tower, of which the highest is 1,024.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn thousands_of_calls_can_all_wait_for_the_last() {
    answer_only_when_all_have_arrived(3000).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "takes most of a minute and over 1 GiB in a debug build; run it with --ignored"]
async fn a_hundred_thousand_calls_can_all_wait_for_the_last() {
    answer_only_when_all_have_arrived(100_000).await;
}

async fn answer_only_when_all_have_arrived(count: usize) {
    let (link, mut calls) = linked_fake_engine().await;
    let replies = Vec::from_iter((0..count).map(|index| tokio::spawn(link.call(register(index)))));
    tokio::spawn(async move {
        let mut waiting = Vec::new();
        while waiting.len() < count {
            waiting.push(calls.recv().await.unwrap());
        }
        for (request, answer) in waiting.into_iter().rev() {
            let Request::Register(request) = request else { panic!("{request:?}") };
            answer.send(registered(request.name)).unwrap();
        }
    });
    for (index, reply) in replies.into_iter().enumerate() {
        assert_eq!(reply.await.unwrap(), registered(index));
    }
}

#[tokio::test]
async fn dropping_calls_cancels_only_those_calls() {
    let (link, mut calls) = linked_fake_engine().await;
    let kept = tokio::spawn(link.call(register("kept")));
    let (_, kept_answer) = calls.recv().await.unwrap();

    let dropped = Vec::from_iter((0..2000).map(|index| tokio::spawn(link.call(register(index)))));
    let mut answers = Vec::new();
    while answers.len() < dropped.len() {
        answers.push(calls.recv().await.unwrap().1);
    }
    for call in &dropped {
        call.abort();
    }
    for mut answer in answers {
        answer.closed().await;
    }

    kept_answer.send(registered("kept")).unwrap();
    assert_eq!(kept.await.unwrap(), registered("kept"));
}

#[test]
fn an_address_is_a_host_and_a_port() {
    // Nothing connects before the first call, so this needs neither a server nor a runtime.
    let good = "127.0.0.1:1";
    for address in [good, "localhost:65535", "[::1]:1"] {
        assert!(GrpcLink::new(address, address).is_ok(), "{address}");
    }
    let bad =
        ["", "127.0.0.1", ":1", "localhost:65536", "localhost:1/x", "me@localhost:1", "http://localhost:1", "a b:1"];
    for address in bad {
        let expected = format!("{address:?} is not an address; it must be `host:port`, such as `127.0.0.1:50051`");
        assert_eq!(GrpcLink::new(address, good).unwrap_err().to_string(), expected);
        assert_eq!(GrpcLink::new(good, address).unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_call_in_flight_is_small() {
    // A large stack has tens of thousands at once, so this decides the host's memory.
    let call = GrpcLink::new("127.0.0.1:1", "127.0.0.1:1").unwrap().call(register("a"));
    assert!(size_of_val(&*call) < 1024, "{} bytes", size_of_val(&*call));
}
