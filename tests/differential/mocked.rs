//! Deploys a program on the mock engine: ours natively, in a seeded order of replies, and Go's over gRPC.

use serde_json::json;
use wardian_engine_grpc::grpc;
use wardian_engine_mock::{Deployment, MockLink, Setup, State};
use wardian_harness::{DEADLINE, Resource};
use wardian_proto::RunRequest;
use wardian_run_native::InProcessGuest;

use crate::declaration::Declaration;
use crate::interpret::interpret;
use crate::{Go, Outcome, describe};

pub fn deploy_ours(program: &[Declaration], state: &mut State) -> Outcome {
    let declarations = program.to_vec();
    let guest = InProcessGuest::new(async move |_| interpret(&declarations));
    let ended = wardian_run_native::deploy(guest, Setup::default(), state.clone(), program[0].id.into());
    let verdict = ended.verdict.expect("the run hangs");
    assert!(verdict.succeeded, "ours failed: {:?}\nprogram: {}", verdict.reports, json!(program));
    conclude(ended.deployment, state, program)
}

pub fn deploy_theirs(program: &[Declaration], state: &mut State, go: &Go) -> Outcome {
    let (setup, link) = (Setup::default(), MockLink::new(Setup::default(), state.clone()));
    let run = async {
        let address = link.serve().await.unwrap();
        let request = RunRequest {
            config: [(format!("{}:program", setup.project), json!(program).to_string())].into(),
            organization: setup.organization,
            project: setup.project,
            stack: setup.stack,
            monitor_address: address.clone(),
            args: vec![address],
            ..RunRequest::default()
        };
        let mut language = grpc::connect_language_runtime(grpc::channel(&go.address).unwrap());
        tokio::time::timeout(DEADLINE, language.run(request)).await
    };
    // The mock's server ends with its runtime.
    let response = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(run);
    assert!(matches!(response, Ok(Ok(_))), "Go's failed: {response:?}\nprogram: {}", json!(program));
    conclude(link.finish(true).unwrap(), state, program)
}

fn conclude(deployment: Deployment, state: &mut State, program: &[Declaration]) -> Outcome {
    assert!(!deployment.failed, "the engine failed: {:?}\nprogram: {}", deployment.logs, json!(program));
    let update = wardian_harness::Outcome::from_mock(&deployment);
    *state = deployment.state;
    let described = Resource::all_in(state).into_iter().map(|resource| {
        let stored = state.resources.iter().find(|it| it.urn == resource.urn).unwrap();
        describe(&resource, &stored.deleted_with, &update)
    });
    described.collect()
}
