use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use wardian_grants::{Grant, Grants, Limit, Limits, Policy, PolicyViolation, RequestedPermissions};

use crate::requested;

fn resolve(request: &RequestedPermissions, policy: RequestedPermissions) -> Result<(Grants, Limits), PolicyViolation> {
    request.resolve(Grants::default(), Some(&Policy(policy)))
}

#[test]
fn a_list_of_providers_closes_the_ways_round_it() {
    let defaults = Grants::default();
    let (listed, _) = requested(&[(Grant::Providers, &["aws", "tls@4.*"])]).resolve(defaults.clone(), None).unwrap();
    let providers = ["aws", "aws@6.0.0", "tls@4.3.0", "tls@5.0.0", "tls", "aws-native"];
    assert_eq!(providers.map(|entry| listed.allows(Grant::Providers, entry)), [true, true, true, false, false, false]);
    for grant in [Grant::ProviderUrls, Grant::ProviderParameters, Grant::ProviderEnv, Grant::Migrations] {
        assert!(defaults.allows(grant, "x") && !listed.allows(grant, "x"), "{grant:?}");
    }
    assert!(listed.allows(Grant::Resources, "aws:s3:Bucket") && !listed.allows(Grant::Commands, "ls"));
}

#[test]
fn a_project_gets_what_it_asks_for_and_no_more_than_the_policy() {
    let policy = requested(&[(Grant::Http, &["*.example.com"]), (Grant::Providers, &["aws"])]);
    let (grants, _) = resolve(&requested(&[(Grant::Http, &["api.example.com"])]), policy.clone()).unwrap();
    assert!(grants.allows(Grant::Http, "api.example.com") && !grants.allows(Grant::Http, "cdn.example.com"));
    assert!(grants.allows(Grant::Providers, "aws") && !grants.allows(Grant::Providers, "command"));

    for (grant, entry) in [(Grant::Http, "*"), (Grant::Env, "HOME"), (Grant::ProviderUrls, "x"), (Grant::Read, "/usr")]
    {
        assert_eq!(
            resolve(&requested(&[(grant, &[entry])]), policy.clone()),
            Err(PolicyViolation::Grant(grant, entry.into()))
        );
    }
    let readable = requested(&[(Grant::Read, &["/usr"])]);
    assert!(resolve(&requested(&[(Grant::Read, &["/usr/share"])]), readable.clone()).is_ok());
    assert!(resolve(&requested(&[(Grant::Write, &["/usr/share"])]), readable).is_err());
}

#[test]
fn a_limit_is_capped_by_the_policy_or_else_by_its_default() {
    let limits = |limits: &[(Limit, u64)]| RequestedPermissions {
        limits: limits.iter().copied().collect(),
        ..RequestedPermissions::default()
    };
    let policy = limits(&[(Limit::Cpu, 5_000), (Limit::Memory, 3 << 30)]);
    let (_, effective) = resolve(&limits(&[(Limit::Tasks, 10)]), policy.clone()).unwrap();
    assert_eq!(effective, Limits { cpu: Duration::from_secs(5), tasks: 10, ..Limits::default() });
    assert_eq!(resolve(&limits(&[(Limit::Memory, 3 << 30)]), policy.clone()).unwrap().1.memory, 3 << 30);
    assert!(resolve(&limits(&[(Limit::LogSize, 1 << 30)]), policy.clone()).is_err());
    assert_eq!(
        resolve(&limits(&[(Limit::Cpu, 60_000)]), policy).unwrap_err().to_string(),
        "Pulumi.yaml asks for 1 min under `limits.cpu`, and the operator's policy allows 5 s; lower it, or have the \
         policy raised"
    );
}

#[test]
fn effective_grants_are_allowed_by_both_the_request_and_the_policy() {
    let named: Vec<_> = Grant::ALL.iter().copied().filter(|grant| !grant.has_path_entries()).collect();
    let entries = prop::collection::vec("[ab*?@]{1,3}", 0..3);
    let side = prop::collection::btree_map(prop::sample::select(named.clone()), entries, 0..3);
    let config = Config { rng_seed: RngSeed::Fixed(7), cases: 5_000, failure_persistence: None, ..Config::default() };
    proptest!(config, |(request in &side, policy in &side, entry in "[ab]{1,2}(@[ab]{1,2})?")| {
        let [request, policy] = [request, policy].map(|grants| RequestedPermissions { grants, ..RequestedPermissions::default() });
        let Ok((grants, _)) = resolve(&request, policy.clone()) else { return Ok(()) };
        let sides = [request, policy].map(|side| side.resolve(Grants::default(), None).unwrap().0);
        for &grant in named.iter().filter(|grant| grants.allows(**grant, &entry)) {
            prop_assert!(sides.iter().all(|side| side.allows(grant, &entry)), "{grant:?}");
        }
    });
}
