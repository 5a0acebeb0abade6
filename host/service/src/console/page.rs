//! What all pages share: their frame, the escaping of their text, and the page that says why one failed.

use std::fmt;

use askama::Template;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use tokio::sync::{Semaphore, SemaphorePermit};
use tonic::{Code, Status};
use wardian_report::printable;

use super::fields::query;

pub(super) type Answer<T = Response> = Result<T, Failure>;

/// Every value in a template goes through it. Markup stays text, and a control character becomes a visible one.
#[derive(Clone, Copy)]
pub(crate) struct Escaper;

impl askama::filters::Escaper for Escaper {
    fn write_escaped_str<W: fmt::Write>(&self, out: W, text: &str) -> fmt::Result {
        askama::filters::Html.write_escaped_str(out, &printable(text))
    }
}

/// What the bar at the top of a page shows.
#[derive(Clone, Default)]
pub(super) struct Frame {
    pub visitor: Option<Visitor>,
    /// The page's path and query. For a form that was sent, it is the page that had the form.
    pub path: String,
}

#[derive(Clone)]
pub(super) struct Visitor {
    pub name: String,
    /// Empty for an operator.
    pub tenant: String,
}

impl Frame {
    /// Each section's link and name, and whether this page is in it.
    pub fn sections(&self) -> Vec<(&'static str, &'static str, bool)> {
        let sections: &[_] = match &self.visitor {
            None => &[],
            Some(visitor) if visitor.tenant.is_empty() => {
                &[("/tenants", "Tenants"), ("/queue", "Queue"), ("/tokens", "Tokens"), ("/audit", "Audit log")]
            }
            Some(_) => &[("/", "Stacks"), ("/operations", "Operations"), ("/audit", "Audit log")],
        };
        let current = sections.iter().rfind(|(link, _)| self.path.starts_with(link));
        sections.iter().map(|section| (section.0, section.1, Some(section) == current)).collect()
    }
}

/// Rendering a long page takes a while, so it has a thread of its own.
pub(super) async fn render(page: impl Template + Send + 'static) -> Answer {
    let Ok(Ok(html)) = tokio::task::spawn_blocking(move || page.render()).await else {
        return Err(Failure::without_session(Status::internal("the page could not be made")));
    };
    let Ok(_room) = ROOM.try_acquire_many((html.len() >> 20) as u32) else {
        return Err(Failure::without_session(Status::unavailable("too many large pages are being sent")));
    };
    Ok(Html(Bytes::from_owner(UnsentPage { html, _room })).into_response())
}

/// The mebibytes of pages that browsers have not taken yet. A page of less than one takes none, and is never refused.
static ROOM: Semaphore = Semaphore::const_new(512);

struct UnsentPage {
    html: String,
    _room: SemaphorePermit<'static>,
}

impl AsRef<[u8]> for UnsentPage {
    fn as_ref(&self) -> &[u8] {
        self.html.as_bytes()
    }
}

pub(super) fn redirect(path: &str) -> Answer {
    Ok(Redirect::to(path).into_response())
}

pub(super) async fn no_such_page() -> Failure {
    Failure::without_session(Status::not_found("there is no page at this address"))
}

#[derive(Template)]
#[template(path = "failure.html")]
pub(super) struct Failure {
    frame: Box<Frame>,
    pub status: Status,
}

impl Failure {
    pub fn new(frame: &Frame, status: Status) -> Self {
        Self { frame: Box::new(frame.clone()), status }
    }

    pub fn without_session(status: Status) -> Self {
        Self::new(&Frame::default(), status)
    }

    /// Its HTTP status, its title, and what to do next.
    fn explain(&self) -> (StatusCode, &'static str, &'static str) {
        match self.status.code() {
            Code::NotFound => {
                let help = "It may have been removed, or belong to another tenant. Check the address.";
                (StatusCode::NOT_FOUND, "Not found", help)
            }
            Code::PermissionDenied => {
                let help = "Nothing was changed. Ask someone who has the right, or sign in as someone else.";
                (StatusCode::FORBIDDEN, "Not allowed", help)
            }
            Code::InvalidArgument => {
                (StatusCode::BAD_REQUEST, "Not understood", "Go back, and correct what you entered.")
            }
            Code::FailedPrecondition | Code::Aborted | Code::AlreadyExists => {
                (StatusCode::CONFLICT, "Not possible now", "Nothing was changed. Go back to see how things stand.")
            }
            Code::ResourceExhausted => {
                let help = "Try again in a moment. If it goes on, ask the operator about your quotas.";
                (StatusCode::TOO_MANY_REQUESTS, "Over a quota", help)
            }
            Code::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, "Not available", "Try again in a moment."),
            _ => {
                let help = "Try again. If it goes on, the operator will find the cause in the service's log.";
                (StatusCode::INTERNAL_SERVER_ERROR, "Something went wrong", help)
            }
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        if self.status.code() == Code::Unauthenticated {
            return Redirect::to(&format!("/sign-in{}", query([("next", &*self.frame.path)]))).into_response();
        }
        (self.explain().0, Html(self.render().unwrap_or_default())).into_response()
    }
}
