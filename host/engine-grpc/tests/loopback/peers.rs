//! Engines for a link to talk to.

use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::sync::{mpsc, oneshot};
use tonic::service::Routes;
use wardian_engine_grpc::{GrpcLink, Link, listen, serve_link, server};
use wardian_proto::{RegisterResourceRequest, Reply, Request};

pub type Calls = mpsc::UnboundedReceiver<(Request, oneshot::Sender<Reply>)>;

/// Hands every call to the test.
struct FakeEngine(mpsc::UnboundedSender<(Request, oneshot::Sender<Reply>)>);

impl Link for FakeEngine {
    fn call(&self, request: Request) -> BoxFuture<'static, Reply> {
        let (reply, answer) = oneshot::channel();
        self.0.send((request, reply)).unwrap();
        Box::pin(async { answer.await.unwrap() })
    }
}

/// Serves until the test's runtime ends, and returns the address.
pub async fn serve(routes: Routes) -> String {
    let (address, connections) = listen().await.unwrap();
    tokio::spawn(server().add_routes(routes).serve_with_incoming(connections));
    address.to_string()
}

pub async fn fake_engine() -> (String, Calls) {
    let (sender, calls) = mpsc::unbounded_channel();
    (serve(serve_link(Arc::new(FakeEngine(sender)))).await, calls)
}

pub async fn linked_fake_engine() -> (GrpcLink, Calls) {
    let (address, calls) = fake_engine().await;
    (GrpcLink::new(&address, &address).unwrap(), calls)
}

/// Makes a call that is answered with `reply`. Returns what each side received.
pub async fn exchange(link: &GrpcLink, calls: &mut Calls, request: Request, reply: Reply) -> (Request, Reply) {
    let mut call = link.call(request);
    let (received, answer) = tokio::select! {
        received = calls.recv() => received.unwrap(),
        early = &mut call => panic!("the call ended before it arrived: {early:?}"),
    };
    answer.send(reply).unwrap();
    (received, call.await)
}

pub fn register(name: impl ToString) -> Request {
    Request::Register(Box::new(RegisterResourceRequest { name: name.to_string(), ..Default::default() }))
}
