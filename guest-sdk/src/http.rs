//! HTTP requests, which the host sends to the hosts that the runtime option `grants.http` lists.
//!
//! ```
//! use wardian::prelude::*;
//!
//! fn releases(token: Output<String>) -> Output<String> {
//!     let request = wardian::http::get("https://api.example.com/releases");
//!     request.header("authorization", interpolate!("Bearer {token}")).text()
//! }
//! ```

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};

use crate::boundary::wit::QueryKind;
use crate::{Invoke, Output, Result, Value};

/// A request that is sent once all of its parts are known, in previews too. Any part may be an output.
///
/// Its result is secret if a part is. A redirect is followed if its host is granted too.
#[must_use = "finish it with `.send()`, `.text()` or `.json()`: a request that is declared and dropped fails the run"]
pub struct Request(Invoke);

/// Declares a `GET` request.
#[track_caller]
pub fn get(url: impl Serialize) -> Request {
    Request::new("GET", url)
}

/// Declares a `POST` request.
#[track_caller]
pub fn post(url: impl Serialize) -> Request {
    Request::new("POST", url)
}

impl Request {
    /// Declares a request with any method.
    #[track_caller]
    pub fn new(method: &str, url: impl Serialize) -> Self {
        Self(Invoke::declare(QueryKind::Host, "http").input("method", method).input("url", url))
    }

    /// Sets a header.
    pub fn header(mut self, name: &str, value: impl Serialize) -> Self {
        self.0.inputs.map_mut("headers").map(|headers| headers.set(name.to_ascii_lowercase(), value));
        self
    }

    /// Sets the body to a string or a [`ByteString`](crate::ByteString).
    pub fn body(self, body: impl Serialize) -> Self {
        Self(self.0.input("body", body))
    }

    /// Sets the body to a value as JSON, and the header `content-type` to match.
    pub fn json_body(self, body: impl Serialize) -> Self {
        Self(self.0.input("json", body))
    }

    /// Gives the response, whatever its status.
    pub fn send(self) -> Output<Response> {
        self.0.call()
    }

    /// Gives the response's text, and fails unless its status is a success.
    pub fn text(self) -> Output<String> {
        self.0.input("expect", "text").call_for(Some("body"))
    }

    /// Reads the response's JSON as any type that it fits, and fails unless its status is a success.
    pub fn json<T: DeserializeOwned + 'static>(self) -> Output<T> {
        self.0.input("expect", "json").call_for(Some("body"))
    }
}

/// What a server answered.
#[derive(Debug, Clone)]
pub struct Response {
    status: u16,
    headers: BTreeMap<String, Value>,
    body: Vec<u8>,
}

impl Response {
    /// Its status, such as 200.
    pub fn status(&self) -> u16 {
        self.status
    }

    /// A header, by its name in any case. One that came several times is joined with commas.
    pub fn header(&self, name: &str) -> Option<&str> {
        match self.headers.get(&name.to_ascii_lowercase())? {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// Its body.
    pub fn bytes(&self) -> &[u8] {
        &self.body
    }

    /// Its body, which must be UTF-8.
    #[track_caller]
    pub fn text(&self) -> Result<&str> {
        Ok(str::from_utf8(&self.body)?)
    }
}

impl<'de> Deserialize<'de> for Response {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut parts = BTreeMap::<String, Value>::deserialize(deserializer)?;
        let body = match parts.remove("body") {
            Some(Value::String(text)) => text.into_bytes(),
            Some(Value::Bytes(bytes)) => bytes,
            _ => Vec::new(),
        };
        match (parts.remove("status"), parts.remove("headers")) {
            (Some(Value::Number(status)), Some(Value::Map(headers))) => {
                Ok(Self { status: status as u16, headers, body })
            }
            _ => Err(D::Error::custom("it is no HTTP response")),
        }
    }
}
