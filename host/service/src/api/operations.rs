//! Getting, listing, inspecting and cancelling operations.

use prost::Message;
use serde_json::json;
use tonic::{Code, Status};
use wardian_service_operation::{OperationOutcome, OperationVerdict};
use wardian_service_store::{Operation, OperationFilter, OperationKind, Phase, Records, Review, Stack, StopRequest};

use super::auth::{Caller, Principal};
use super::error::{Result, internal, not_found, refuse};
use super::paging::Page;
use crate::audit::Actor;
use crate::proto::{self, Right};
use crate::state::stack_of;
use crate::work::finish;
use crate::{direct, to_proto};

pub(super) fn needs_recovery(Stack { name, interrupted_by, .. }: &Stack) -> String {
    format!(
        "the operation `{interrupted_by}` was cut off; look at its pending steps, then run `wardian recover {name}`"
    )
}

/// The right `update` can cancel a direct update too, to free a stack from a CLI that has gone away.
fn rights_to_cancel(kind: OperationKind) -> &'static [Right] {
    match kind {
        OperationKind::Preview | OperationKind::Drift => &[Right::Preview],
        OperationKind::Destroy => &[Right::Destroy],
        OperationKind::Up | OperationKind::Refresh | OperationKind::Import | OperationKind::Recover => &[Right::Update],
        OperationKind::Direct => &[Right::Direct, Right::Update],
    }
}

impl Caller {
    pub(super) fn operation(&self, records: &mut Records, id: &str) -> Result<Operation> {
        let found = records.operation_of_tenant(&self.tenant.name, id)?;
        found.filter(|operation| self.reaches(&operation.stack)).ok_or_else(|| not_found("operation", id))
    }

    /// A token that may not read can still follow what it submitted.
    pub(super) fn visible_operation(&self, records: &mut Records, id: &str) -> Result<Operation> {
        let operation = self.operation(records, id)?;
        if operation.token != self.token.id {
            self.require_on(&operation.stack, &[Right::Read])?;
        }
        Ok(operation)
    }

    pub(super) fn show(&self, records: &mut Records, operation: &Operation) -> Result<proto::Operation> {
        let mut visible = to_proto::operation(operation);
        if operation.token != self.token.id && !self.has_on(&operation.stack, Right::Read) {
            visible.note.clear();
            visible.options = None;
            visible.message.clear();
            visible.changes.clear();
            visible.reports.clear();
            visible.denials.clear();
            visible.pending_steps.clear();
        }
        if operation.phase == Phase::Queued && !operation.kind.may_run_on_interrupted_stack() {
            visible.message = match records.stack(&operation.tenant, &operation.stack)? {
                Some(stack) if !stack.interrupted_by.is_empty() => {
                    format!("it waits, since {}", needs_recovery(&stack))
                }
                _ => String::new(),
            };
        }
        if operation.review == Review::Awaited && stack_of(records, operation)?.revision != operation.revision {
            visible.set_review(proto::Review::Lapsed);
        }
        Ok(visible)
    }

    pub(super) fn show_in_list(&self, records: &mut Records, operation: &Operation) -> Result<proto::Operation> {
        Ok(proto::Operation { reports: Vec::new(), denials: Vec::new(), ..self.show(records, operation)? })
    }

    /// A page of the operations that the caller may read.
    pub(super) fn page_of_operations(
        &self,
        records: &mut Records,
        filter: &OperationFilter,
        page: &Page,
    ) -> Result<proto::ListOperationsResponse> {
        let fetch =
            |after: &str| Ok(records.operations(&self.tenant.name, filter, Page::sequence_in(after)?, page.limit())?);
        let may_read = |operation: &Operation| self.has_on(&operation.stack, Right::Read);
        let (found, next_page) = page.fill(fetch, |operation| operation.sequence.to_string(), may_read)?;
        let operations = found.iter().map(|record| self.show_in_list(records, record)).collect::<Result<_>>()?;
        Ok(proto::ListOperationsResponse { operations, next_page })
    }

    pub async fn get_operation(self, request: proto::GetOperationRequest) -> Result<proto::Operation> {
        self.read(move |records, caller| {
            let operation = caller.visible_operation(records, &request.id)?;
            caller.show(records, &operation)
        })
        .await
    }

    pub async fn list_operations(self, request: proto::ListOperationsRequest) -> Result<proto::ListOperationsResponse> {
        let phase = to_proto::PHASES.iter().find(|(_, on_wire)| *on_wire == request.phase()).map(|(phase, _)| *phase);
        let stack = request.stack.map(|stack| self.stack_name(Some(stack), Right::Read)).transpose()?;
        let stack = stack.map(|stack| stack.to_string());
        let filter = OperationFilter { stack, phase, awaits_approval: request.awaiting_approval, has_version: false };
        let page = Page::new(request.page)?;
        self.read(move |records, caller| caller.page_of_operations(records, &filter, &page)).await
    }

    pub async fn inspect_operation(
        self,
        request: proto::InspectOperationRequest,
    ) -> Result<proto::InspectOperationResponse> {
        let read = self.read(move |records, caller| {
            Ok((caller.visible_operation(records, &request.id)?, records.wait_graph(&request.id)?))
        });
        let (operation, kept) = read.await?;
        if let Some(kept) = kept {
            return proto::InspectOperationResponse::decode(&kept[..]).map_err(internal);
        }
        if operation.phase != Phase::Running {
            let phase = operation.phase.as_str();
            let message = format!("the operation is {phase}, and only a running or a stuck one has a wait graph");
            return refuse(Code::FailedPrecondition, message);
        }
        if operation.kind == OperationKind::Direct {
            return refuse(
                Code::FailedPrecondition,
                "its program runs on its author's machine; use `wardian status` there",
            );
        }
        let _turn = self.throttle.heavy_work.lock().await;
        let graph = self.api.dispatch.wait_graph(&operation).await;
        let graph = graph.ok_or_else(|| Status::unavailable("the operation's worker does not answer"))?;
        let graph_json = serde_json::to_string(&graph).map_err(internal)?;
        Ok(proto::InspectOperationResponse { graph_json, omitted_vertices: 0 })
    }

    /// The work is a task of its own, so that the worker is told even if the caller hangs up.
    pub async fn cancel_operation(self, request: proto::CancelOperationRequest) -> Result<proto::Operation> {
        let stop = if request.force { StopRequest::AtOnce } else { StopRequest::Gently };
        let task = tokio::spawn(async move {
            let (mut operation, has_ended) =
                self.write(move |records, caller| caller.cancel(records, &request.id, stop)).await?;
            if has_ended {
                finish::announce(self.app(), &operation);
            } else if operation.phase == Phase::Running && operation.kind != OperationKind::Direct {
                self.api.dispatch.stop(&operation);
            } else if operation.phase == Phase::Running && stop == StopRequest::AtOnce {
                direct::cut_off(self.app(), &operation, "it was cancelled by force").await?;
                operation = self.read(move |records, caller| caller.operation(records, &operation.id)).await?;
            }
            self.read(move |records, caller| caller.show(records, &operation)).await
        });
        task.await.map_err(internal)?
    }

    /// Returns the operation, and whether this call has ended it.
    fn cancel(&self, records: &mut Records, id: &str, stop: StopRequest) -> Result<(Operation, bool)> {
        let operation = self.operation(records, id)?;
        self.require_on(&operation.stack, rights_to_cancel(operation.kind))?;
        if operation.phase == Phase::Finished || operation.stop >= stop {
            return Ok((operation, false));
        }
        records.request_stop(id, stop)?;
        let actor = Actor { operation: id.to_owned(), ..self.actor() };
        actor.record(records, "cancel-requested", json!({"force": stop == StopRequest::AtOnce}))?;
        let operation = Operation { stop, ..operation };
        if operation.phase == Phase::Running {
            return Ok((operation, false));
        }
        let outcome = OperationOutcome::bare(OperationVerdict::Cancelled, "it was cancelled before it started");
        Ok((finish::record_end(records, self.app(), &operation, &outcome, Vec::new())?, true))
    }
}
