use std::panic::catch_unwind;

use wardian::prelude::*;
use wardian::testing::{Failure, Test};
use wardian::{Command, http};

use super::{deployable_shop, shop};

#[track_caller]
fn assert_fails(failure: Failure, codes: &[&str], words: &[&str]) {
    assert_eq!(failure.codes(), codes, "{failure}");
    words.iter().for_each(|words| assert!(failure.to_string().contains(words), "no {words:?} in:\n{failure}"));
}

#[track_caller]
fn panic_of(test: fn()) -> String {
    *catch_unwind(test).unwrap_err().downcast::<String>().unwrap()
}

#[test]
fn a_stall_has_its_report_with_the_source() {
    let failure = Test::new().config("case", "stalls").update(crate::main).unwrap_err();
    assert!(format!("{failure:?}").starts_with("the program failed\n\nerror[never-resolved]: resource `www`"));
    assert_fails(
        failure,
        &["never-resolved"],
        &["--> checked/src/cases.rs:", "let (address, _set_address) = Output::<String>"],
    );
}

#[test]
fn a_mock_fails_as_a_provider_does() {
    let full = |_: &_| -> Result<()> { bail!("the quota is used up") };
    let failure = deployable_shop().resource("cloud:compute:Server", full).update(crate::main).unwrap_err();
    assert_fails(failure, &["registration-failed"], &["resource `server`", "the quota is used up", "src/shop.rs"]);

    let test = Test::new().command("git", |_| -> Result<()> { bail!("not a repository") });
    let failure = test
        .update(async |stack: Stack| {
            stack.export("commit", Command::new("git").run());
            Ok(())
        })
        .unwrap_err();
    assert_fails(failure, &["invoke-failed"], &["status 1: not a repository"]);
}

#[test]
fn what_has_no_mock_says_how_to_add_one() {
    let failure = Test::new().preview(async |stack: Stack| {
        stack.export("a", Invoke::new("cloud:index:getImage").call::<Value>());
        stack.export("b", http::get("http://127.0.0.1:1/").text());
        stack.export("c", Command::new("true").run());
        Resource::read("cloud:dns:Zone", "zone", "Z1").create();
        Ok(())
    });
    let failure = failure.unwrap_err().to_string();
    for help in [
        r#".invoke("cloud:index:getImage", "#,
        r#".http("http://127.0.0.1:1/", "#,
        r#".command("true", "#,
        r#".resource("cloud:dns:Zone", "#,
    ] {
        assert!(failure.contains(help), "no {help} in:\n{failure}");
    }
    let failure = deployable_shop().resource("kube:index:Cluster", |_| Ok(())).update(crate::main).unwrap_err();
    assert_fails(failure, &["invalid"], &["no output `endpoint` of resource `cluster`", "and what its mock gives"]);
    let failure = shop().resource("cloud:dns:Zone", |_| Ok("a name")).preview(crate::main).unwrap_err();
    assert_fails(failure, &["registration-failed"], &["the mock gave a string, where a map of outputs was due"]);
}

#[test]
fn the_engines_own_error_is_the_one_report() {
    let failure = Test::new().config("case", "refused").update(crate::main).unwrap_err();
    assert_fails(failure, &["registration-failed"], &["unknown property \"inptu\""]);
}

#[test]
fn a_panic_is_the_tests_and_leaves_the_thread_clean() {
    let in_a_callback = || {
        _ = Test::new().update(async |_| {
            let _unfinished = Stash::new("unfinished");
            Stash::new("a").input(1).create().output::<u32>().map(|one| assert_eq!(one, 2)).await.known()?;
            Ok(())
        });
    };
    assert!(panic_of(in_a_callback).contains("left == right"));
    let in_a_mock =
        || _ = shop().invoke("cloud:index:getImage", |it| Ok(it.at("name").read::<u8>())).preview(crate::main);
    assert!(panic_of(in_a_mock).contains("`name` of what `cloud:index:getImage` was given"));
    assert_eq!(deployable_shop().update(crate::main).unwrap().export("owner"), "ops");
}

#[test]
fn a_wrong_name_lists_the_right_ones() {
    assert!(panic_of(|| _ = shop().preview(crate::main).unwrap().resource("sever")).contains(r#""server", "site""#));
    assert!(panic_of(|| _ = shop().preview(crate::main).unwrap().export("uri")).contains(r#""token", "url""#));
    let option = || _ = shop().preview(crate::main).unwrap().resource("www").option("protected");
    assert!(panic_of(option).contains(r#""protect", "provider""#));
}
