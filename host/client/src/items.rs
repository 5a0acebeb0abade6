//! The stream of items that a listing or streaming call returns.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures::stream::{BoxStream, Stream, StreamExt, TryStreamExt};

use crate::Result;

/// Items that the service sends over time, or in pages. No request is sent until the first item is awaited.
///
/// It is also a [`Stream`]. It ends after an error, and dropping it ends the call.
///
/// ```no_run
/// # async fn example(client: wardian_client::Client) -> wardian_client::Result<()> {
/// let mut stacks = client.list_stacks();
/// while let Some(stack) = stacks.try_next().await? {
///     println!("{:?}", stack.name);
/// }
/// let components = client.list_components().into_vec().await?;
/// # Ok(())
/// # }
/// ```
#[must_use = "nothing is sent until an item is asked for"]
pub struct Items<T>(Option<BoxStream<'static, Result<T>>>);

impl<T> Items<T> {
    pub(crate) fn new(stream: impl Stream<Item = Result<T>> + Send + 'static) -> Self {
        Self(Some(stream.boxed()))
    }

    /// The next item, or `None` after the last. Dropping this future, as `select!` does, loses no item.
    pub async fn try_next(&mut self) -> Result<Option<T>> {
        self.next().await.transpose()
    }

    /// All the items that are left.
    pub async fn into_vec(self) -> Result<Vec<T>> {
        self.try_collect().await
    }
}

impl<T> Stream for Items<T> {
    type Item = Result<T>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Some(stream) = &mut self.0 else { return Poll::Ready(None) };
        let polled = stream.poll_next_unpin(context);
        if matches!(polled, Poll::Ready(None | Some(Err(_)))) {
            self.0 = None;
        }
        polled
    }
}

impl<T> fmt::Debug for Items<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Items").finish_non_exhaustive()
    }
}
