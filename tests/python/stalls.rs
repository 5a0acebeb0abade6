//! Generated programs pass values on in every way that Python has, with blocking invokes anywhere, while the engine
//! answers in any order. A whole one gets no report. With one future left unresolved, it gets one report at that line.

use std::time::Duration;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use wardian_control::{Case, Operation, Packages, Project};
use wardian_engine_mock::Delays;

const PROGRAMS: u64 = 12;
const STEPS: usize = 12;

const PRELUDE: &str = "import asyncio, pulumi
first = asyncio.Future()
def look_up(value): return pulumi.runtime.invoke('test:index:lookUp', {'value': value}).value['value']
def echo(name, value, *transforms):
    options = pulumi.ResourceOptions(transforms=list(transforms))
    return pulumi.CustomResource('test:index:Echo', name, {'value': value}, options).value
def transform(args): return pulumi.ResourceTransformResult({'value': look_up(look_up(args.name))}, args.opts)
async def later(output):
    await asyncio.sleep(0.001)
    return look_up(await output.future())
async def gathered(*outputs): return (await asyncio.gather(*(output.future() for output in outputs)))[0]
async def waited(output): return len((await asyncio.wait([asyncio.ensure_future(output.future())]))[0])
def deferred(source):
    output, resolve = pulumi.deferred_output()
    resolve(source)
    return output
o0 = pulumi.Output.from_input(first)
";

/// Each makes an output from the outputs `@a` and `@b`. `@n` is a new name.
const FORMS: [&str; 12] = [
    "@a.apply(str)",
    "@a.apply(look_up)",
    "@a.apply(lambda value: look_up(look_up(value)))",
    "@a.apply(lambda value: echo('@n', look_up(value), transform))",
    "pulumi.Output.all(@a, @b).apply(lambda values: look_up(values[0]))",
    "pulumi.Output.from_input(later(@a))",
    "pulumi.Output.from_input(gathered(@a, @b))",
    "pulumi.Output.from_input(waited(@a))",
    "pulumi.runtime.invoke_output('test:index:lookUp', {'value': @a})['value']",
    "echo('@n', @a, transform)",
    "echo('@n', [@a, look_up('@n')])[0]",
    "deferred(@a)",
];

/// The future is on the second line, and the last resource needs every output.
fn program(seed: u64, is_whole: bool) -> String {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut source = PRELUDE.to_owned();
    if is_whole {
        source += "first.set_result('first')\n";
    }
    for step in 1..=STEPS {
        let mut form = FORMS.choose(&mut random).unwrap().replace("@n", &format!("r{step}"));
        for name in ["@a", "@b"] {
            form = form.replace(name, &format!("o{}", random.random_range(0..step)));
        }
        source += &format!("o{step} = {form}\n");
    }
    let all = Vec::from_iter((0..=STEPS).map(|step| format!("o{step}"))).join(", ");
    source + &format!("echo('last', [{all}])\n")
}

fn project(seed: u64, source: &str) -> Project {
    let packages = Packages::ALL[seed as usize % Packages::ALL.len()];
    let mut project = Project::new(Case { packages, ..Case::python() }, &[("__main__.py", source)]);
    project.mock.delays = Delays::Random { seed, longest: Duration::from_millis(8) };
    project
}

#[test]
fn a_whole_program_gets_no_report() {
    for seed in 0..PROGRAMS {
        let source = program(seed, true);
        let run = project(seed, &source).in_sandbox(Operation::Update);
        assert!(run.outcome.text.is_empty() && run.registration("last").is_some(), "{source}\n{}", run.outcome.text);
    }
}

#[test]
fn one_unresolved_future_is_one_report_at_its_line() {
    for seed in 0..PROGRAMS {
        let source = program(seed, false);
        let run = project(seed, &source).in_sandbox(Operation::Update);
        let [report] = &run.outcome.reports[..] else { panic!("{source}\n{}", run.outcome.text) };
        let cause = report.labels.iter().find(|label| label.text == "this future was never resolved");
        assert_eq!(cause.map(|label| label.site.line), Some(2), "{source}\n{}", run.outcome.text);
        assert!(!run.signalled_shutdown());
    }
}
