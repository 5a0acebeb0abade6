use wardian_grants::{Grant, Policy, RequestedPermissions};

use super::{Folder, PROJECT_FILE, project_in};
use crate::code::outside_project;
use crate::project::NodeProject;

/// The code of the project in `infra`, where the user's home is `home/ada`.
fn code(folder: &Folder, policy: Option<&Policy>) -> Vec<String> {
    let project = project_in(folder, "infra");
    let paths = outside_project(&NodeProject::open(&project).unwrap(), policy, Some(&folder.root.join("home/ada")));
    let within = paths.iter().filter_map(|path| path.strip_prefix(&folder.root).ok());
    within.map(|path| path.display().to_string()).collect()
}

fn with_project(files: &[(&str, &str)]) -> Folder {
    Folder::with(&[&[("infra/Pulumi.yaml", PROJECT_FILE), ("infra/package.json", "{}")], files].concat())
}

#[test]
fn a_project_that_holds_its_packages_needs_nothing_else() {
    let folder = with_project(&[
        ("infra/node_modules/a/package.json", "{}"),
        ("infra/node_modules/sdk", "-> ../sdks/sdk"),
        ("infra/sdks/sdk/package.json", "{}"),
        ("other/package.json", "{}"),
    ]);
    assert_eq!(code(&folder, None), [""; 0]);
}

#[test]
fn a_hoisted_workspace_gives_its_packages_and_not_its_root() {
    let folder = with_project(&[
        ("package.json", r#"{"workspaces": ["infra", "packages/*"]}"#),
        ("node_modules/infra", "-> ../infra"),
        ("node_modules/@shop/tags", "-> ../../packages/tags"),
        ("node_modules/gone", "-> ../packages/gone"),
        ("packages/tags/package.json", "{}"),
        ("packages/unlinked/package.json", "{}"),
    ]);
    assert_eq!(code(&folder, None), ["node_modules", "package.json", "packages/tags"]);
}

#[test]
fn pnpms_links_are_followed_through_packages_and_copies_and_round_a_loop() {
    let folder = with_project(&[
        ("infra/node_modules/a", "-> ../../libs/a"),
        ("infra/node_modules/copied", "-> ../../node_modules/.pnpm/copied@file+x/node_modules/copied"),
        ("node_modules/.pnpm/copied@file+x/node_modules/copied/package.json", "{}"),
        ("node_modules/.pnpm/copied@file+x/node_modules/c", "-> ../../../../libs/c"),
        ("libs/a/package.yaml", "name: a"),
        ("libs/a/node_modules/b", "-> ../../../far/b"),
        ("libs/c/package.json", "{}"),
        ("far/b/package.json", "{}"),
        ("far/b/node_modules/a", "-> ../../../libs/a"),
        ("far/node_modules/d/package.json", "{}"),
    ]);
    assert_eq!(code(&folder, None), ["far/b", "far/node_modules", "libs/a", "libs/c", "node_modules"]);
}

#[test]
fn a_link_opens_only_a_package_and_never_the_home() {
    let folder = with_project(&[
        ("infra/node_modules/keys", "-> ../../home/ada/.ssh"),
        ("infra/node_modules/file", "-> ../../home/ada/.ssh/key"),
        ("infra/node_modules/home", "-> ../../home/ada"),
        ("infra/node_modules/homes", "-> ../../home"),
        ("infra/node_modules/@scope", "-> ../../home/ada/.ssh"),
        ("node_modules", "-> home/ada/.ssh"),
        ("package.json", "-> home/ada/.ssh/key"),
        ("home/package.json", "{}"),
        ("home/ada/package.json", "{}"),
        ("home/ada/.ssh/key", "{}"),
    ]);
    assert_eq!(code(&folder, None), [""; 0]);
}

#[test]
fn extends_opens_each_tsconfig_and_no_other_file() {
    let tsconfig = r#"// Ours.
        { "extends": ["../tsconfig.base", "@shop/config/strict.json", "../login.json", "../absent.json",], }"#;
    let folder = with_project(&[
        ("infra/tsconfig.json", tsconfig),
        ("infra/node_modules/@shop/config/package.json", "{}"),
        ("infra/node_modules/@shop/config/strict.json", r#"{"extends": "../../../../settings/strict.json"}"#),
        ("tsconfig.base.json", "\u{feff}{ /* A loop. */ \"extends\": \".\\\\infra\\\\tsconfig.json\" }"),
        ("settings/strict.json", r#"{"compilerOptions": {}}"#),
        ("login.json", r#"{"token": "secret"}"#),
    ]);
    assert_eq!(code(&folder, None), ["settings/strict.json", "tsconfig.base.json"]);
}

#[test]
fn main_may_lead_to_a_package_outside_the_project() {
    let folder = Folder::with(&[
        ("infra/Pulumi.yaml", "name: app\nruntime: nodejs\nmain: ../app/src/stack.ts\n"),
        ("app/package.json", "{}"),
        ("app/src/stack.ts", ""),
    ]);
    assert_eq!(code(&folder, None), ["app"]);
}

#[test]
fn under_a_policy_a_link_opens_only_what_could_be_granted() {
    let folder = with_project(&[
        ("package.json", "{}"),
        ("node_modules/a", "-> ../allowed/a"),
        ("infra/node_modules/b", "-> ../../another-team/b"),
        ("allowed/a/package.json", "{}"),
        ("another-team/b/package.json", "{}"),
        ("another-team/node_modules/c/package.json", "{}"),
    ]);
    let grants = [(Grant::Read, vec![folder.root.join("allowed").display().to_string()])].into();
    let policy = Policy(RequestedPermissions { grants, ..RequestedPermissions::default() });
    assert_eq!(code(&folder, Some(&policy)), ["allowed/a", "node_modules", "package.json"]);
}
