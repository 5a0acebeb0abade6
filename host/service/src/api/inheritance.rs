//! Adds to a submission what it takes from its stack, or from an earlier operation.

use std::collections::BTreeSet;

use serde::Serialize;
use tonic::Code;
use wardian_service_operation::StepOptions;
use wardian_service_store::{Operation, OperationKind, Records};

use super::admission::Submission;
use super::auth::{Caller, Principal};
use super::error::{Result, not_found, refuse};
use crate::configuration::Configuration;
use crate::request::RecordedRequest;
use crate::role::ComponentRole;
use crate::{approval, to_proto};

/// What an operation's own configuration goes over.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(super) enum Base {
    /// What the stack remembers.
    Stack,
    /// The components and the configuration of the up that left this version, or with 0 of the previous up.
    Version(i64),
    /// All that the approved preview was given.
    Preview,
}

impl Caller {
    /// Returns the keys whose values are those that the stack remembers.
    pub(super) fn inherit(&self, records: &mut Records, submission: &mut Submission) -> Result<BTreeSet<String>> {
        let stack = submission.stack.to_string();
        let own = &submission.request.configuration;
        // Without components or values of the caller's, the secrets reach only code that has been deployed.
        let is_callers_choice = !submission.components.is_empty() || own.keys().next().is_some();
        let known =
            BTreeSet::from_iter(own.keys().filter(|key| !submission.request.withheld_keys.contains(*key)).cloned());

        match submission.base {
            Base::Stack => {}
            Base::Version(version) => self.roll_back(records, submission, version)?,
            Base::Preview => self.repeat_preview(records, submission)?,
        }
        let request = &mut submission.request;
        let mut remembered = BTreeSet::new();
        if submission.details.rollback_to == 0 && submission.action != OperationKind::Import {
            let of_stack = Configuration::of_stack(records, &self.app().key, &self.tenant.name, &stack)?;
            remembered = request.configuration.fill_from(of_stack);
        }

        request.withholds_secrets =
            submission.kind.is_read_only() && is_callers_choice && self.require_secrets(&stack).is_err();
        request.withheld_keys.clear();
        if request.withholds_secrets {
            let unknown = request.configuration.secrets.keys().filter(|key| !known.contains(*key));
            request.withheld_keys.extend(unknown.cloned());
        }
        Ok(remembered)
    }

    fn roll_back(&self, records: &mut Records, submission: &mut Submission, version: i64) -> Result<()> {
        let earlier = self.up_to_roll_back_to(records, &submission.stack, version)?;
        let recorded = RecordedRequest::read(records, &self.app().key, &earlier.id)?;
        let recorded = recorded.ok_or_else(|| not_found("record of the up", &earlier.id))?;
        for digest in recorded.components.values() {
            if records.component(&earlier.tenant, digest)?.is_none() {
                let message =
                    format!("version {} ran `{digest}`, which has been removed; upload that again", earlier.version);
                return refuse(Code::FailedPrecondition, message);
            }
        }
        submission.details.rollback_to = earlier.version as u64;
        take_from(submission, &earlier, recorded);
        Ok(())
    }

    fn repeat_preview(&self, records: &mut Records, submission: &mut Submission) -> Result<()> {
        let stack = submission.stack.to_string();
        let preview = approval::find_preview(records, &self.tenant.name, &stack, &submission.approved_preview)?;
        let mut recorded = RecordedRequest::read(records, &self.app().key, &preview.id)?.unwrap_or_default();
        if !preview.component.is_empty() {
            recorded.components.insert(ComponentRole::Program.to_string(), preview.component.clone());
        }
        // These are read afresh, so that a change to one of them voids the approval.
        for key in &recorded.remembered {
            recorded.configuration.remove(key);
        }
        let options = &mut submission.request.options;
        let continue_on_error = options.continue_on_error;
        if *options == (StepOptions { continue_on_error, ..StepOptions::default() }) {
            *options = recorded.options.clone();
            options.continue_on_error |= continue_on_error;
        }
        let shown = to_proto::operation(&preview);
        submission.details.rollback_to = shown.rollback_to;
        if submission.details.note.is_empty() {
            submission.details.note = shown.note;
        }
        take_from(submission, &preview, recorded);
        Ok(())
    }
}

fn take_from(submission: &mut Submission, earlier: &Operation, recorded: RecordedRequest) {
    for (role, digest) in recorded.components {
        submission.components.entry(role).or_insert(digest);
    }
    submission.request.configuration.fill_from(recorded.configuration);
    if submission.details.commit.is_empty() {
        submission.details.commit = to_proto::operation(earlier).commit;
    }
}
