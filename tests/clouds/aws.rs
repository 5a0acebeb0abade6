//! `examples/aws`, with Terraform's AWS provider through the bridge, against moto.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::sync::atomic::Ordering;

use serde_json::{Map, Value as Json, json};
use wardian_harness::Tools;
use wardian_service_tests::{Served, Site, mebibytes};

use crate::deployer::{Deployer, Tenant, WithCli};
use crate::example::{Example, install_plugin};
use crate::figures::{record, timed};
use crate::moto::Moto;
use crate::{free_port, installed};

const RESOURCES: usize = 35;

/// The example, with the provider in its Pulumi home and pointed at moto. Its crate is not written yet.
fn example(moto: &Moto) -> Example {
    let mut example = Example::copy("aws");
    let home = example.cli.scratch("home");
    install_plugin(&home, "terraform-provider", "0.0.0-dev", &Tools::pinned("pulumi-resource-terraform-provider"));
    symlink(installed("aws/launchers"), home.join("dynamic_tf_plugins")).unwrap();
    for (name, value) in moto.environment(&moto.address()) {
        example.cli.env(name, value);
    }
    for (key, value) in Moto::config() {
        example.cli.config(key, value);
    }
    example
}

/// Writes the crate from the schema that the setup has fetched, which takes minutes less than asking the provider.
fn with_crate(example: Example) -> Example {
    fs::create_dir(example.path("schemas")).unwrap();
    symlink(installed("aws-schema/aws.json"), example.path("schemas/aws.json")).unwrap();
    example.cli.run(["install", "--no-plugins"]).assert_ok();
    fs::remove_dir_all(example.path("schemas")).unwrap();
    example
}

fn tenant(flags: &[&str]) -> Tenant {
    let shared = [Site::tools(), installed("")].map(|path| format!("--share={}", path.display()));
    Tenant::new(Served::start(&[&[&*shared[0], &shared[1]], flags].concat()), "shop-on-aws/dev")
}

/// Installs the provider in the service, and gives the tenant the settings that a check prints, with moto for AWS.
fn equip(tenant: &Tenant, example: &Example, moto: &Moto, egress: &[&str], variables: Vec<(&str, String)>, more: &str) {
    symlink(installed("aws/launchers"), tenant.served.site.root().join("dynamic_tf_plugins")).unwrap();
    // The check needs the zones, which only a preview under the CLI can save.
    WithCli.preview(example).changes();
    let printed = example.cli.wardian(&["check", "--format", "tenant"]).assert_ok().stdout;
    let for_aws = r#"egress: ["*.amazonaws.com"]"#;
    assert!(printed.contains(for_aws), "{printed}");
    let settings = printed.replace(for_aws, &format!("egress: {egress:?}"));
    let environment = json!(BTreeMap::from_iter(variables));
    let engine = json!({ "read": [moto.certificate()] });
    tenant.put_settings(&format!("{settings}environment: {environment}\nengine: {engine}\n{more}"));
}

fn assert_empty(account: &Json) {
    let is_empty = |value: &Json| [json!([]), json!({}), json!(0)].contains(value);
    assert!(account.as_object().unwrap().values().all(is_empty), "{account:#}");
}

fn assert_created(example: &Example, account: &Json) {
    assert_eq!(account["vpcs"], json!([{"Name": "shop", "stack": "dev", "team": "shop"}]));
    assert_eq!(account["subnets"].as_object().unwrap().len(), 6);
    assert_eq!(account["subnets"]["10.0.102.0/24"], "eu-west-1c");

    let site = &account["sites"][0];
    let file = |key: &str| (key.to_owned(), json!(fs::read_to_string(example.path("site").join(key)).unwrap()));
    assert_eq!(site["files"], json!(Map::from_iter(["css/style.css", "error.html", "index.html"].map(file))));
    assert_eq!(
        site["policy"]["Statement"][0]["Resource"],
        format!("arn:aws:s3:::{}/*", site["name"].as_str().unwrap())
    );

    let table = account["tables"][0].as_str().unwrap();
    assert_eq!(account["policies"][0]["Statement"][0]["Resource"], table);
    assert_eq!(account["functions"][0]["variables"]["TABLE"], table.rsplit('/').next().unwrap());
    assert_eq!((&account["retention"], &account["rules"]), (&json!([14]), &json!(1)));
}

/// Takes the stack through its life, and asks moto what exists after each step.
fn lives(example: &Example, deployer: &impl Deployer, moto: &Moto, way: &str) {
    let planned = deployer.preview(example).changes();
    assert!(planned.len() == RESOURCES && planned.iter().all(|step| step.starts_with("create ")), "{planned:?}");
    assert_empty(&moto.inventory());

    assert_eq!(
        timed(&format!("AWS, {way}: the first up of {RESOURCES} resources"), || deployer.up(example).changes()),
        planned
    );
    let created = moto.inventory();
    assert_created(example, &created);

    timed(&format!("AWS, {way}: an up with no changes"), || deployer.up(example).assert_changes(&[]));
    assert_eq!(moto.inventory(), created);
    checks_unchanged(example, deployer);

    example.edit("site/index.html", "Welcome", "Welcome back");
    example.edit("function/handler.py", "Counts", "Adds up");
    example.edit("src/orders.rs", "retention_in_days(14)", "retention_in_days(30)");
    deployer.up(example).assert_changes(&["update counter", "update counter", "update index.html"]);
    let changed = moto.inventory();
    assert!(changed["sites"][0]["files"]["index.html"].as_str().unwrap().contains("Welcome back"));
    assert_ne!(changed["functions"][0]["code"], created["functions"][0]["code"]);
    assert_eq!(changed["retention"], json!([30]));

    let renamed = r#"DynamodbTable::new("purchases").options(|o| o.alias(wardian::Alias::new().name("orders")))"#;
    example.edit("src/orders.rs", r#"DynamodbTable::new("orders")"#, renamed);
    deployer.up(example).assert_changes(&[]);
    assert!(deployer.export(example).contains("DynamodbTable::purchases"));
    assert_eq!(moto.inventory(), changed);

    moto.tamper();
    assert_ne!(moto.inventory(), changed);
    deployer.refresh(example);
    deployer.up(example).assert_changes(&["create error.html", "update counter"]);
    assert_eq!(moto.inventory(), changed);

    deployer.destroy(example);
    assert_empty(&moto.inventory());
}

fn checks_unchanged(example: &Example, deployer: &impl Deployer) {
    let export = example.cli.scratch("export.json");
    fs::write(&export, deployer.export(example)).unwrap();
    let checked = example.cli.wardian(&["check", "--against", export.to_str().unwrap()]).assert_ok();
    checked.assert_says(&format!("Passed: {RESOURCES} unchanged."));
}

#[test]
#[ignore = "it takes minutes, and `make cloud-test` runs it"]
fn the_package_is_added_small_and_a_clone_builds_without_the_provider() {
    let moto = Moto::start();
    let example = example(&moto);
    let add = ["terraform-provider@0.0.0-dev", "hashicorp/aws", "6.46.0"];
    timed("AWS: `pulumi package add`", || example.add_package(&add));
    let (files, bytes) = example.size_of("sdks/aws");
    record(format!("AWS: `sdks/aws` before anything is used: {files} files, {}", mebibytes(bytes)));
    assert!(files <= 100, "{files}");

    fs::write(example.path(".gitignore"), "/target/\n/sdks/wardian/\n").unwrap();
    let clone = example.cli.scratch("clone");
    let git = |arguments: &str| example.run("git", &Vec::from_iter(arguments.split('|'))).assert_ok();
    git("init|--quiet");
    git("add|--all");
    git("-c|user.name=test|-c|user.email=test@example.com|commit|--quiet|--message|Add the package");
    git(&format!("clone|--quiet|.|{}", clone.display()));
    fs::remove_dir_all(example.cli.scratch("home/plugins")).unwrap();
    timed("AWS: the first build of a fresh clone", || {
        example.cli.wardian(&["build", clone.to_str().unwrap()]).assert_ok()
    });
    let (files, bytes) = example.size_of(clone.join("sdks/aws").to_str().unwrap());
    record(format!("AWS: `sdks/aws` for the example: {files} files, {}", mebibytes(bytes)));
    assert!(bytes < 10_000_000, "{bytes}");

    example.cli.wardian(&["build"]).assert_ok();
    example.edit("src/site.rs", "shop-site-", "shop-pages-");
    timed("AWS: a build after an edit", || example.cli.wardian(&["build"]).assert_ok());
    example.edit(
        "src/site.rs",
        "    let website =",
        "    pulumi_aws::SqsQueue::new(\"orders\").create();\n    let website =",
    );
    timed("AWS: a build after naming another resource", || example.cli.wardian(&["build"]).assert_ok());
    example.lint();
    example.run("cargo", &["test"]).assert_ok().assert_says("3 passed");
}

#[test]
#[ignore = "it takes minutes, and `make cloud-test` runs it"]
fn a_stack_lives_under_the_cli() {
    let moto = Moto::start();
    let example = with_crate(example(&moto));
    let partial = example.cli.wardian(&["check"]).assert_ok();
    assert!(partial.stdout.starts_with("This check saw only part") && !partial.stdout.contains("Passed"), "{partial}");
    lives(&example, &WithCli, &moto, "under the CLI");
}

#[test]
#[ignore = "it takes minutes, and `make cloud-test` runs it"]
fn a_stack_lives_in_the_service_behind_its_proxy() {
    let moto = Moto::start();
    let example = with_crate(example(&moto));
    let tenant = tenant(&[]);

    let refused = tenant.run(&example, &["preview"], &[]);
    for lacking in ["`aws:region`", "`aws:s3UsePathStyle`", "`aws@6.46.0`", "`terraform-provider@0.0.0-dev`", "`aws#"] {
        refused.assert_says(lacking);
    }
    refused.assert_says("no Terraform provider `registry.opentofu.org/hashicorp/aws` 6.46.0");
    assert_eq!(tenant.peak.load(Ordering::Relaxed) >> 29, 0, "the provider has started");

    let address = moto.address_for_proxy();
    equip(&tenant, &example, &moto, &[&address], moto.environment(&address), "");
    lives(&example, &tenant, &moto, "as a tenant");
    record(format!("AWS: an engine with its provider, at its peak: {}", mebibytes(tenant.peak.into_inner())));
}

#[test]
#[ignore = "it takes minutes, and `make cloud-test` runs it"]
fn a_tenant_with_no_key_assumes_roles_by_its_web_identity() {
    let moto = Moto::start();
    let example = with_crate(example(&moto));
    let listen = format!("127.0.0.1:{}", free_port());
    let sts_port = free_port();
    let issuer = format!("http://{listen}");
    let tenant = tenant(&["--listen", &listen, "--public-url", &issuer]);
    let sts = moto.sts(sts_port, &issuer);

    let address = moto.address_for_proxy();
    let sts_address = format!("0.0.0.0:{sts_port}");
    let mut environment = moto.environment(&address);
    environment.retain(|(name, _)| !name.contains("ACCESS_KEY"));
    environment.push(("AWS_ENDPOINT_URL_STS", format!("https://{sts_address}")));
    let identity = "identity:
  files: { AWS_WEB_IDENTITY_TOKEN_FILE: sts.amazonaws.com }
  environment: { AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/{stack}-{access}' }
  lifetime: 6s";
    equip(&tenant, &example, &moto, &[&address, &sts_address], environment, identity);
    tenant.preview(&example).changes();
    assert_eq!(tenant.up(&example).changes().len(), RESOURCES);
    assert_created(&example, &moto.inventory());

    let assumed = Vec::from_iter(sts.stdout().lines().map(|line| serde_json::from_str::<Json>(line).unwrap()));
    let roles = BTreeSet::from_iter(assumed.iter().map(|it| [&it["sub"], &it["role"]].map(|it| it.as_str())));
    let expected = [
        ["tenant:shop:stack:shop-on-aws/dev:operation:preview", "arn:aws:iam::123456789012:role/dev-read"],
        ["tenant:shop:stack:shop-on-aws/dev:operation:up", "arn:aws:iam::123456789012:role/dev-write"],
    ];
    assert_eq!(roles, expected.map(|it| it.map(Some)).into(), "{assumed:?}");
    let of_up = Vec::from_iter(assumed.iter().filter(|it| it["sub"] == expected[1][0]));
    let first = of_up[0];
    let last = of_up[of_up.len() - 1];
    assert!(last["iat"].as_u64() > first["iat"].as_u64(), "the provider never used a renewed token: {of_up:?}");
}

/// This is the part that `make test` runs.
#[test]
fn a_failure_is_one_error_at_its_line_and_the_repaired_program_deploys() {
    let moto = Moto::start();
    let example = with_crate(example(&moto));
    // moto refuses a subnet outside its VPC, while other steps are in flight.
    let outside = r#"Subnet::new("outside").vpc_id(vpc.id()).cidr_block("192.168.0.0/24").create();"#;
    example.edit("src/network.rs", "let gateway =", &format!("{outside}\n        let gateway ="));
    let failed = example.cli.up();
    failed.assert_failed().assert_never_says("error: [cancelled]");
    let (_, text) = failed.text_by_urn.iter().find(|(urn, _)| urn.ends_with("::outside")).unwrap();
    assert!(text.contains("InvalidSubnet.Range") && text.contains(outside), "{failed}");

    example.edit("src/network.rs", outside, "");
    example.cli.up().assert_ok();
    assert_created(&example, &moto.inventory());
    checks_unchanged(&example, &WithCli);
}
