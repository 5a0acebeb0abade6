//! Environments that pip, uv and Poetry make through `pulumi install`, with editable installs and `.pth` files.
//!
//! Only local packages are installed, so no registry is asked. One of them links the package set that has the SDK.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::json;
use wardian_control::{Case, Project, assert_says};
use wardian_harness::{Cli, Tools};

use crate::in_suite;

const PROGRAM: &str = "import pulumi, tags\npulumi.export('label', tags.label('web'))\n";

const LIBRARY: &str = r#"
[project]
name = "tags"
version = "1.0.0"

[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"#;

const PACKAGE: &str = r#"
[project]
name = "infra"
version = "0"
requires-python = ">=3.12"
dependencies = []

[dependency-groups]
dev = ["tags"]

[tool.uv]
package = false
sources.tags = { path = "../libraries/tags", editable = true }

[tool.poetry]
package-mode = false
group.dev.dependencies.tags = { path = "../libraries/tags", develop = true }
"#;

/// A repository whose program, in `infra`, uses a library beside it. The installers are on the stack's `PATH`.
fn repository(options: &str, files: &[(&str, &str)]) -> (Project, Cli) {
    let manifest = format!("name: infra\nruntime: {{ name: wasm, options: {{ {options} }} }}\n");
    let backend = fs::read_to_string(in_suite("stacks/backend.py")).unwrap();
    let own = [
        ("infra/Pulumi.yaml", manifest.as_str()),
        ("infra/__main__.py", PROGRAM),
        ("libraries/tags/pyproject.toml", LIBRARY),
        ("libraries/tags/backend.py", &backend),
        ("libraries/tags/src/tags.py", "def label(name):\n    return f'shop-{name}'\n"),
        ("private.txt", "not code"),
    ];
    let project = Project::new(Case::python(), &[&own, files].concat());
    let mut cli = Cli::for_project(project.folder().join("infra"));
    for name in ["uv", "poetry"] {
        symlink(Tools::cache().join("python-packages/managers/venv/bin").join(name), cli.scratch("bin").join(name))
            .unwrap();
    }
    symlink(Tools::cache().join("pythons/3.12/bin/python3"), cli.scratch("bin/python3")).unwrap();
    let home = cli.scratch("user");
    cli.env("HOME", home).env("SDK_FOLDER", sdk_folder(&project));
    cli.env("PIP_NO_INDEX", "1").env("UV_OFFLINE", "1").env("POETRY_KEYRING_ENABLED", "false");
    (project, cli)
}

fn sdk_folder(project: &Project) -> PathBuf {
    project.case.package_set().join("venv/lib/python3.12/site-packages")
}

fn installs_and_deploys(project: &Project, cli: &Cli) {
    let refused = cli.wardian(&["check"]);
    assert!(!refused.succeeded() && refused.text().contains("run `pulumi install`"), "{refused}");
    cli.run(["install", "--no-plugins"]).assert_ok();
    cli.up().assert_ok();
    assert_eq!(cli.outputs(), json!({"label": "shop-web"}));

    // The library is used where it is. A report quotes its source, and the rest of the repository stays closed.
    project.write("libraries/tags/src/tags.py", "\nsecret = open('../private.txt').read()\n");
    let checked = cli.wardian(&["check"]);
    assert_says(&checked.stdout, &["may not read", "libraries/tags/src/tags.py:2:", "secret = open("]);
}

#[test]
fn an_environment_of_pips_whose_interpreter_is_never_started() {
    let (project, cli) = repository("virtualenv: venv", &[("infra/requirements.txt", "-e ../libraries/tags\n")]);
    installs_and_deploys(&project, &cli);

    project.write("libraries/tags/src/tags.py", "label = str.upper\n");
    fs::remove_dir_all(project.folder().join("infra/venv/bin")).unwrap();
    fs::remove_file(cli.scratch("bin/python3")).unwrap();
    cli.up().assert_ok();
    assert_eq!(cli.outputs(), json!({"label": "WEB"}));
    assert_says(&cli.run(["about"]).assert_ok().stdout, &["tags", "1.0.0"]);
}

#[test]
fn an_environment_of_uvs() {
    let (project, cli) = repository("toolchain: uv", &[("infra/pyproject.toml", PACKAGE)]);
    installs_and_deploys(&project, &cli);
}

#[test]
fn an_environment_of_poetrys_in_its_own_store() {
    let (project, cli) = repository("toolchain: poetry", &[("infra/pyproject.toml", PACKAGE)]);
    installs_and_deploys(&project, &cli);
    assert!(!project.folder().join("infra/.venv").exists());
}

/// setuptools links a project that has no `src` folder in this way.
#[test]
fn a_pth_file_may_run_code_that_adds_a_finder() {
    let site = "infra/venv/lib/python3.12/site-packages";
    let finder = "import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, SOURCE) if name == 'tags' else None
sys.meta_path.append(Finder)";
    let (project, cli) = repository("", &[("infra/venv/pyvenv.cfg", "version = 3.12.0\n")]);
    let library = project.folder().join("libraries/tags");
    let origin = json!({"url": format!("file://{}", library.display()), "dir_info": {"editable": true}});
    project.write(&format!("{site}/tags-1.0.0.dist-info/direct_url.json"), &origin.to_string());
    project.write(&format!("{site}/tags_finder.py"), &format!("SOURCE = {:?}\n{finder}", library.join("src/tags.py")));
    project
        .write(&format!("{site}/tags.pth"), &format!("import tags_finder\r\n{}\r\n", sdk_folder(&project).display()));
    cli.up().assert_ok();
    assert_eq!(cli.outputs(), json!({"label": "shop-web"}));
}
