//! Runs the commands of `docs/service.md`, from nothing to a first deployment.

use std::net::TcpListener;
use std::process::Command;
use std::{env, fs};

use wardian_service_tests::Site;
use wardian_tests::{Running, Tools};

#[test]
fn the_manual_takes_an_operator_to_a_first_deployment() {
    let page = fs::read_to_string(Tools::checkout().join("docs/service.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("A first deployment")).unwrap();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let section = section.replace("7780", &port.to_string());
    let blocks = |language: &str| {
        Vec::from_iter(section.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')))
    };
    let (commands, site) = (blocks("sh"), Site::default());

    let folders = [Tools::wardian().parent().unwrap().to_owned(), Site::tools()];
    let path = env::join_paths(folders.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let terminal = |script: &str| {
        let mut bash = Command::new("bash");
        bash.args(["-ec", script]).current_dir(site.root()).env("PATH", &path);
        Running::start(bash.env("CARGO_TARGET_DIR", Tools::program_target()).env("CARGO_NET_OFFLINE", "true"))
    };
    let mut service = terminal(&format!("exec {}", commands[0]));
    service.wait_for_text("Listening on");
    let printed = service.stdout() + &terminal(&commands[1..].concat()).finish().assert_ok().stdout;

    // `...` stands for whatever differs each time.
    for line in blocks("text").concat().lines() {
        assert!(
            printed.lines().any(|it| line.split("...").all(|part| it.contains(part))),
            "{line:?} is not in:\n{printed}"
        );
    }
}
