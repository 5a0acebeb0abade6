//! A stack's versions, and the one that it rolls back to.

use tonic::Code;
use wardian_service_operation::StackName;
use wardian_service_store::{Operation, OperationFilter, OperationKind, Records};

use super::auth::{Caller, Principal};
use super::error::{Result, not_found, refuse};
use super::paging::Page;
use crate::proto::{self, Right};
use crate::{approval, to_proto};

const BATCH: i64 = 100;

pub(super) fn versions_of(stack: &StackName) -> OperationFilter {
    OperationFilter { stack: Some(stack.to_string()), has_version: true, ..OperationFilter::default() }
}

impl Caller {
    pub async fn list_versions(self, request: proto::ListVersionsRequest) -> Result<proto::ListOperationsResponse> {
        let name = self.stack_name(request.stack, Right::Read)?;
        let page = Page::new(request.page)?;
        self.read(move |records, caller| {
            caller.stack(records, &name)?;
            caller.page_of_operations(records, &versions_of(&name), &page)
        })
        .await
    }

    pub(super) fn operation_of_version(
        &self,
        records: &mut Records,
        stack: &StackName,
        version: i64,
    ) -> Result<Operation> {
        let found = records.operation_of_version(&self.tenant.name, &stack.to_string(), version)?;
        found.ok_or_else(|| not_found("record of the version", &format!("{version} of {stack}")))
    }

    /// The up that left a version, or with 0 the previous up.
    pub(super) fn up_to_roll_back_to(
        &self,
        records: &mut Records,
        stack: &StackName,
        version: i64,
    ) -> Result<Operation> {
        self.stack(records, stack)?;
        let help = format!("`wardian stack history {stack}` lists its versions");
        if version == 0 {
            return match self.previous_up(records, stack)? {
                Some(up) => Ok(up),
                None => {
                    refuse(Code::FailedPrecondition, format!("`{stack}` has no earlier up to roll back to; {help}"))
                }
            };
        }
        let operation = self.operation_of_version(records, stack, version)?;
        if operation.kind != OperationKind::Up {
            return refuse(
                Code::FailedPrecondition,
                format!("version {version} was not left by an up of the service; {help}"),
            );
        }
        Ok(operation)
    }

    /// The newest up that deployed the whole stack, and whose program or configuration is not what is deployed now.
    fn previous_up(&self, records: &mut Records, stack: &StackName) -> Result<Option<Operation>> {
        let mut newest = None;
        let mut before = i64::MAX;
        loop {
            let batch = records.operations(&self.tenant.name, &versions_of(stack), before, BATCH)?;
            let Some(last) = batch.last() else { return Ok(None) };
            before = last.sequence;
            for operation in batch {
                if matches!(operation.kind, OperationKind::Refresh | OperationKind::Recover) {
                    continue;
                }
                let shown = to_proto::operation(&operation);
                let is_whole_up = operation.kind == OperationKind::Up
                    && shown.verdict() == proto::Verdict::Succeeded
                    && !shown.is_partial();
                let deployed =
                    if is_whole_up { approval::deployed_part(&operation.binding).map(Vec::from) } else { None };
                match &newest {
                    None => newest = Some(deployed),
                    Some(newest) if is_whole_up && *newest != deployed => return Ok(Some(operation)),
                    Some(_) => {}
                }
            }
        }
    }
}
