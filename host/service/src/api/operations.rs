//! Getting, listing, inspecting and cancelling operations.

use serde_json::json;
use tonic::{Code, Status};
use wardian_service_operation::{OperationOutcome, Verdict};
use wardian_service_store::{Filter, Operation, Phase, Records, Stack, Stop};

use super::admission::stack_name;
use super::door::{Bearer, Caller};
use super::error::{Result, internal, not_found, refuse};
use super::paging::Page;
use super::submit::right_for;
use crate::audit::Actor;
use crate::proto::{self, Right};
use crate::shown;
use crate::work::finish;

pub(super) fn needs_recovery(Stack { name, interrupted_by, .. }: &Stack) -> String {
    format!(
        "the operation `{interrupted_by}` was cut off; look at its pending steps, then run `wardian recover {name}`"
    )
}

impl Caller {
    fn operation(&self, records: &mut Records, id: &str) -> Result<Operation> {
        records.tenants_operation(&self.tenant.name, id)?.ok_or_else(|| not_found("operation", id))
    }

    /// A token that may not read can still follow what it submitted.
    pub(super) fn visible_operation(&self, records: &mut Records, id: &str) -> Result<Operation> {
        let operation = self.operation(records, id)?;
        if operation.token != self.token.id {
            self.require(&[Right::Read])?;
        }
        Ok(operation)
    }

    pub(super) fn show(&self, records: &mut Records, operation: &Operation) -> Result<proto::Operation> {
        let mut shown = shown::operation(operation);
        if operation.token != self.token.id && self.require(&[Right::Read]).is_err() {
            (shown.message, shown.changes, shown.reports, shown.denials, shown.pending_steps) = Default::default();
        }
        if operation.phase == Phase::Queued && !operation.kind.suits_an_interrupted_stack() {
            let stack = records.stack(&operation.tenant, &operation.stack)?.filter(|it| !it.interrupted_by.is_empty());
            shown.message =
                stack.map(|stack| format!("it waits, since {}", needs_recovery(&stack))).unwrap_or_default();
        }
        Ok(shown)
    }

    pub async fn get_operation(self, request: proto::GetOperationRequest) -> Result<proto::Operation> {
        self.read(move |records, caller| {
            let operation = caller.visible_operation(records, &request.id)?;
            caller.show(records, &operation)
        })
        .await
    }

    pub async fn list_operations(self, request: proto::ListOperationsRequest) -> Result<proto::ListOperationsResponse> {
        let phase = shown::PHASES.iter().find(|(_, shown)| *shown == request.phase()).map(|(phase, _)| *phase);
        let stack = request.stack.map(|stack| stack_name(Some(stack))).transpose()?;
        let (filter, page) = (Filter { stack: stack.map(|stack| stack.to_string()), phase }, Page::new(request.page)?);
        let before = if page.after.is_empty() { i64::MAX } else { page.after.parse().map_err(|_| Page::unknown())? };
        self.read(move |records, caller| {
            let found = records.operations(&caller.tenant.name, &filter, before, page.most())?;
            let (operations, next_page) = page.cut(found, |operation| operation.sequence.to_string());
            let brief = |it| proto::Operation { reports: Vec::new(), denials: Vec::new(), ..it };
            let operations = operations.map(|it| caller.show(records, &it).map(brief)).collect::<Result<_>>()?;
            Ok(proto::ListOperationsResponse { operations, next_page })
        })
        .await
    }

    pub async fn inspect_operation(
        self,
        request: proto::InspectOperationRequest,
    ) -> Result<proto::InspectOperationResponse> {
        let operation = self.read(move |records, caller| caller.visible_operation(records, &request.id)).await?;
        if operation.phase != Phase::Running {
            let message =
                format!("the operation is {}, and only a running one has a wait graph", operation.phase.word());
            return refuse(Code::FailedPrecondition, message);
        }
        let _turn = self.throttle.heavy.lock().await;
        let graph = self.api.dispatch.wait_graph(&operation).await;
        let graph = graph.ok_or_else(|| Status::unavailable("the operation's worker does not answer"))?;
        Ok(proto::InspectOperationResponse { graph_json: serde_json::to_string(&graph).map_err(internal)? })
    }

    /// As a task of its own, the worker is told even if the caller hangs up.
    pub async fn cancel_operation(self, request: proto::CancelOperationRequest) -> Result<proto::Operation> {
        let stop = if request.force { Stop::AtOnce } else { Stop::Gently };
        let task = tokio::spawn(async move {
            let (operation, has_ended) =
                self.write(move |records, caller| caller.cancel(records, &request.id, stop)).await?;
            if has_ended {
                finish::announce(self.hub(), &operation);
            } else if operation.phase == Phase::Running {
                self.api.dispatch.stop(&operation);
            }
            self.read(move |records, caller| caller.show(records, &operation)).await
        });
        task.await.map_err(internal)?
    }

    /// Also says whether this has ended the operation.
    fn cancel(&self, records: &mut Records, id: &str, stop: Stop) -> Result<(Operation, bool)> {
        let operation = self.operation(records, id)?;
        self.require(&[right_for(operation.kind)])?;
        if operation.phase == Phase::Finished || operation.stop >= stop {
            return Ok((operation, false));
        }
        records.ask_to_stop(id, stop)?;
        let actor = Actor { operation: id.to_owned(), ..self.actor() };
        actor.did(records, "cancel-requested", json!({"force": stop == Stop::AtOnce}))?;
        let operation = Operation { stop, ..operation };
        if operation.phase == Phase::Running {
            return Ok((operation, false));
        }
        let conclusion = OperationOutcome::bare(Verdict::Cancelled, "it was cancelled before it started");
        Ok((finish::record_end(records, self.hub(), &operation, &conclusion, Vec::new())?, true))
    }
}
