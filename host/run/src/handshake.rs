//! What a run finds out about the engine before it registers anything.

use wardian_proto::{
    CallError, Reply, Request, RequirePulumiVersionRequest, Response, StatusCode, SupportsFeatureRequest,
};

use crate::entity::STACK;
use crate::failure::Flaw;
use crate::features::{Feature, Sign};
use crate::run::{Purpose, Run};

/// One call of the handshake.
#[derive(Clone, Copy)]
pub(crate) enum Question {
    DeploymentInfo,
    Feature(Feature),
    UpdateHook,
}

impl Run {
    pub(crate) fn start_handshake(&mut self) {
        self.ask(Question::DeploymentInfo, Request::DeploymentInfo);
    }

    pub(crate) fn ask(&mut self, question: Question, request: Request) {
        self.features.unanswered += 1;
        self.call_engine(Purpose::Handshake(question), request);
    }

    pub(crate) fn take_handshake_reply(&mut self, question: Question, reply: Reply) {
        match (question, reply) {
            (Question::DeploymentInfo, Ok(Response::DeploymentInfo(info))) => {
                self.features.set(&info.supported_features);
                self.probe_features(false);
            }
            (Question::DeploymentInfo, Err(CallError::Refused { code: StatusCode::Unimplemented, .. })) => {
                self.probe_features(true);
            }
            (Question::Feature(_), Ok(Response::SupportsFeature(answer))) if !answer.has_support => {}
            (Question::Feature(feature), Ok(_)) => self.features.add(feature),
            // An engine refuses a range that its version is not in. An older one does not have the call.
            (
                Question::Feature(feature),
                Err(CallError::Refused { code: StatusCode::Unknown | StatusCode::Unimplemented, .. }),
            ) if matches!(feature.sign(), Sign::Version(_)) => {}
            (Question::UpdateHook, Ok(_)) => self.features.has_update_hook = true,
            (_, reply) => return self.take_bad_reply(STACK, reply),
        }
        self.features.unanswered -= 1;
        if self.features.unanswered == 0 {
            self.end_handshake();
        }
    }

    /// Asks about the features that `GetDeploymentInfo` has not settled. With `by_name` it has settled none.
    fn probe_features(&mut self, by_name: bool) {
        for &feature in Feature::ALL {
            let request = match feature.sign() {
                Sign::Listed { name: Some(name), .. } if by_name => {
                    Request::SupportsFeature(SupportsFeatureRequest { id: name.into() })
                }
                Sign::Version(_) if self.settings.assumes_new_cli => {
                    self.features.add(feature);
                    continue;
                }
                Sign::Version(version) if !self.features.has(feature) => {
                    Request::RequireVersion(RequirePulumiVersionRequest {
                        pulumi_version_range: format!(">={version}"),
                    })
                }
                _ => continue,
            };
            self.ask(Question::Feature(feature), request);
        }
    }

    fn end_handshake(&mut self) {
        if !self.features.has(Feature::Supported) {
            return self.refuse(STACK, Flaw::Unsupported(Feature::Supported));
        }
        if let Some(request) = self.update_hook_request() {
            return self.ask(Question::UpdateHook, request);
        }
        // An assignment belongs to the stack of the program that called for it.
        if self.settings.assignment.is_some() {
            return self.complete(STACK, None);
        }
        match self.stack_request() {
            Ok(request) => self.call_engine(Purpose::Entity(STACK), request),
            Err(flaw) => self.refuse(STACK, flaw),
        }
    }
}
