//! The client, and how it makes a call. Its routes are in the modules of their subjects.

use std::fmt;

use futures::stream::{self, Stream, StreamExt, TryStreamExt};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;
use tonic::{Request, Response, Status, Streaming};

use crate::patience::{Patience, RetryPolicy};
use crate::wire::operator_client::OperatorClient;
use crate::wire::sign_in_client::SignInClient;
use crate::wire::stacks_client::StacksClient;
use crate::wire::{Chunk, Page};
use crate::{ClientBuilder, Error, Items, Result};

/// The largest message that the service sends.
const MAX_MESSAGE_BYTES: usize = 32 << 20;

/// The most that the service takes in one part of a file.
pub(crate) const PART_BYTES: usize = 1 << 20;

/// Each page counts against the request rate, so they are larger than the service's default.
const PAGE_SIZE: u32 = 250;

type Transport = InterceptedService<Channel, AuthInterceptor>;

/// A connection to a service, under one token. Clones share the connection.
///
/// A tenant's token allows the methods for components, operations and stacks. An operator's token allows the methods
/// for tenants and tokens, [`export_audit`](Self::export_audit) and [`backup`](Self::backup).
///
/// While the service is down, drains, or limits the rate, a call is repeated for as long as the client has
/// [patience](ClientBuilder::patience). The calls that would not be safe to repeat say so.
#[derive(Clone)]
pub struct Client {
    channel: Channel,
    auth: AuthInterceptor,
    patience: Patience,
    /// The service's address, with no slash at its end.
    url: std::sync::Arc<str>,
}

impl Client {
    /// Connects with the defaults of [`builder`](Self::builder).
    ///
    /// ```no_run
    /// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
    /// let token = std::fs::read_to_string("shop.token")?;
    /// let client = wardian_client::Client::connect("https://wardian.example.com:7780", &token).await?;
    /// # Ok(())
    /// # }
    /// ```
    pub async fn connect(url: &str, token: &str) -> Result<Self> {
        Self::builder(url, token).connect().await
    }

    /// The address of an operation's page in the service's console.
    pub fn console_url(&self, operation: &str) -> String {
        format!("{}/operations/{operation}", self.url)
    }

    /// Starts the settings of a client. By default it trusts the system's roots, takes `http://` only for a loopback
    /// host, and has 60 seconds of patience.
    pub fn builder(url: &str, token: &str) -> ClientBuilder {
        ClientBuilder::new(url, token)
    }

    pub(crate) fn new(channel: Channel, auth: AuthInterceptor, patience: Patience, url: &str) -> Self {
        Self { channel, auth, patience, url: url.trim().trim_end_matches('/').into() }
    }

    pub(crate) fn stacks(&self) -> StacksClient<Transport> {
        StacksClient::with_interceptor(self.channel.clone(), self.auth.clone())
            .max_decoding_message_size(MAX_MESSAGE_BYTES)
    }

    pub(crate) fn operator(&self) -> OperatorClient<Transport> {
        OperatorClient::with_interceptor(self.channel.clone(), self.auth.clone())
            .max_decoding_message_size(MAX_MESSAGE_BYTES)
    }

    pub(crate) fn sign_in(&self) -> SignInClient<Channel> {
        SignInClient::new(self.channel.clone())
    }

    pub(crate) fn sign_in_with_token(&self) -> SignInClient<Transport> {
        SignInClient::with_interceptor(self.channel.clone(), self.auth.clone())
    }

    pub(crate) fn patience(&self) -> Patience {
        self.patience.clone()
    }

    /// Sends a request until it is answered, or patience runs out.
    pub(crate) async fn call<Q: Clone, A, F>(
        &self,
        policy: RetryPolicy,
        request: Q,
        send: impl Fn(Self, Q) -> F,
    ) -> Result<A>
    where
        F: Future<Output = Result<Response<A>, Status>>,
    {
        let mut patience = self.patience();
        loop {
            let error = match send(self.clone(), request.clone()).await {
                Ok(response) => return Ok(response.into_inner()),
                Err(status) => Error::from_status(status),
            };
            patience.back_off(error, policy).await?;
        }
    }

    /// Fetches each page when the previous page is used up. `fetch` gives a page's items and the next page's token.
    pub(crate) fn pages<T: Send + 'static, F>(&self, fetch: impl Fn(Self, Page) -> F + Send + 'static) -> Items<T>
    where
        F: Future<Output = Result<(Vec<T>, String)>> + Send + 'static,
    {
        let client = self.clone();
        let pages = stream::try_unfold(Some(String::new()), move |token| {
            let page = token.map(|token| fetch(client.clone(), Page { size: PAGE_SIZE, token }));
            async move {
                let Some(page) = page else { return Ok(None) };
                let (items, next) = page.await?;
                let next_token = if next.is_empty() { None } else { Some(next) };
                Ok(Some((stream::iter(items).map(Ok), next_token)))
            }
        });
        Items::new(pages.try_flatten())
    }
}

/// The messages that the service streams. A broken stream is not retried.
pub(crate) fn items<T: Send + 'static>(open: impl Future<Output = Result<Streaming<T>>> + Send + 'static) -> Items<T> {
    Items::new(stream::once(open).map_ok(|messages| messages.map_err(Error::from_status)).try_flatten())
}

/// The parts of a file that the service sends. A second try might get another file, so a broken stream is not retried.
pub(crate) fn download(open: impl Future<Output = Result<Streaming<Chunk>>> + Send + 'static) -> Items<Vec<u8>> {
    Items::new(items(open).map_ok(|chunk| chunk.data))
}

/// The parts in which a file is sent. An empty file has one part, since the first message also identifies the file.
pub(crate) fn parts(file: std::sync::Arc<Vec<u8>>) -> impl Stream<Item = Vec<u8>> + Send + 'static {
    let starts = (0..file.len().max(1)).step_by(PART_BYTES);
    stream::iter(starts).map(move |start| file[start..file.len().min(start + PART_BYTES)].to_vec())
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Client").finish_non_exhaustive()
    }
}

/// Puts the token on each request.
#[derive(Clone)]
pub(crate) struct AuthInterceptor(AsciiMetadataValue);

impl AuthInterceptor {
    pub fn new(token: &str) -> Result<Self> {
        let is_one_word = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        let mut value = match format!("Bearer {token}").parse::<AsciiMetadataValue>() {
            Ok(value) if is_one_word => value,
            _ => return Err(Error::invalid("that is no token: a token is one word of ASCII")),
        };
        value.set_sensitive(true);
        Ok(Self(value))
    }
}

impl Default for AuthInterceptor {
    /// For a client that has no token yet.
    fn default() -> Self {
        Self(AsciiMetadataValue::from_static(""))
    }
}

impl Interceptor for AuthInterceptor {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert("authorization", self.0.clone());
        Ok(request)
    }
}
