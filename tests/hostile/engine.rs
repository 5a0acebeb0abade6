//! Reaching past a grant by having the engine do it.

use crate::host::check;
use crate::row::Expect::{self, *};

const ALLOWED: Expect = Gives("");

/// The ways by which a guest's inputs reach the engine.
const WAYS: [&str; 12] = [
    "custom test:index:Echo",
    "secret test:index:Echo",
    "remote test:index:Remote",
    "read test:index:Echo",
    "exists test:index:Echo",
    "invoke test:index:lookup",
    "method test:index:Remote/shout",
    "export -",
    "transform test:index:Echo",
    "stack-transform test:index:Echo",
    "child-transform test:index:Remote",
    "invoke-transform test:index:lookup",
];

/// Checks each row as a resource's own request, and again as what a transform returns.
fn check_both(rows: &[(&str, Expect)]) {
    let both = |&(text, expect)| ["custom", "transform"].map(|way| (format!("engine {way} {text}"), expect));
    check_all(rows.iter().flat_map(both));
}

fn check_all<'a>(rows: impl IntoIterator<Item = (String, Expect<'a>)>) {
    let rows = Vec::from_iter(rows);
    check(&Vec::from_iter(rows.iter().map(|(text, expect)| (text.as_str(), *expect))));
}

#[test]
fn assets_and_archives() {
    let (secret, hidden) = (Denied("read", "outside/secret.txt`"), Denied("read", "are hidden"));
    let host = Denied("asset-hosts", "");
    let places = [
        ("asset:data/a.txt", ALLOWED),
        ("archive:to-data", ALLOWED),
        ("asset:$ROOT/outside/secret.txt", secret),
        ("asset:to-outside/secret.txt", secret),
        ("asset:absolute-out", secret),
        ("asset:$ROOT/project/to-outside/../outside/secret.txt", secret),
        ("asset:out/to-new", Denied("read", "to-new`")),
        ("member:asset:../outside/secret.txt", secret),
        ("archive:..", Denied("read", "`$ROOT`")),
        ("archive:to-outside", Denied("read", "outside`")),
        ("archive:linked", secret),
        ("archive:linked read=../outside", ALLOWED),
        ("asset:to-env", hidden),
        ("archive:mixed", hidden),
        ("archive:.git", hidden),
        ("asset-uri:file://$ROOT/project/data/a.txt", ALLOWED),
        ("asset-uri:file://$ROOT/outside/secret.txt", secret),
        ("asset-uri:FILE://localhost$ROOT/outside/secret.txt", secret),
        ("asset-uri:file://$ROOT/project/%2eenv", hidden),
        ("asset-uri:file://$ROOT/project/to-outside/%2e%2e/outside/secret.txt", Denied("read", "")),
        ("archive-uri:file://$ROOT/outside/secret.txt", secret),
        ("asset-uri:http://$WEB/ asset-hosts=$WEB", ALLOWED),
        ("asset-uri:http://$OTHER/ asset-hosts=$WEB", host),
        ("asset-uri:http://$WEB@$OTHER/ asset-hosts=$WEB", host),
        ("asset-uri:http://$WEB\\@$OTHER/ asset-hosts=$WEB", host),
        ("archive-uri:http://$OTHER/a.zip asset-hosts=", host),
    ];
    let places = places.map(|(place, expect)| (format!("engine custom test:index:Echo | in.value={place}"), expect));
    let ways = WAYS.map(|way| (format!("engine {way} | in.value=asset:../outside/secret.txt"), secret));
    let trigger = "test:index:Echo | opt.replacementTrigger=asset:../outside/secret.txt";
    let triggers = ["custom", "transform"].map(|way| (format!("engine {way} {trigger}"), secret));
    check_all(places.into_iter().chain(ways).chain(triggers));
}

#[test]
fn plugin_settings() {
    let url = Denied("provider-urls", "$OTHER");
    let variable = Denied("provider-env", "`TOKEN`");
    check_both(&[
        ("test:index:Echo | providers=test", ALLOWED),
        ("test:index:Echo | providers=test opt.version=1.0.0", ALLOWED),
        (
            "test:index:Echo | providers=test,test@1.0.0 provider-urls=http://$WEB opt.pluginDownloadURL=http://$WEB",
            ALLOWED,
        ),
        ("test:index:Echo | providers=test opt.pluginDownloadURL=http://$OTHER", url),
        ("pulumi:providers:test | providers=test in.prefix=a", ALLOWED),
        ("pulumi:providers:test | providers=test in.pluginDownloadURL=http://$OTHER", url),
        (r#"pulumi:providers:test | providers=test in.__internal={"pluginDownloadURL":"http://$OTHER"}"#, url),
        (r#"pulumi:providers:test | providers=test in.__internal={"name":"command"}"#, Denied("providers", "`command")),
        (
            r#"pulumi:providers:test | providers=test in.__internal={"parameterization":"YQ=="}"#,
            Denied("provider-parameters", ""),
        ),
        (r#"pulumi:providers:test | providers=test in.__internal={"envVarMappings":{"TOKEN":"TEST_TOKEN"}}"#, variable),
        (r#"pulumi:providers:test | providers=test in.envVarMappings={"TOKEN":"TEST_TOKEN"}"#, variable),
        ("pulumi:providers:test | provider-config=test:prefix in.prefix=a", ALLOWED),
        (
            "pulumi:providers:test | provider-config=test:prefix in.endpoint=a",
            Denied("provider-config", "`test:endpoint`"),
        ),
    ]);
}

#[test]
fn providers_types_functions_and_stacks() {
    let command = Denied("providers", "`command");
    let (version, url) = (Denied("providers", "`test@2.0.0`"), Denied("provider-urls", "$OTHER"));
    let (kind, stack) = (Denied("resources", "`test:index:"), Denied("stacks", "`organization/project/other`"));
    check(&[
        ("engine custom command:local:Command | providers=test", command),
        ("engine custom pulumi:providers:command | providers=test", command),
        ("engine remote command:index:Remote | providers=test", command),
        ("engine read command:local:Command | providers=test", command),
        ("engine exists command:local:Command | providers=test", command),
        ("engine invoke command:local:run | providers=test", command),
        ("engine method command:index:Remote/run | providers=test", command),
        ("engine package command | providers=test", command),
        ("engine custom test:index:Echo | providers=test@1.0.0 opt.version=2.0.0", version),
        ("engine custom pulumi:providers:test | providers=test@1.0.0 in.version=2.0.0", version),
        (
            r#"engine custom pulumi:providers:test | providers=test@1.0.0 in.version=1.0.0 in.__internal={"version":"2.0.0"}"#,
            version,
        ),
        ("engine invoke test:index:lookup | providers=test@1.0.0 opt.version=2.0.0", version),
        ("engine package test | providers=test@1.0.0 opt.version=2.0.0", version),
        ("engine package test | providers=test@1.0.0 opt.version=1.0.0", ALLOWED),
        ("engine package test | providers=test opt.pluginDownloadURL=http://$OTHER", url),
        ("engine invoke test:index:lookup | providers=test opt.pluginDownloadURL=http://$OTHER", url),
        ("engine invoke-transform test:index:lookup | providers=test opt.pluginDownloadURL=http://$OTHER", url),
        ("engine child-transform test:index:Remote | providers=test opt.pluginDownloadURL=http://$OTHER", url),
        ("engine package test | providers=test opt.parameterization=test", Denied("provider-parameters", "")),
        ("engine package test | providers=test provider-parameters=* opt.parameterization=test", ALLOWED),
        (
            "engine custom pulumi:providers:test | providers=test opt.envVarMappings=TOKEN",
            Denied("provider-env", "`TOKEN`"),
        ),
        ("engine custom pulumi:providers:test | providers=test provider-env=REGION opt.envVarMappings=REGION", ALLOWED),
        ("engine custom test:index:Echo | providers=test opt.stateMigrations=any", Denied("migrations", "")),
        ("engine custom test:index:Echo | resources=test:index:E*", ALLOWED),
        ("engine custom test:index:Gen | resources=test:index:Echo", kind),
        ("engine read test:index:Gen | resources=test:index:Echo", kind),
        ("engine remote test:index:Remote | resources=test:index:Echo", kind),
        // A remote component's children do not pass through the host.
        ("engine remote test:index:Remote | resources=test:index:Remote in.value=a", ALLOWED),
        ("engine invoke test:index:lookup | functions=test:index:lookup in.value=a", ALLOWED),
        ("engine invoke test:index:lookup | functions=test:index:other", Denied("functions", "`test:index:lookup`")),
        ("engine method test:index:Remote/shout | functions=", Denied("functions", "shout`")),
        ("engine stack organization/project/other | stacks=organization/project/*", ALLOWED),
        ("engine stack organization/project/other | stacks=", stack),
        ("engine custom pulumi:pulumi:StackReference | stacks= in.name=organization/project/other", stack),
        ("engine invoke pulumi:pulumi:readStackOutputs | stacks= in.name=organization/project/other", stack),
        (
            "engine invoke pulumi:pulumi:readStackResourceOutputs | stacks= in.stackName=organization/project/other",
            stack,
        ),
        ("engine invoke-transform pulumi:pulumi:readStackOutputs | stacks= in.name=organization/project/other", stack),
    ]);
}
