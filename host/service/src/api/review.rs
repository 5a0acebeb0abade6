//! Approving and rejecting previews.

use serde_json::json;
use tonic::Code;
use wardian_service_store::{Operation, Review};

use super::auth::{Caller, Principal};
use super::error::{Result, invalid, refuse};
use crate::approval;
use crate::audit::Actor;
use crate::proto::{self, Right};
use crate::state::stack_of;

impl Caller {
    pub async fn review_operation(self, request: proto::ReviewOperationRequest) -> Result<proto::Operation> {
        let (review, action) = match request.review() {
            proto::Review::Approved => (Review::Approved, "preview-approved"),
            proto::Review::Rejected => (Review::Rejected, "preview-rejected"),
            _ => return Err(invalid("a review is APPROVED or REJECTED")),
        };
        self.write(move |records, caller| {
            let preview = caller.operation(records, &request.id)?;
            caller.require_on(&preview.stack, &[Right::Approve])?;
            if review == Review::Approved && caller.is_author_of(&preview) {
                return refuse(
                    Code::PermissionDenied,
                    "you are this preview's author, so someone else has to approve it",
                );
            }
            if preview.review == review {
                return caller.show(records, &preview);
            }
            let stack = stack_of(records, &preview)?;
            approval::require_current(&preview, &stack, caller.settings.protected.matches(&stack.name))?;

            let reviewer = caller.name();
            records.set_review(&preview.id, review, &reviewer)?;
            let actor = Actor { operation: preview.id.clone(), ..caller.actor() };
            actor.record(records, action, json!({"stack": stack.name}))?;
            caller.show(records, &Operation { review, reviewer, ..preview })
        })
        .await
    }
}
