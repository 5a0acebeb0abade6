//! The router, in process and over gRPC.

use bytes::Bytes;
use futures::FutureExt;
use wardian_engine_grpc::{CallbackClient, Callbacks, Inbox, listen, server};
use wardian_proto::{CallError, StatusCode};

const UNKNOWN_TOKEN: &str = "no running program has this callback; the run that registered it may have ended";
const UNANSWERED: &str = "the program ended before it answered this callback";

async fn served() -> Callbacks {
    let (address, connections) = listen().await.unwrap();
    let callbacks = Callbacks::new(address.to_string());
    tokio::spawn(server().add_service(callbacks.service()).serve_with_incoming(connections));
    callbacks
}

fn refused(message: &str) -> Result<Bytes, CallError> {
    Err(CallError::Refused { code: StatusCode::Unknown, message: message.into() })
}

fn token(inbox: &Inbox, name: &str) -> String {
    format!("{}.{name}", inbox.prefix())
}

#[tokio::test]
async fn each_run_gets_its_own_calls() {
    let callbacks = served().await;
    let client = CallbackClient::new(callbacks.target()).unwrap();
    let mut first = callbacks.open();
    let mut second = callbacks.open();
    assert_eq!([first.prefix().len(), second.prefix().len()], [32, 32]);
    let tokens = [token(&first, "1"), token(&second, "a.b")];

    let runs = async {
        // The second is answered while the first still waits.
        let one = first.recv().await;
        let two = second.recv().await;
        assert_eq!([&one.token, &two.token], [&tokens[0], &tokens[1]]);
        assert_eq!([one.request, two.request], ["one", "two"]);
        two.reply.send(Err("no:\n100% é".into())).unwrap();
        one.reply.send(Ok("yes".into())).unwrap();
    };
    let (one, two, ()) =
        tokio::join!(client.invoke(&tokens[0], "one".into()), client.invoke(&tokens[1], "two".into()), runs);
    assert_eq!([one, two], [Ok("yes".into()), refused("no:\n100% é")]);
}

#[tokio::test]
async fn payloads_may_exceed_the_default_limit() {
    let callbacks = served().await;
    let client = CallbackClient::new(callbacks.target()).unwrap();
    let mut inbox = callbacks.open();
    let large = Bytes::from(vec![7; 5 << 20]);
    let (reply, ()) = tokio::join!(client.invoke(token(&inbox, "1"), large.clone()), async {
        let call = inbox.recv().await;
        call.reply.send(Ok(call.request)).unwrap();
    });
    assert!(reply == Ok(large));
}

#[tokio::test]
async fn an_unknown_token_is_refused_and_not_repeated() {
    let callbacks = served().await;
    let client = CallbackClient::new(callbacks.target()).unwrap();
    let mut open = callbacks.open();
    let ended = token(&callbacks.open(), "1");
    for token in ["", ".", "guess.1", open.prefix(), &format!("{}0.1", open.prefix()), &ended] {
        assert_eq!(callbacks.invoke(token, Bytes::new()).await, Err(UNKNOWN_TOKEN.into()));
        assert_eq!(client.invoke(token, Bytes::new()).await, refused(UNKNOWN_TOKEN));
    }
    assert!(open.recv().now_or_never().is_none());
}

#[tokio::test]
async fn a_run_that_ends_leaves_no_call_waiting() {
    let callbacks = Callbacks::new(String::new());
    let mut inbox = callbacks.open();
    let token = token(&inbox, "1");
    let call = || callbacks.invoke(&token, Bytes::new());
    let (taken, queued, ()) = futures::join!(call(), call(), async move { drop(inbox.recv().await) });
    assert_eq!([taken, queued], [Err(UNANSWERED.into()), Err(UNANSWERED.into())]);
}

#[tokio::test]
async fn an_abandoned_recv_loses_no_call() {
    let callbacks = Callbacks::new(String::new());
    let mut inbox = callbacks.open();
    let mut reply = Box::pin(callbacks.invoke(token(&inbox, "1"), "ping".into()));

    let mut abandoned = Box::pin(inbox.recv());
    assert!(futures::poll!(&mut abandoned).is_pending());
    assert!(futures::poll!(&mut reply).is_pending());
    drop(abandoned);

    inbox.recv().now_or_never().unwrap().reply.send(Ok("pong".into())).unwrap();
    assert_eq!(reply.await, Ok("pong".into()));
}
