//! Generated programs, run through our SDK and through Pulumi's Go SDK. The engine must end up with the same state.
//!
//! Each is deployed in an earlier version first, so that its aliases count. `WARDIAN_COMPARE` is the number of programs
//! for the mock engine, of which the real one gets a fortieth. `WARDIAN_SEED` repeats one program on both.

#[path = "../programs/generated/src/declaration.rs"]
mod declaration;
mod generate;
#[path = "../programs/generated/src/interpret.rs"]
mod interpret;
mod mocked;
mod real;

use std::collections::BTreeMap;
use std::env;
use std::ops::Range;
use std::process::Command;

use serde_json::{Value as Json, json};
use wardian_harness::{Resource, Running, Tools};

use crate::declaration::Declaration;

/// What the engine holds and has done, by URN.
type Outcome = BTreeMap<String, Json>;

/// How many programs share one deployment, whose start costs more than a program does.
const BATCH: usize = 20;

/// The Go interpreter, which serves any number of deployments.
struct Go {
    _process: Running,
    address: String,
}

impl Go {
    fn start() -> Self {
        let mut process = Running::start(&mut Command::new(Tools::pinned("pulumi-go-generated")));
        process.wait_for_text("\n");
        Self { address: process.stdout().trim().to_owned(), _process: process }
    }
}

fn seeds(share: u32) -> Range<u32> {
    let number = |name| env::var(name).ok().map(|text| text.parse::<u32>().expect(name));
    match number("WARDIAN_SEED") {
        Some(seed) => seed..seed + 1,
        None => 0..number("WARDIAN_COMPARE").unwrap_or(800).div_ceil(share),
    }
}

/// All that is compared. IDs of providers are the engine's to make up, and `deleted_with` is not in a [`Resource`].
fn describe(resource: &Resource, deleted_with: &str, update: &wardian_harness::Outcome) -> (String, Json) {
    let steps = update.steps.iter().filter(|step| step.urn == resource.urn).map(|step| format!("{:?}", step.op));
    let start = format!("<{}> is transformed by ", resource.name);
    let transforms = update.text.lines().filter_map(|line| line.strip_prefix(&start));
    let description = json!({
        "parent": resource.parent,
        "provider": resource.provider,
        "protect": resource.protect,
        "retainOnDelete": resource.retain_on_delete,
        "deletedWith": deleted_with,
        "dependencies": resource.dependencies,
        "propertyDependencies": resource.property_dependencies,
        "inputs": resource.inputs,
        "value": resource.outputs["value"],
        "servedBy": resource.outputs["prefix"],
        "steps": Vec::from_iter(steps),
        "transforms": Vec::from_iter(transforms),
    });
    (resource.urn.clone(), description)
}

#[track_caller]
fn assert_same(ours: &Outcome, theirs: &Outcome, program: &[Declaration]) {
    let Some(urn) = ours.keys().chain(theirs.keys()).find(|urn| ours.get(*urn) != theirs.get(*urn)) else { return };
    let (mut ours, mut theirs) = (json!(ours.get(urn)), json!(theirs.get(urn)));
    if let (Json::Object(ours), Json::Object(theirs)) = (&mut ours, &mut theirs) {
        ours.retain(|key, value| theirs[key] != *value);
        theirs.retain(|key, _| ours.contains_key(key));
    }
    let seed = generate::seed_of(urn);
    let program = json!(Vec::from_iter(program.iter().filter(|it| generate::seed_of(&it.name) == seed)));
    panic!("{urn} differs; repeat it with WARDIAN_SEED={seed}\nours: {ours}\nGo's: {theirs}\nprogram: {program}");
}

/// `open` makes a new pair of stacks, and gives the function that deploys a program to ours and to theirs.
fn compare<D: FnMut(&[Declaration]) -> [Outcome; 2]>(engine: &str, seeds: Range<u32>, open: impl Fn() -> D) {
    let mut resources = 0;
    for batch in Vec::from_iter(seeds.clone()).chunks(BATCH) {
        let (mut deploy, versions) = (open(), Vec::from_iter(batch.iter().map(|seed| generate::versions(*seed))));
        let sizes = [0, 1].map(|version| {
            let program = Vec::from_iter(versions.iter().flat_map(|both| both[version].clone()));
            let [ours, theirs] = deploy(&program);
            assert_same(&ours, &theirs, &program);
            ours.len()
        });
        resources += sizes[1];
    }
    assert!(resources >= seeds.len());
    println!("{} programs gave the same {resources} resources on {engine}", seeds.len());
}

#[test]
fn the_mock_engine_ends_up_with_what_the_go_sdk_gives_it() {
    let go = &Go::start();
    compare("the mock engine", seeds(1), || {
        let (mut ours, mut theirs) = Default::default();
        move |program| [mocked::deploy_ours(program, &mut ours), mocked::deploy_theirs(program, &mut theirs, go)]
    });
}

#[test]
fn the_real_engine_ends_up_with_what_the_go_sdk_gives_it() {
    let go = Go::start();
    compare("the real CLI", seeds(40), || {
        let mut stacks = [real::our_stack(), real::their_stack(&go)];
        move |program| stacks.each_mut().map(|stack| real::deploy(stack, program))
    });
}
