//! An older engine ignores what it does not know, so a program that uses a newer feature must be stopped first.

use wardian_harness::{Engine, Stack};
use wardian_proto::ResourceMonitorFeature as Feature;

use crate::case::open;
use crate::report;

const FEATURES: [(Feature, &str); 14] = [
    (Feature::Secrets, "secrets"),
    (Feature::ResourceReferences, "resource references"),
    (Feature::OutputValues, "output values"),
    (Feature::AliasSpecs, "aliases"),
    (Feature::ReplacementTrigger, "`replacementTrigger`"),
    (Feature::DeletedWith, "`deletedWith`"),
    (Feature::ReplaceWith, "`replaceWith`"),
    (Feature::Transforms, "transforms"),
    (Feature::InvokeTransforms, "invoke transforms"),
    (Feature::Parameterization, "parameterized packages"),
    (Feature::ResourceHooks, "resource hooks"),
    (Feature::ErrorHooks, "error hooks"),
    (Feature::ByteString, "not UTF-8"),
    (Feature::StateMigrations, "state migrations"),
];

#[test]
fn a_missing_feature_is_named_where_it_is_used() {
    for (feature, words) in FEATURES {
        for has_deployment_info in [true, false] {
            let mut stack = open(Engine::Mock, "features::using");
            stack.config("variant", format!("{feature:?}"));
            stack.setup().features.retain(|it| *it != feature);
            stack.setup().has_deployment_info = has_deployment_info;
            let report = report::failure(&mut stack, "unsupported");
            report.says(words).says("upgrade the Pulumi CLI");
            assert!(report.labels[0].file.ends_with("features.rs"), "{report:#?}");
            assert_eq!(stack.names(), ["other"], "without {feature:?}");
        }
    }
}

/// An engine as the CLI of this version has it.
fn dated(version: Option<&'static str>) -> Stack {
    let mut stack = open(Engine::Mock, "features::using");
    let setup = stack.setup();
    setup.features.retain(|it| *it != Feature::ByteString);
    (setup.version, setup.has_deployment_info) = (version, false);
    stack
}

#[test]
fn an_option_that_has_no_flag_is_held_to_the_version_that_brought_it() {
    for (before, since, words) in [
        ("3.219.0", "3.220.0", "`envVarMappings`"),
        ("3.237.0", "3.238.0", "`ignoreErrors`"),
        ("3.245.0", "3.246.0", "a timeout for reads"),
        ("3.246.0", "3.247.0", "an extension package"),
    ] {
        let mut stack = dated(Some(before));
        report::failure(stack.config("variant", since), "unsupported").says(words).says(since);
        assert_eq!(stack.names(), ["other"]);
        stack.setup().version = Some(since);
        stack.up().assert_ok();
    }
}

#[test]
fn a_cli_before_the_oldest_that_works_is_sent_nothing() {
    let mut stack = dated(None);
    report::failure(&mut stack, "unsupported").says(wardian_run::OLDEST_CLI);
    assert_eq!(stack.resources(), []);
}

#[test]
fn a_program_that_uses_none_runs_on_an_engine_that_has_none() {
    let mut stack = open(Engine::Mock, "features::using");
    stack.setup().features.clear();
    stack.setup().has_deployment_info = false;
    stack.up().assert_ok().assert_changes(&["create other", "create user"]);
}
