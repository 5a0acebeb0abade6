//! What a run finds out about the engine before it registers anything.

use wardian_proto::{
    CallError, Reply, Request, RequirePulumiVersionRequest, Response, StatusCode, SupportsFeatureRequest,
};

use crate::entity::STACK;
use crate::failure::Rejection;
use crate::features::{Detection, Feature};
use crate::run::{ReplyPurpose, Run};

/// One call of the handshake.
#[derive(Clone, Copy)]
pub(crate) enum HandshakeCall {
    DeploymentInfo,
    Feature(Feature),
    PreviewHook,
}

impl Run {
    pub(crate) fn start_handshake(&mut self) {
        self.send_handshake_call(HandshakeCall::DeploymentInfo, Request::DeploymentInfo);
    }

    pub(crate) fn send_handshake_call(&mut self, call: HandshakeCall, request: Request) {
        self.features.unanswered += 1;
        self.call_engine(ReplyPurpose::Handshake(call), request);
    }

    pub(crate) fn handle_handshake_reply(&mut self, call: HandshakeCall, reply: Reply) {
        match (call, reply) {
            (HandshakeCall::DeploymentInfo, Ok(Response::DeploymentInfo(info))) => {
                self.features.set(&info.supported_features);
                self.features.parallel = info.parallel;
                self.probe_features(false);
            }
            (HandshakeCall::DeploymentInfo, Err(CallError::Refused { code: StatusCode::Unimplemented, .. })) => {
                self.probe_features(true);
            }
            (HandshakeCall::Feature(_), Ok(Response::SupportsFeature(answer))) if !answer.has_support => {}
            (HandshakeCall::Feature(feature), Ok(_)) => self.features.add(feature),
            // An engine answers with an error if its version is outside the range, or if it is too old to have the
            // call.
            (
                HandshakeCall::Feature(feature),
                Err(CallError::Refused { code: StatusCode::Unknown | StatusCode::Unimplemented, .. }),
            ) if matches!(feature.detection(), Detection::Version(_)) => {}
            (HandshakeCall::PreviewHook, Ok(_)) => self.features.has_preview_hook = true,
            (_, reply) => return self.handle_bad_reply(STACK, reply),
        }
        self.features.unanswered -= 1;
        if self.features.unanswered == 0 {
            self.end_handshake();
        }
    }

    /// Asks about the features that `GetDeploymentInfo` has left open. `by_name` is for an engine that lacks that call,
    /// which is also asked for each listed feature by its name.
    fn probe_features(&mut self, by_name: bool) {
        for &feature in Feature::ALL {
            let request = match feature.detection() {
                Detection::Listed { name: Some(name), .. } if by_name => {
                    Request::SupportsFeature(SupportsFeatureRequest { id: name.into() })
                }
                Detection::Version(_) if self.settings.assumes_new_cli => {
                    self.features.add(feature);
                    continue;
                }
                Detection::Version(version) if !self.features.has(feature) => {
                    Request::RequireVersion(RequirePulumiVersionRequest {
                        pulumi_version_range: format!(">={version}"),
                    })
                }
                _ => continue,
            };
            self.send_handshake_call(HandshakeCall::Feature(feature), request);
        }
    }

    fn end_handshake(&mut self) {
        if !self.features.has(Feature::Supported) {
            return self.reject(STACK, Rejection::Unsupported(Feature::Supported));
        }
        if let Some(request) = self.preview_hook_request() {
            return self.send_handshake_call(HandshakeCall::PreviewHook, request);
        }
        // An assignment belongs to the stack of the program that called for it.
        if self.settings.assignment.is_some() {
            return self.complete(STACK, None);
        }
        match self.stack_request() {
            Ok(request) => self.call_engine(ReplyPurpose::Entity(STACK), request),
            Err(rejection) => self.reject(STACK, rejection),
        }
    }
}
