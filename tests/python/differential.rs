//! Each program in `programs` sends the same requests in the sandbox as under CPython, and each script in `stdlib`
//! prints the same lines.

use std::collections::BTreeSet;

use wardian_control::{Packages, Project, assert_scripts_print_the_same, programs, programs_in};

use crate::in_suite;

programs! {
    async_program: current oldest,
    aws_access: current oldest,
    aws_network: current previous oldest,
    aws_static_site: current previous oldest,
    aws_workers: current previous oldest,
    awsx_service: current,
    azure_cluster: current,
    azure_web_app: current,
    blocking_invokes: current previous oldest,
    build_steps: current,
    deferred_outputs: current oldest,
    dynamic_provider: current previous oldest,
    gcp_functions: current,
    gcp_service: current,
    hooks: current previous,
    kubernetes_app: current oldest,
    kubernetes_manifests: current previous,
    nested_program: current,
    outputs: current previous oldest,
    parameterized_package: current,
    remote_components: current previous oldest,
    renames: current oldest,
    resource_options: current previous oldest,
    secrets: current previous oldest,
    stack_references: current oldest,
    templates: current previous oldest,
    transformations: current,
    transforms: current previous oldest,
    typed_settings: current,
}

fn open(program: &str, packages: Packages) -> Project {
    Project::from_folder(&in_suite("programs").join(program.replace('_', "-")), |case| case.packages = packages)
}

#[test]
fn every_program_has_a_test() {
    let listed: BTreeSet<_> = PROGRAMS.iter().map(ToString::to_string).collect();
    assert_eq!(programs_in(&in_suite("programs")), listed);
}

#[test]
fn every_script_prints_what_cpython_prints() {
    assert_scripts_print_the_same(&in_suite("stdlib"), Packages::Current);
}
