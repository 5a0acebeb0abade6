//! HTTP requests. Wardian sends them for the program, and only to the hosts that the runtime option `grants.http`
//! lists.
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

/// An HTTP request. It is sent once all of its parts are known, even in a preview. Any part may be an output.
///
/// The result is secret if any part of the request is secret. A redirect is followed if its target host is granted too.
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
        if let Some(headers) = self.0.inputs.map_mut("headers") {
            headers.set(name.to_ascii_lowercase(), value);
        }
        self
    }

    /// Sets the body to a string or a [`ByteString`](crate::ByteString).
    pub fn body(self, body: impl Serialize) -> Self {
        Self(self.0.input("body", body))
    }

    /// Sets the body to a value encoded as JSON, and sets the header `content-type` to match.
    pub fn json_body(self, body: impl Serialize) -> Self {
        Self(self.0.input("json", body))
    }

    /// Sends the request and returns the response, whatever its status.
    pub fn send(self) -> Output<Response> {
        self.0.call()
    }

    /// Sends the request and returns the response's body as text. The output fails unless the status is a success.
    pub fn text(self) -> Output<String> {
        self.0.input("expect", "text").call_for(Some("body"))
    }

    /// Sends the request and deserializes the response's JSON body into a `T`. The output fails unless the status is a
    /// success.
    pub fn json<T: DeserializeOwned + 'static>(self) -> Output<T> {
        self.0.input("expect", "json").call_for(Some("body"))
    }
}

/// A server's response to a [`Request`].
#[derive(Debug, Clone)]
pub struct Response {
    status: u16,
    headers: BTreeMap<String, Value>,
    body: Vec<u8>,
}

impl Response {
    /// The status code, such as 200.
    pub fn status(&self) -> u16 {
        self.status
    }

    /// The value of a header. The name is case-insensitive. The values of a repeated header are joined with commas.
    pub fn header(&self, name: &str) -> Option<&str> {
        match self.headers.get(&name.to_ascii_lowercase())? {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// The body as bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.body
    }

    /// The body as text. Returns an error if the body is not UTF-8.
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
