//! Environments on disk, as the installers lay them out.

use std::path::Path;

use wardian_grants::{Grant, Policy, RequestedPermissions};
use wardian_project::Project;
use wardian_test_folder::Folder;

use crate::environment::Environment;
use crate::machine::Variables;
use crate::project::PythonProject;
use crate::{PythonError, code, installed};

const SITE: &str = "app/venv/lib/python3.12/site-packages";

/// A project in `app`, whose runtime has these options.
fn project(options: &str, files: &[(&str, &str)]) -> Folder {
    let manifest = format!("name: app\nruntime: {{ name: python, options: {{ {options} }} }}\n");
    let folder = Folder::with(&[("app/Pulumi.yaml", &manifest), ("app/__main__.py", "")]);
    for (name, text) in files {
        folder.write(&name.replace("$SITE", SITE), text.replace("$ROOT", folder.root.to_str().unwrap()));
    }
    folder
}

fn make_environment(folder: &Folder, prefix: &str, python: &str, sdk: &str) {
    folder.write(&format!("{prefix}/pyvenv.cfg"), format!("\u{feff}home = /absent\r\nversion = {python}.1\r\n"));
    folder.write(&format!("{prefix}/lib/python{python}/site-packages/pulumi-{sdk}.dist-info/METADATA"), "");
}

/// The user's home is `home/ada`. Each of `variables` is a path in the folder.
fn with_open<T>(folder: &Folder, variables: &[(&str, &str)], body: impl FnOnce(PythonProject) -> T) -> T {
    let variables = [("HOME", "home/ada")].iter().chain(variables);
    let variables = Variables(variables.map(|(name, path)| (name.into(), folder.path(path).into())).collect());
    let project = Project::find(&folder.path("app"), &[]).unwrap();
    body(PythonProject::open(&project, variables).unwrap())
}

/// The environment's folder, or the error's text.
fn found(folder: &Folder, variables: &[(&str, &str)]) -> String {
    let environment: Result<Environment, PythonError> = with_open(folder, variables, |it| it.usable_environment());
    folder.message(environment.map_or_else(|error| error.to_string(), |it| it.prefix.display().to_string()))
}

fn readable(folder: &Folder, policy: Option<&Policy>) -> Vec<String> {
    let paths = with_open(folder, &[], |python| {
        let environment = python.environment().unwrap();
        code::outside_project(&python, &environment, &installed::distributions(&environment), policy)
    });
    let within = paths.iter().filter_map(|path| path.strip_prefix(&folder.root).ok());
    within.filter(|path| *path != Path::new(SITE)).map(|path| path.display().to_string()).collect()
}

#[test]
fn the_environment_is_the_one_that_pulumi_would_use() {
    for (options, file, variables, expected) in [
        ("virtualenv: own", "app/README", &[("VIRTUAL_ENV", "active")][..], "./app/own"),
        ("", "app/README", &[("VIRTUAL_ENV", "active")], "./active"),
        ("", "active/bin/python3", &[("PATH", "active/bin")], "./active"),
        ("", "app/README", &[], "./app/venv"),
        ("toolchain: uv", "app/pyproject.toml", &[("VIRTUAL_ENV", "active")], "./app/.venv"),
        ("", "uv.lock", &[], "./.venv"),
        ("", "uv.lock", &[("UV_PROJECT_ENVIRONMENT", "active")], "./active"),
        ("toolchain: poetry, virtualenv: own", "app/pyproject.toml", &[], "./app/.venv"),
    ] {
        let folder = project(options, &[(file, "")]);
        for prefix in ["app/own", "app/venv", "app/.venv", ".venv", "active"] {
            make_environment(&folder, prefix, "3.12", "3.272.0");
        }
        assert_eq!(found(&folder, variables), expected, "{options} with {file} and {variables:?}");
    }
}

#[test]
fn an_environment_that_cannot_be_used_says_what_to_run() {
    for (options, python, sdk, expected) in [
        ("virtualenv: env", "3.12", "3.272.0", "there is no virtual environment at ./app/env; run `pulumi install`"),
        ("virtualenv: venv", "3.9", "3.272.0", "is for Python 3.9; make it again with Python 3.10 or newer"),
        ("virtualenv: venv", "3.12", "3.99.0", "has `pulumi` 3.99.0, which does not work on the sandbox's Python"),
        (
            "virtualenv: venv, toolchain: uv",
            "3.12",
            "3.201.0",
            "`pulumi>=3.202` among the project's dependencies, and run `uv sync`",
        ),
        ("virtualenv: venv", "3.13", "3.202.0a1750000000", "./app/venv"),
    ] {
        let folder = project(options, &[]);
        make_environment(&folder, "app/venv", python, sdk);
        let message = found(&folder, &[]);
        assert!(message.contains(expected), "{message}");
    }
    assert!(found(&project("", &[]), &[]).starts_with("found no Python environment"));
}

#[test]
fn an_environment_that_was_made_again_has_only_its_present_packages() {
    let folder = project("", &[]);
    make_environment(&folder, "app/venv", "3.10", "3.100.0");
    make_environment(&folder, "app/venv", "3.12", "3.272.0");
    assert_eq!(found(&folder, &[]), "./app/venv");
}

#[test]
fn a_link_opens_only_a_folder_of_code_and_never_the_home() {
    let links =
        "# A comment.\n$ROOT/libs/a/src\r\n../../../../../libs/b\n$ROOT/home/ada\n$ROOT/home/ada/.ssh\n$ROOT\n/\n";
    let folder = project(
        "",
        &[
            ("$SITE/links.pth", links),
            ("libs/a/src/a/__init__.py", ""),
            ("libs/b/b.py", ""),
            ("libs/unlinked/c.py", ""),
            ("home/ada/notes.py", ""),
            ("home/ada/.ssh/key", ""),
        ],
    );
    make_environment(&folder, "app/venv", "3.12", "3.272.0");
    assert_eq!(readable(&folder, None), ["libs/a/src", "libs/b"]);

    let grants = [(Grant::Read, vec![folder.path("libs/a").display().to_string()])].into();
    let policy = Policy(RequestedPermissions { grants, ..RequestedPermissions::default() });
    assert_eq!(readable(&folder, Some(&policy)), ["libs/a/src"]);
}

#[test]
fn each_provider_package_names_its_plugin() {
    let folder = project(
        "",
        &[
            ("$SITE/pulumi_aws/pulumi-plugin.json", r#"{"resource": true, "name": "aws", "version": "v7.1.0"}"#),
            ("$SITE/pulumi_azure_native/pulumi-plugin.json", r#"{"resource": true}"#),
            ("$SITE/pulumi_azure_native-3.2.0.dist-info/METADATA", ""),
            ("$SITE/pulumi_policy/pulumi-plugin.json", r#"{"resource": false}"#),
            ("$SITE/broken/pulumi-plugin.json", "{"),
        ],
    );
    make_environment(&folder, "app/venv", "3.12", "3.272.0");
    let environment = with_open(&folder, &[], |python| python.environment().unwrap());
    let plugins = installed::plugins(&environment.site_directories, &installed::distributions(&environment));
    let named = Vec::from_iter(plugins.iter().map(|it| format!("{} {}", it.name, it.version.as_deref().unwrap())));
    assert_eq!(named, ["aws 7.1.0", "azure-native 3.2.0"]);
}
