//! Following an operation's events across lost connections.

use std::time::Duration;

use futures::stream;
use tokio::time::Instant;
use tonic::Streaming;

use crate::patience::{Patience, RetryPolicy};
use crate::wire::WatchOperationRequest;
use crate::{Client, Detail, Error, ErrorKind, Event, Items, Operation, Phase, Result};

/// A stream that has stayed open this long shows that the service was back, even if it sent no event.
const STABLE_AFTER: Duration = Duration::from_secs(5);

/// Watching.
impl Client {
    /// Gives an operation's events after the cursor `after`, or all of them for 0, as they happen. The last is
    /// [`Detail::Finished`].
    ///
    /// When the connection drops or the service restarts, it goes on from where it was, with no event lost or repeated.
    /// Each outage gets the client's whole patience.
    ///
    /// ```no_run
    /// # async fn example(client: wardian_client::Client, id: &str) -> wardian_client::Result<()> {
    /// let mut events = client.watch_operation(id, 0);
    /// while let Some(event) = events.try_next().await? {
    ///     if let Some(wardian_client::Detail::Log(log)) = event.detail {
    ///         println!("{}: {:?}", event.cursor, log.message);
    ///     }
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub fn watch_operation(&self, id: &str, after: u64) -> Items<Event> {
        let request = WatchOperationRequest { id: id.to_owned(), after, only_past: false };
        let watch = Watch { client: self.clone(), request, patience: self.patience(), open: None, is_over: false };
        Items::new(stream::try_unfold(Some(watch), |watch| async move {
            let Some(mut watch) = watch else { return Ok(None) };
            let Some(event) = watch.next().await? else { return Ok(None) };
            let is_last = matches!(event.detail, Some(Detail::Finished(_)));
            let rest = if is_last { None } else { Some(watch) };
            Ok(Some((event, rest)))
        }))
    }

    /// Waits for an operation to finish, whatever its verdict.
    pub async fn wait(&self, id: &str) -> Result<Operation> {
        let mut events = self.watch_operation(id, 0);
        while let Some(event) = events.try_next().await? {
            if let Some(Detail::Finished(operation)) = event.detail {
                return Ok(operation);
            }
        }
        self.get_operation(id).await
    }
}

struct Watch {
    client: Client,
    request: WatchOperationRequest,
    patience: Patience,
    /// The open stream, and when it was opened.
    open: Option<(Streaming<Event>, Instant)>,
    /// Whether the operation had finished before the stream was opened. If so, no event follows the stream's end.
    is_over: bool,
}

impl Watch {
    async fn next(&mut self) -> Result<Option<Event>> {
        loop {
            let outcome = self.receive().await;
            if let Ok(Some(event)) = outcome {
                self.request.after = event.cursor;
                self.patience.reset();
                return Ok(Some(event));
            }
            if self.open.take().is_some_and(|(_, opened)| opened.elapsed() >= STABLE_AFTER) {
                self.patience.reset();
            }
            let error = match outcome {
                Err(error) => error,
                Ok(_) if self.is_over => return Ok(None),
                // Either the cursor is past the last event, or the stream was closed early. One more try tells which.
                Ok(_) if self.client.get_operation(&self.request.id).await?.phase() == Phase::Finished => {
                    self.is_over = true;
                    continue;
                }
                Ok(_) => Error::new(ErrorKind::Connection, "the service ended the watch before the operation ended"),
            };
            self.patience.back_off(error, RetryPolicy::Safe).await?;
        }
    }

    async fn receive(&mut self) -> Result<Option<Event>> {
        let (events, _) = match &mut self.open {
            Some(open) => open,
            closed => {
                let response = self.client.stacks().watch_operation(self.request.clone()).await;
                closed.insert((response.map_err(Error::from_status)?.into_inner(), Instant::now()))
            }
        };
        events.message().await.map_err(Error::from_status)
    }
}
