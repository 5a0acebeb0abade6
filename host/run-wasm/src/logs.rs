//! Sends a run's log to the engine, one message at a time so that it keeps its order.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures::future::BoxFuture;
use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::Link;
use wardian_proto::{CallError, LogRequest, LogSeverity, Reply, Request};
use wardian_report::Style;

/// With a backlog of this size the guest is paused, so the backlog exceeds it by at most one time slice's output.
const MAX_BACKLOG_BYTES: usize = 256 << 10;

/// What a message counts for besides its text, so that empty lines fill the backlog too.
const MESSAGE_OVERHEAD_BYTES: usize = 256;

/// Once this many messages are queued, lines of output are joined. The CLI takes only some hundreds a second.
const MAX_SEPARATE_MESSAGES: usize = 100;

/// How long a cancelled run waits for the engine to take its messages. The engine gives a plugin five seconds to end.
const GRACE: Duration = Duration::from_secs(1);

/// A log message whose text comes from outside, and so must not act on the terminal or on the CLI.
pub fn log_request(severity: LogSeverity, text: &str) -> LogRequest {
    LogRequest { severity: severity.into(), message: Style::Pulumi.quote(text), ..Default::default() }
}

pub(crate) struct Logs {
    link: Arc<dyn Link>,
    backlog: VecDeque<LogRequest>,
    backlog_bytes: usize,
    sending: Option<BoxFuture<'static, Reply>>,
    /// Whether some message was not taken since the last flush.
    dropped: bool,
}

impl Logs {
    pub(crate) fn new(link: Arc<dyn Link>) -> Self {
        Self { link, backlog: VecDeque::new(), backlog_bytes: 0, sending: None, dropped: false }
    }

    /// Queues a message that is quoted already.
    pub(crate) fn push(&mut self, mut log: LogRequest) {
        // The CLI shows a URN's name as it is.
        if Style::Pulumi.quote(&log.urn) != log.urn {
            log.urn.clear();
        }
        let flooded = self.backlog.len() >= MAX_SEPARATE_MESSAGES && log.severity() == LogSeverity::Info;
        self.backlog_bytes += log.message.len();
        match self.backlog.back_mut() {
            Some(last) if flooded && last.severity == log.severity && last.urn == log.urn => {
                last.message.extend(["\n", &log.message]);
                self.backlog_bytes += 1;
            }
            _ => {
                self.backlog.push_back(log);
                self.backlog_bytes += MESSAGE_OVERHEAD_BYTES;
            }
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.backlog_bytes >= MAX_BACKLOG_BYTES
    }

    /// Sends what it can, and is ready when nothing is left.
    pub(crate) fn poll(&mut self, context: &mut Context<'_>) -> Poll<()> {
        loop {
            if let Some(sending) = &mut self.sending {
                match ready!(sending.as_mut().poll(context)) {
                    Ok(_) => {}
                    Err(CallError::Refused { .. }) => self.dropped = true,
                    Err(CallError::Lost(_)) => self.discard(),
                }
                self.sending = None;
            }
            let Some(log) = self.backlog.pop_front() else { return Poll::Ready(()) };
            self.backlog_bytes -= log.message.len() + MESSAGE_OVERHEAD_BYTES;
            self.sending = Some(self.link.call(Request::Log(log)));
        }
    }

    /// Empties the backlog, and says whether the engine took every message since the last flush.
    pub(crate) async fn flush(&mut self, cancellation: &CancellationToken) -> bool {
        let grace_period = async {
            cancellation.cancelled().await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            () = poll_fn(|context| self.poll(context)) => {}
            () = grace_period => self.discard(),
        }
        !std::mem::take(&mut self.dropped)
    }

    fn discard(&mut self) {
        self.backlog.clear();
        self.backlog_bytes = 0;
        self.sending = None;
        self.dropped = true;
    }
}
