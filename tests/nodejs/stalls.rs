//! Generated programs pass values on in every way that JavaScript has. A whole one gets no report. With one promise
//! left unresolved, it gets one report at that line, however the value travels and whatever it was compiled to.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use wardian_control::{Case, Operation, Packages, Project};

const PROGRAMS: u64 = 12;
const STEPS: usize = 10;

/// Each makes a promise of a value from the promises `A` and `B`. `N` is the step's number.
const FORMS: [&str; 12] = [
    "A.then((value) => value)",
    "A.finally(() => undefined)",
    "Promise.all([A, B]).then(([value]) => value)",
    "Promise.allSettled([A, B]).then(() => 'settled')",
    "(async () => { await B; return A; })()",
    "(async () => { for await (const value of (async function* () { yield await A; })()) return value; })()",
    "new Promise((resolve) => { A.then(resolve); })",
    "new Promise((resolve) => { A.then((value) => setTimeout(() => resolve(value), 1)); })",
    "new Promise((resolve) => { pulumi.output(A).apply((value) => resolve(value)); })",
    "new Promise((resolve) => { new pulumi.Stash('rN', { input: [A] }).urn.apply(resolve); })",
    "A.then((value) => { new pulumi.Stash('rN', { input: 'made late' }); return value; })",
    "Promise.resolve().then(() => { new pulumi.Stash('rN', { input: pulumi.interpolate`${A}` }); return B; })",
];

/// The first promise is on the second line, and the last resource needs every promise.
fn program(seed: u64, is_whole: bool) -> String {
    let mut random = SmallRng::seed_from_u64(seed);
    let executor = if is_whole { "(resolve) => resolve('first')" } else { "() => {}" };
    let mut lines = vec![
        r#"import * as pulumi from "@pulumi/pulumi";"#.to_owned(),
        format!("const p0: Promise<unknown> = new Promise({executor});"),
    ];
    for step in 1..=STEPS {
        let form = FORMS[random.random_range(0..FORMS.len())];
        let first = format!("p{}", random.random_range(0..step));
        let second = format!("p{}", random.random_range(0..step));
        let expression = form.replace('A', &first).replace('B', &second).replace("rN", &format!("r{step}"));
        lines.push(format!("const p{step}: Promise<unknown> = {expression};"));
    }
    let all = Vec::from_iter((0..=STEPS).map(|step| format!("p{step}"))).join(", ");
    lines.push(format!("(async () => {{ await Promise.all([{all}]); new pulumi.Stash('last', {{ input: 1 }}); }})();"));
    lines.join("\n")
}

/// Below ES2017 an async function is a generator, which a helper drives.
fn project(seed: u64, source: &str) -> Project {
    let (packages, target) =
        if seed.is_multiple_of(2) { (Packages::Current, "es2022") } else { (Packages::Previous, "es2016") };
    let tsconfig = format!(r#"{{"compilerOptions": {{"target": "{target}"}}}}"#);
    Project::new(Case { packages, ..Case::default() }, &[("index.ts", source), ("tsconfig.json", &tsconfig)])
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
fn one_unresolved_promise_is_one_report_at_its_line() {
    for seed in 0..PROGRAMS {
        let source = program(seed, false);
        let run = project(seed, &source).in_sandbox(Operation::Update);
        let [report] = &run.outcome.reports[..] else { panic!("{source}\n{}", run.outcome.text) };
        let cause = report.labels.iter().find(|label| label.text == "this promise was never resolved");
        assert_eq!(cause.map(|label| label.site.line), Some(2), "{source}\n{}", run.outcome.text);
        assert!(!run.signalled_shutdown());
    }
}
