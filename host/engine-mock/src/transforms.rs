//! Passes a registration or an invoke through its transforms, one after another.

use std::collections::VecDeque;

use wardian_proto::{
    CallError, Callback, TransformInvokeOptions, TransformInvokeRequest, TransformInvokeResponse, TransformRequest,
    TransformResponse,
};

use crate::mock::{Continuation, refusal};
use crate::properties::Accepts;
use crate::registration::PendingResource;
use crate::{Mock, Properties};

/// An invoke as its transforms see it.
pub(crate) struct Invocation {
    pub token: String,
    pub arguments: Properties,
    pub options: TransformInvokeOptions,
}

impl Mock {
    pub(crate) fn transform_resource(
        &mut self,
        mut pending: PendingResource,
        mut transforms: VecDeque<Callback>,
        then: Continuation<Result<PendingResource, CallError>>,
    ) {
        let Some(transform) = transforms.pop_front() else { return then(self, Ok(pending)) };
        let properties = match self.encode(pending.inputs.clone(), Accepts::callback(transform.accepts_byte_string)) {
            Ok(properties) => properties,
            Err(error) => return then(self, Err(error)),
        };
        let request = TransformRequest {
            r#type: pending.kind.clone(),
            name: pending.name.clone(),
            custom: pending.custom,
            parent: pending.parent.clone(),
            properties: Some(properties),
            options: Some(pending.options.clone()),
        };
        self.call_back(&transform, &request, move |mock, result: Result<TransformResponse, String>| {
            let applied = result.map_err(|error| refusal(format!("invoke transform: {error}"))).and_then(|response| {
                if response.properties.is_some() {
                    pending.inputs = mock.decode(response.properties.as_ref())?;
                }
                pending.options = response.options.unwrap_or(pending.options);
                Ok(pending)
            });
            match applied {
                Ok(pending) => mock.transform_resource(pending, transforms, then),
                Err(error) => then(mock, Err(error)),
            }
        });
    }

    pub(crate) fn transform_invoke(
        &mut self,
        mut invocation: Invocation,
        mut transforms: VecDeque<Callback>,
        then: Continuation<Result<Invocation, CallError>>,
    ) {
        let Some(transform) = transforms.pop_front() else { return then(self, Ok(invocation)) };
        let args = match self.encode(invocation.arguments.clone(), Accepts::callback(transform.accepts_byte_string)) {
            Ok(args) => args,
            Err(error) => return then(self, Err(error)),
        };
        let token = invocation.token.clone();
        let options = Some(invocation.options.clone());
        let request = TransformInvokeRequest { token, args: Some(args), options };
        self.call_back(&transform, &request, move |mock, result: Result<TransformInvokeResponse, String>| {
            let applied = result.map_err(refusal).and_then(|response| {
                if response.args.is_some() {
                    invocation.arguments = mock.decode(response.args.as_ref())?;
                }
                invocation.options = response.options.unwrap_or(invocation.options);
                Ok(invocation)
            });
            match applied {
                Ok(invocation) => mock.transform_invoke(invocation, transforms, then),
                Err(error) => then(mock, Err(error)),
            }
        });
    }
}
