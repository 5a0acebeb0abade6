//! A visitor's token, which a sealed cookie holds, and the calls that pages make with it.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::{COOKIE, REFERER, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, Uri};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tonic::{Request, Response, Status};
use wardian_service_operation::hex;
use wardian_service_store::now;
use wildmatch::WildMatch;

use super::Console;
use super::page::{Answer, Failure, Frame, Visitor};
use crate::api::Api;
use crate::app_state::AppState;
use crate::proto::sign_in_server::SignIn;
use crate::proto::{self, Right};

pub(super) const SESSION: &str = "session";

/// A session also ends when its token does.
pub(super) const SESSION_SECONDS: i64 = 12 * 3_600;

/// Cookies that only this service can make or read.
pub(super) struct Cookies {
    app: Arc<AppState>,
    /// Browsers share cookies among a host's ports, so each service's names are its own.
    prefix: String,
    attributes: &'static str,
}

impl Cookies {
    pub fn new(app: Arc<AppState>, is_https: bool) -> Self {
        let host_only = if is_https { "__Host-" } else { "" };
        let attributes =
            if is_https { "Path=/; HttpOnly; SameSite=Lax; Secure" } else { "Path=/; HttpOnly; SameSite=Lax" };
        let prefix = format!("{host_only}wardian-{}", hex(&app.key.fingerprint(&"cookies")[..4]));
        Self { app, prefix, attributes }
    }

    /// The header that sets a cookie. With 0 seconds, it removes the cookie.
    pub fn set(&self, name: &str, value: &impl Serialize, seconds: i64) -> (HeaderName, String) {
        let sealed = self.app.key.seal(&format!("cookie/{name}"), &(now() + seconds * 1000, value));
        let Self { prefix, attributes, .. } = self;
        let text = BASE64_URL_SAFE_NO_PAD.encode(sealed);
        (SET_COOKIE, format!("{prefix}-{name}={text}; Max-Age={seconds}; {attributes}"))
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str, headers: &HeaderMap) -> Option<T> {
        let start = format!("{}-{name}=", self.prefix);
        let mut cookies = headers.get_all(COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
        let text = cookies.find_map(|cookie| cookie.trim_ascii().strip_prefix(start.as_bytes()))?;
        let sealed = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
        let (expires, value): (i64, T) = self.app.key.try_unseal(&format!("cookie/{name}"), &sealed)?;
        if expires > now() { Some(value) } else { None }
    }
}

/// Calls the API with a token, which nothing has checked yet.
pub(super) struct Client {
    api: Api,
    secret: String,
    pub frame: Frame,
}

type Call<'a, R> = BoxFuture<'a, Result<Response<R>, Status>>;

impl Client {
    pub fn new(console: &Console, secret: String) -> Self {
        Self { api: console.api.clone(), secret, frame: Frame::default() }
    }

    pub async fn call<'a, T, R>(
        &'a self,
        route: impl FnOnce(&'a Api, Request<T>) -> Call<'a, R>,
        message: T,
    ) -> Answer<R> {
        let header = format!("Bearer {}", self.secret).parse();
        let mut request = Request::new(message);
        let header = header.map_err(|_| self.fail(Status::unauthenticated("that is not a token")))?;
        request.metadata_mut().insert("authorization", header);
        Ok(route(&self.api, request).await.map_err(|status| self.fail(status))?.into_inner())
    }

    /// The first `limit` messages of a stream.
    pub async fn collect<T>(&self, stream: BoxStream<'static, Result<T, Status>>, limit: usize) -> Answer<Vec<T>> {
        stream.take(limit).try_collect().await.map_err(|status| self.fail(status))
    }

    pub fn fail(&self, status: Status) -> Failure {
        Failure::new(&self.frame, status)
    }
}

impl FromRequestParts<Console> for Client {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, console: &Console) -> Answer<Self> {
        // After a sign-in a visitor comes back to this page, and a form's action is no page.
        let uri = if parts.method.is_safe() {
            Some(parts.uri.clone())
        } else {
            parts.headers.get(REFERER).and_then(|referer| Uri::try_from(referer.as_bytes()).ok())
        };
        let path = uri.as_ref().and_then(Uri::path_and_query).map_or("/", |path| path.as_str()).to_owned();
        let frame = Frame { visitor: None, path };
        match console.cookies.get(SESSION, &parts.headers) {
            Some(secret) => Ok(Self { frame, ..Self::new(console, secret) }),
            None => Err(Failure::new(&frame, Status::unauthenticated("there is no session"))),
        }
    }
}

/// A client whose token is valid.
pub(super) struct Session {
    client: Client,
    pub token: proto::Token,
}

impl std::ops::Deref for Session {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl FromRequestParts<Console> for Session {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, console: &Console) -> Answer<Self> {
        let mut client = Client::from_request_parts(parts, console).await?;
        let token = client.call(SignIn::get_token, proto::GetTokenRequest {}).await?;
        client.frame.visitor = Some(Visitor { name: token.name().to_owned(), tenant: token.tenant.clone() });
        Ok(Self { client, token })
    }
}

impl Session {
    pub fn is_operator(&self) -> bool {
        self.token.tenant.is_empty()
    }

    /// Whether to offer what takes this right. The API decides whether it is done.
    pub fn may(&self, right: Right, stack: &str) -> bool {
        let allows = |scope: &proto::Scope| {
            scope.rights().any(|it| it == right) && scope.stacks.iter().any(|it| WildMatch::new(it).matches(stack))
        };
        self.token.rights().any(|it| it == right)
            && (self.token.scopes.is_empty() || self.token.scopes.iter().any(allows))
    }

    /// A protected stack's recovery starts as a preview.
    pub fn may_recover(&self, stack: &proto::Stack) -> bool {
        let name = stack.full_name();
        self.may(Right::Update, &name) || (stack.protected && self.may(Right::Preview, &name))
    }
}
