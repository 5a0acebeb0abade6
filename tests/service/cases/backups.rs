//! `wardian backup` and `wardian restore`, and the migration of states from files.

use std::fs;
use std::path::PathBuf;

use wardian_client::ErrorKind::{FailedPrecondition, Unauthenticated};
use wardian_client::StepStatus::Done;
use wardian_client::{CredentialChanges, Secrets, Submission, Verdict};
use wardian_service_tests::{Hold, Served, Site, assert_refused, stack};

fn back_up(served: &Served) -> (PathBuf, PathBuf) {
    served.wardian(&served.operator_token(), &["backup", "copy.db"]).finish().assert_ok();
    (served.site.scratch().join("copy.db"), served.site.data().join("key"))
}

#[tokio::test]
async fn a_backup_and_the_key_bring_back_everything_and_say_what_is_undone() {
    let (served, team) = Served::with_team().await;
    served.operator().await.set_credentials("red", &CredentialChanges::default().set("KEY", "value")).await.unwrap();
    let up = team.up("dev").config("word", "one").secret("password", "open sesame");
    let finished = team.run(up.clone()).await.assert_ok();
    let hold = Hold::new(&served.site, "hold");
    let running = team.queue(hold.on(team.up("cut"))).await;
    hold.reached().await;
    let queued = team.queue(team.up("cut")).await;
    let (backup, key) = back_up(&served);

    let site = Site::default();
    let said = site.restore(&backup, &key, &[]).assert_ok();
    for words in ["1 tenant and 2 stacks", "The up of `shop/cut` for `red` was running", "all 2 are revoked"] {
        assert!(said.stdout.contains(words), "{said}");
    }
    assert!(site.restore(&backup, &key, &[]).stderr.contains("has records already"));
    let restored = Served::start_at(site, &["--key-file", key.to_str().unwrap()]);
    assert_refused(team.through(&restored.url).await.list_stacks().into_vec().await, Unauthenticated, "revoked");

    let operator = restored.operator().await;
    assert_eq!(operator.get_tenant("red").await.unwrap().credentials, ["KEY"]);
    let team = operator.team("red", &restored.site.usual_settings()).await;
    assert_eq!(team.outcome(&finished.operation.id).await.events, finished.events);
    assert_eq!(team.outputs("dev").await["password"], "open sesame");
    assert_eq!(team.run(up).await.assert_ok().steps(Done), [""; 0]);
    let cut = team.outcome(&running).await.assert_ends(Verdict::Interrupted, "").operation;
    assert!(cut.pending_steps[0].urn.ends_with("::held"));
    team.outcome(&queued).await.assert_ends(Verdict::Cancelled, "backup");
}

#[tokio::test]
async fn a_backup_that_is_not_whole_is_refused_and_leaves_no_records() {
    let (served, team) = Served::with_team().await;
    team.run(team.up("dev").config("word", "one")).await.assert_ok();
    let (backup, key) = back_up(&served);
    let whole = fs::read(&backup).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    let other_key = served.site.scratch().join("other key");
    fs::write(&other_key, format!("wardian-key-1:{}", "0".repeat(64))).unwrap();
    served.site.sql("DELETE FROM states");
    let stateless = fs::read(back_up(&served).0).unwrap();

    let site = Site::default();
    for (bytes, key, words) in [
        (&whole[..whole.len() - 4096], &key, "cut short"),
        (&flipped, &key, "checksum is wrong"),
        (b"", &key, "not a backup"),
        (&whole, &other_key, "is not its key"),
        (&stateless, &key, "the stack `shop/dev` of `red`: its state is not in the backup"),
    ] {
        fs::write(&backup, bytes).unwrap();
        let refused = site.restore(&backup, key, &[]);
        assert!(!refused.succeeded() && refused.stderr.contains(words), "{refused}");
        assert!(!site.data().join("records/wardian.db").exists());
    }
}

/// The migration commits each state, and then renames its file. It may be cut off before either, or between the two.
#[tokio::test]
async fn a_migration_goes_on_from_wherever_it_was_cut_off() {
    let (served, team) = Served::with_team().await;
    let up = |name| team.up(name).config("word", "one").secret("password", "open sesame");
    for name in ["untouched", "committed", "truncated", "damaged"] {
        team.run(up(name)).await.assert_ok();
        let file = serde_json::json!({"version": 3, "checkpoint": {"latest": team.state(name).await["deployment"]}});
        fs::write(served.site.old_state("red", name), format!("{file:#}")).unwrap();
    }
    team.run(up("committed").config("word", "two")).await.assert_ok();
    served.site.sql("DELETE FROM states WHERE stack <> 'shop/committed'");
    let [truncated, damaged] = ["truncated", "damaged"].map(|name| served.site.old_state("red", name));
    let whole = fs::read(&damaged).unwrap();
    fs::rename(&truncated, truncated.with_added_extension("whole")).unwrap();
    for file in [&truncated, &damaged] {
        fs::write(file, &whole[..100]).unwrap();
    }

    served.process.signal("TERM");
    let served = served.restart().0;
    for name in ["untouched", "truncated"] {
        assert_eq!(team.run(up(name)).await.assert_ok().steps(Done), [""; 0]);
        assert!(served.site.old_state("red", name).with_added_extension("migrated").exists());
    }
    assert_eq!(team.outputs("committed").await["word"], "two in committed");
    assert_refused(team.get_outputs(&stack("damaged"), Secrets::Hidden).await, FailedPrecondition, "is missing");
    team.run(Submission::destroy(stack("damaged"))).await.assert_ends(Verdict::EngineError, "is missing");

    fs::write(damaged, whole).unwrap();
    served.process.signal("TERM");
    let _served = served.restart().0;
    assert_eq!(team.outputs("damaged").await["password"], "open sesame");
}
