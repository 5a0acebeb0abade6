//! The one loop of a run.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::stream::{BoxStream, FuturesUnordered};
use futures::{FutureExt, StreamExt};
use tempfile::TempDir;
use tokio::sync::oneshot;
use tokio::time::Sleep;
use wardian_engine_grpc::{CallbackCall, Inbox, Link};
use wardian_proto::{LogRequest, LogSeverity, Reply, Request};
use wardian_recording::Recorder;
use wardian_run::contract::CallId;
use wardian_run::host_call::{HostCall, HostCallError, HostCallOutput};
use wardian_run::{Command, Ticket, Verdict};
use wardian_sandbox::SharedRun;

use crate::control::{Control, InspectRequest};
use crate::engine_stop::EngineStop;
use crate::guest::{GuestDriver, GuestPoll};
use crate::host_calls::HostCalls;
use crate::logs::{Logs, log_request};
use crate::timers::Timers;

const PROBE_INTERVAL: Duration = Duration::from_secs(5);

/// Two hours, which is longer than providers' usual timeouts for a step.
const MAX_PROBES: u32 = 1440;

/// How long an engine that takes no more calls gets to end those that are left.
const LAST_REPLIES: Duration = Duration::from_millis(500);

pub(crate) struct Driver {
    run: SharedRun,
    /// Is told of each input just before the run is.
    recorder: Recorder,
    guest: GuestDriver,
    link: Arc<dyn Link>,
    inputs: BoxStream<'static, DriverInput>,
    logs: Logs,
    calls: FuturesUnordered<BoxFuture<'static, (Ticket, Reply)>>,
    host_calls: HostCalls,
    running_host_calls: FuturesUnordered<BoxFuture<'static, (Ticket, Result<HostCallOutput, HostCallError>)>>,
    /// The end of the run's wall time, until that has come or the verdict is in.
    deadline: Option<Pin<Box<Sleep>>>,
    /// The signal to shut down, while the logs before it are still on their way.
    held_shutdown: Option<Ticket>,
    /// Where to send the answer to each callback that is under way.
    answers: HashMap<CallId, oneshot::Sender<Result<Bytes, String>>>,
    timers: Timers,
    engine_stop: EngineStop,
}

/// An input that comes without the run having asked for it.
enum DriverInput {
    Cancellation,
    Callback(CallbackCall),
    Inspect(InspectRequest),
}

/// Merges the sources of inputs. A cancellation comes before the others, and only once.
fn inputs(inbox: Inbox, control: Control) -> BoxStream<'static, DriverInput> {
    let inputs = futures::stream::unfold((inbox, control, false), |(mut inbox, mut control, cancelled)| async move {
        let input = tokio::select! {
            biased;
            () = control.cancellation.cancelled(), if !cancelled => DriverInput::Cancellation,
            call = inbox.recv() => DriverInput::Callback(call),
            Some(request) = control.inspect_requests.recv() => DriverInput::Inspect(request),
        };
        let cancelled = cancelled || matches!(input, DriverInput::Cancellation);
        Some((input, (inbox, control, cancelled)))
    });
    inputs.boxed()
}

impl Driver {
    pub(crate) fn new(
        run: SharedRun,
        guest: GuestDriver,
        link: Arc<dyn Link>,
        host_calls: HostCalls,
        inbox: Inbox,
        control: Control,
    ) -> Self {
        let recorder = control.recorder.clone();
        let logs = Logs::new(Arc::clone(&link));
        let wall_time = run.lock().settings().limits.wall_time;
        Self {
            host_calls,
            running_host_calls: FuturesUnordered::new(),
            deadline: Some(Box::pin(tokio::time::sleep(wall_time))),
            run,
            recorder,
            guest,
            link,
            inputs: inputs(inbox, control),
            logs,
            calls: FuturesUnordered::new(),
            held_shutdown: None,
            answers: HashMap::new(),
            timers: Timers::new(),
            engine_stop: EngineStop::default(),
        }
    }

    /// Runs to the verdict, and hands over the logs that are still to be sent.
    ///
    /// The guest and unanswered callbacks are dropped then, and the scratch folder is removed, unless the verdict lingers.
    pub(crate) async fn drive(mut self, scratch: Option<TempDir>) -> (Verdict, EngineStop, Logs) {
        // The first call to the engine is sent before the guest starts, so that the engine answers it meanwhile.
        let mut is_first = true;
        let verdict = poll_fn(|context| {
            if is_first {
                context.waker().wake_by_ref();
            }
            self.poll(context, std::mem::take(&mut is_first))
        });
        let verdict = verdict.await;
        if self.engine_stop.is_closed {
            _ = tokio::time::timeout(LAST_REPLIES, self.observe_last_replies()).await;
        }
        let engine_stop = std::mem::take(&mut self.engine_stop);
        self.calls = FuturesUnordered::new();
        self.held_shutdown = None;
        self.deadline = None;
        let logs = std::mem::replace(&mut self.logs, Logs::new(Arc::clone(&self.link)));
        if verdict.lingers {
            let probes = if verdict.succeeded { u32::MAX } else { MAX_PROBES };
            tokio::spawn(self.linger(probes, scratch));
        }
        (verdict, engine_stop, logs)
    }

    async fn observe_last_replies(&mut self) {
        while let Some((ticket, reply)) = self.calls.next().await {
            self.engine_stop.observe(&self.run.lock(), ticket, &reply);
        }
    }

    /// Serves callbacks until the engine is gone. The engine gives no notice of that, so it is probed now and then with
    /// an empty log message.
    async fn linger(mut self, probes: u32, _scratch: Option<TempDir>) {
        let link = Arc::clone(&self.link);
        let probe = || Request::Log(LogRequest { ephemeral: true, ..log_request(LogSeverity::Debug, "") });
        let engine_gone = async {
            for _ in 0..probes {
                tokio::time::sleep(PROBE_INTERVAL).await;
                if link.call(probe()).await.is_err() {
                    break;
                }
            }
        };
        tokio::select! {
            _ = poll_fn(|context| self.poll(context, false)) => {}
            () = engine_gone => {}
        }
    }

    /// A guest that is `suspended` has to wait for the next poll.
    fn poll(&mut self, context: &mut Context<'_>, mut suspended: bool) -> Poll<Verdict> {
        loop {
            // All that is ready goes in before the guest's next turn, which then delivers it as one batch.
            loop {
                while let Poll::Ready(Some(input)) = self.inputs.poll_next_unpin(context) {
                    self.receive(input);
                }
                if let Some(verdict) = self.run_commands() {
                    return Poll::Ready(verdict);
                }
                if !self.poll_completions(context) {
                    break;
                }
            }
            // What a guest declares before its stack is registered piles up, and then goes out all at once.
            let is_early = self.guest.is_busy() && self.run.lock().is_registering_stack();
            if suspended || is_early || self.logs.is_full() {
                return Poll::Pending;
            }
            match self.guest.poll(context) {
                GuestPoll::Idle => return Poll::Pending,
                GuestPoll::Suspended => suspended = true,
                GuestPoll::Returned => {}
            }
        }
    }

    fn receive(&mut self, input: DriverInput) {
        match input {
            // The run finishes at once, before any call that has not left yet is polled.
            DriverInput::Cancellation => {
                self.recorder.cancelled();
                self.run.lock().cancel();
            }
            DriverInput::Callback(CallbackCall { token, request, reply }) => {
                self.recorder.engine_called(&token, &request);
                let call = self.run.lock().engine_called(&token, request);
                self.answers.insert(call, reply);
            }
            DriverInput::Inspect(request) => self.guest.inspect(request),
        }
    }

    /// Carries out the run's commands. A call to the engine only starts when it is polled.
    fn run_commands(&mut self) -> Option<Verdict> {
        loop {
            let command = self.run.lock().next_command()?;
            self.recorder.record_command(&command);
            match command {
                Command::Engine(ticket, Request::Shutdown) => self.held_shutdown = Some(ticket),
                Command::Engine(ticket, request) => self.call(ticket, request),
                Command::Log(log) => {
                    let quoted = log_request(log.severity(), &log.message);
                    self.logs.push(LogRequest { message: quoted.message, ..log });
                }
                Command::Answer(call, result) => {
                    if let Some(reply) = self.answers.remove(&call) {
                        // The engine may have stopped waiting.
                        let _ = reply.send(result);
                    }
                }
                Command::HostCall(ticket, host_call) => self.start_host_call(ticket, host_call),
                Command::StartTimer(timer, delay) => self.timers.start(timer, delay),
                Command::CancelTimer(timer) => self.timers.cancel(timer),
                Command::Finish(verdict) => return Some(verdict),
            }
        }
    }

    fn call(&mut self, ticket: Ticket, request: Request) {
        self.calls.push(self.link.call(request).map(move |reply| (ticket, reply)).boxed());
    }

    fn start_host_call(&mut self, ticket: Ticket, host_call: HostCall) {
        let result = self.host_calls.perform(host_call);
        self.running_host_calls.push(result.map(move |result| (ticket, result)).boxed());
    }

    /// Feeds in the replies, host calls and timers that are ready, and says whether there were any.
    fn poll_completions(&mut self, context: &mut Context<'_>) -> bool {
        if self.logs.poll(context).is_ready()
            && let Some(ticket) = self.held_shutdown.take()
        {
            self.call(ticket, Request::Shutdown);
        }
        let mut any_ready = false;
        while let Poll::Ready(Some((ticket, reply))) = self.calls.poll_next_unpin(context) {
            self.recorder.engine_replied(ticket, &reply);
            let mut run = self.run.lock();
            self.engine_stop.observe(&run, ticket, &reply);
            run.engine_replied(ticket, reply);
            any_ready = true;
        }
        while let Poll::Ready(Some((ticket, result))) = self.running_host_calls.poll_next_unpin(context) {
            self.recorder.host_call_ended(ticket, &result);
            self.run.lock().host_call_ended(ticket, result);
            any_ready = true;
        }
        if self.deadline.take_if(|deadline| deadline.as_mut().poll(context).is_ready()).is_some() {
            self.recorder.ran_out_of_time();
            self.run.lock().ran_out_of_time();
            any_ready = true;
        }
        while let Poll::Ready(timer) = self.timers.poll(context) {
            self.recorder.timer_fired(timer);
            self.run.lock().timer_fired(timer);
            any_ready = true;
        }
        any_ready
    }
}
