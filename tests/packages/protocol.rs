//! The plugin's calls for packages, in the order and with the absolute paths that Pulumi's conformance runner uses.

use std::fs;
use std::path::Path;

use serde_json::json;
use tonic::transport::Channel;
use wardian_engine_grpc::grpc::{self, language_runtime_client::LanguageRuntimeClient};
use wardian_engine_mock::{MockLink, Setup, State};
use wardian_harness::{Cli, Running, Tools};
use wardian_proto::link_request::LinkDependency;
use wardian_proto::{self as proto, GeneratePackageRequest, PackageDependency, PackageParameterization};

use crate::project::{Project, assert_same_files, files_in};

fn start(cli: &Cli, engine: Option<&str>) -> (Running, LanguageRuntimeClient<Channel>) {
    let mut plugin = Running::start(cli.command(Tools::language_plugin()).args(engine));
    plugin.wait_for_text("\n");
    let channel = grpc::channel(&format!("127.0.0.1:{}", plugin.stdout().trim())).unwrap();
    (plugin, grpc::connect_language_runtime(channel))
}

fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().to_str().unwrap().to_owned()
}

#[tokio::test]
async fn packed_crates_are_linked_and_reported() {
    let project = Project::new("packed");
    let (_plugin, mut client) = start(&project, None);
    let packer = client.clone();
    let pack = async |source: &Path| {
        let (package_directory, destination_directory) = (text(source), text(project.scratch("artifacts")));
        let request = proto::PackRequest { package_directory, destination_directory };
        packer.clone().pack(request).await.unwrap().into_inner().artifact_path
    };
    let sdk = pack(&project.folder().join("sdks/wardian")).await;
    fs::remove_dir_all(project.folder().join("sdks")).unwrap();

    let schema = json!({
        "name": "zones",
        "version": "2.0.0",
        "parameterization": {"baseProvider": {"name": "dns", "version": "1.2.3"}, "parameter": "AP8="},
        "resources": {"zones:index:Zone": {}},
    });
    let generated = project.scratch("zones");
    let request = GeneratePackageRequest {
        directory: text(&generated),
        schema: schema.to_string(),
        extra_files: [("docs/NOTES".into(), b"kept".to_vec())].into(),
        local_dependencies: [("pulumi".into(), sdk.clone())].into(),
        ..Default::default()
    };
    assert_eq!(client.generate_package(request).await.unwrap().get_ref().diagnostics, []);
    let files = files_in(&generated);
    assert_eq!(files[Path::new("docs/NOTES")], b"kept");
    let zones = pack(&generated).await;
    assert_same_files(&generated, &files);

    let folder = text(project.folder());
    let info =
        Some(proto::ProgramInfo { root_directory: folder.clone(), program_directory: folder, ..Default::default() });
    let packages = [("zones", zones), ("pulumi", sdk)].map(|(name, path)| LinkDependency {
        package: Some(PackageDependency { name: name.into(), ..Default::default() }),
        path,
    });
    client
        .link(proto::LinkRequest { info: info.clone(), packages: packages.into(), ..Default::default() })
        .await
        .unwrap();
    project.write("src/lib.rs", project.read("src/lib.rs") + "\npub use pulumi_zones::Zone;\n");
    project.build();
    assert!(!project.folder().join("sdks").exists());

    let request = proto::GetProgramDependenciesRequest { info: info.clone(), transitive_dependencies: true };
    let dependencies = client.get_program_dependencies(request).await.unwrap().into_inner().dependencies;
    assert!(dependencies.iter().any(|it| it.name == "pulumi-zones" && it.version == "2.0.0"), "{dependencies:?}");
    assert!(dependencies.iter().any(|it| it.name == "wit-bindgen"), "{dependencies:?}");

    let required = client.get_required_packages(proto::GetRequiredPackagesRequest { info }).await.unwrap();
    let parameterization =
        PackageParameterization { name: "zones".into(), version: "2.0.0".into(), value: vec![0, 255] };
    let expected = PackageDependency {
        name: "dns".into(),
        kind: "resource".into(),
        version: "1.2.3".into(),
        parameterization: Some(parameterization),
        ..Default::default()
    };
    assert_eq!(required.get_ref().packages, [expected]);
}

/// The CLI binds a schema before the plugin sees it, so only a direct call shows what the plugin makes of these.
#[tokio::test(flavor = "multi_thread")]
async fn a_package_that_cannot_be_had_is_a_warning_and_a_bad_schema_writes_nothing() {
    let cli = Cli::for_runtime("faults", "wasm".into());
    let engine = MockLink::new(Setup::default(), State::default());
    let address = engine.serve().await.unwrap();
    let request = |folder: &str, zone: serde_json::Value| GeneratePackageRequest {
        directory: text(cli.scratch(folder)),
        schema: json!({"name": "site", "resources": {"site:index:Site": {"inputProperties": {"zone": zone}}}})
            .to_string(),
        // This server has no loader.
        loader_target: address.clone(),
        ..Default::default()
    };
    let absent = json!({"$ref": "/dns/v1.0.0/schema.json#/resources/dns:index:Zone"});

    let (_plugin, mut client) = start(&cli, Some(&address));
    assert_eq!(client.generate_package(request("logged", absent.clone())).await.unwrap().get_ref().diagnostics, []);
    assert!(cli.scratch("logged/Cargo.toml").is_file());

    let (_plugin, mut client) = start(&cli, None);
    let returned = client.generate_package(request("returned", absent)).await.unwrap().into_inner().diagnostics;
    let logs = engine.finish(false).unwrap().logs;
    assert!(logs.iter().any(|log| log.message.starts_with("cannot load the package `dns`")), "{logs:?}");
    assert_eq!(
        Vec::from_iter(returned.iter().map(|it| &it.summary)),
        Vec::from_iter(logs.iter().map(|it| &it.message))
    );

    let refusal = client.generate_package(request("bad", json!({"type": "strng"}))).await.unwrap_err();
    assert!(refusal.message().contains("inputProperties/zone"), "{refusal}");
    let escaping = [("../escaped".into(), Vec::new())].into();
    let escaping = GeneratePackageRequest { extra_files: escaping, ..request("bad", json!({"type": "string"})) };
    assert!(client.generate_package(escaping).await.unwrap_err().message().contains("../escaped"));
    assert!(!cli.scratch("bad").exists() && !cli.scratch("escaped").exists());
}
