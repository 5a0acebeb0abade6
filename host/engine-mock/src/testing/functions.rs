//! The functions and methods of the package `test`.

use std::collections::BTreeSet;

use wardian_proto::call_response::ReturnDependencies;
use wardian_proto::{CallError, CallResponse, CheckFailure, Reply, ResourceCallRequest, Response};
use wardian_value::{Node, Value};

use super::resources::with_prefix;
use crate::behavior::InvokeResult;
use crate::functions::GET_RESOURCE;
use crate::mock::refusal;
use crate::transforms::Invocation;
use crate::{Mock, Properties, properties};

const SHOUT: &str = "test:index:Remote/shout";

pub(super) fn invoke(
    mock: &mut Mock,
    invocation: Invocation,
    dependencies: &BTreeSet<String>,
) -> Result<InvokeResult, CallError> {
    let Invocation { token, mut arguments, options } = invocation;
    let failed = |problem: &str| refusal(format!("invocation of {token} returned an error: {problem}"));
    match token.as_str() {
        GET_RESOURCE => {
            let urn = properties::text(&arguments, "urn").unwrap_or_default();
            Err(failed(&format!("unknown resource {urn}")))
        }
        "test:index:fail" => Err(failed("failed on purpose")),
        "test:index:reject" => {
            let failure = CheckFailure { property: "value".to_owned(), reason: "rejected on purpose".to_owned() };
            Ok(InvokeResult { properties: Properties::new(), failures: vec![failure] })
        }
        _ => {
            arguments.insert("found".to_owned(), true.into());
            let mut results = Properties::new();
            for (key, value) in with_prefix(mock, &options.provider, arguments) {
                results.insert(key, mock.depending_on(value, dependencies));
            }
            Ok(results.into())
        }
    }
}

pub(super) fn call_method(
    mock: &Mock,
    request: &ResourceCallRequest,
    receiver: Option<Value>,
    mut arguments: Properties,
) -> Reply {
    if let Some(receiver) = receiver
        && let Node::Reference(receiver) = receiver.view().unmarked().root()
        && request.provider.is_empty()
        && !mock.resources.registrations.contains_key(&receiver.urn)
    {
        return Err(refusal(format!("unknown resource {}", receiver.urn)));
    }
    let mut response = CallResponse::default();
    if !mock.provider_instance(&request.provider).map_err(refusal)?.configured {
        arguments.clear();
    } else if request.tok == SHOUT {
        arguments.retain(|key, _| key == "text");
        if arguments.is_empty() {
            let failure = CheckFailure { property: "text".to_owned(), reason: "text is required".to_owned() };
            response.failures.push(failure);
        }
    }
    let mut results = Properties::new();
    for (mut key, mut value) in arguments {
        let mut urns = mock.inline_dependencies(&value);
        if let Some(listed) = request.arg_dependencies.get(&key) {
            urns.extend(listed.urns.iter().cloned());
        }
        if request.tok == SHOUT {
            key = "result".to_owned();
            value = shout(&value);
        }
        response.return_dependencies.insert(key.clone(), ReturnDependencies { urns: urns.into_iter().collect() });
        results.insert(key, value);
    }
    response.r#return = Some(mock.encode_method_result(request, results)?);
    Ok(Response::Call(response))
}

fn shout(text: &Value) -> Value {
    let loud = match text.view().unmarked().root() {
        Node::Unknown => Value::unknown(),
        Node::Text(text) => text.to_uppercase().into(),
        _ => "".into(),
    };
    if text.view().contains_secret() { loud.secret() } else { loud }
}
