//! The fields of a URL's query, and those of a form.

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{FromRequest, Request};
use url::form_urlencoded;

use crate::proto;

const PAGE_SIZE: u32 = 100;

pub(super) struct Fields {
    pairs: Vec<(String, String)>,
    /// Whether they came by POST, which no link and no other site can cause.
    pub is_posted: bool,
}

impl<S: Send + Sync> FromRequest<S> for Fields {
    type Rejection = BytesRejection;

    async fn from_request(request: Request, state: &S) -> Result<Self, BytesRejection> {
        let is_posted = !request.method().is_safe();
        let query = request.uri().query().unwrap_or_default().to_owned();
        let body = if is_posted { Bytes::from_request(request, state).await? } else { Bytes::new() };
        let pairs = form_urlencoded::parse(&body).chain(form_urlencoded::parse(query.as_bytes()));
        Ok(Self { pairs: pairs.map(|(name, value)| (name.into_owned(), value.into_owned())).collect(), is_posted })
    }
}

impl Fields {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.pairs.iter().filter(move |(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    /// The field as it was typed, but for spaces around it. It is empty if it is absent.
    pub fn text(&self, name: &str) -> String {
        self.all(name).next().unwrap_or_default().trim().to_owned()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.text(name).parse().ok()
    }

    pub fn has(&self, name: &str) -> bool {
        !self.text(name).is_empty()
    }

    pub fn page(&self) -> Option<proto::Page> {
        Some(proto::Page { size: PAGE_SIZE, token: self.text("page") })
    }

    /// A link to the next page of the same list, unless `token` is empty.
    pub fn next_page(&self, token: &str) -> Option<String> {
        if token.is_empty() {
            return None;
        }
        let kept = self.pairs.iter().filter(|(name, _)| name != "page").map(|(name, value)| (&**name, &**value));
        Some(query(kept.chain([("page", token)])))
    }
}

/// `?`, and then these fields.
pub(super) fn query<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    form_urlencoded::Serializer::for_suffix("?".to_owned(), 1).extend_pairs(pairs).finish()
}
