//! The journals that the real engine writes.

use std::collections::BTreeSet;
use std::fs;

use flate2::read::GzDecoder;
use serde_json::Value as Json;
use wardian_client::{Submission, Verdict};
use wardian_service_store::SqlValue;
use wardian_service_tests::{Cloud, Served, Site, stack};

use super::{Journal, assert_agree, canonical};

/// Takes the entries that have been written since the last call.
fn take_entries(site: &Site) -> Vec<Json> {
    let batches = site.sql("SELECT data FROM seen ORDER BY rowid").concat();
    site.sql("DELETE FROM seen");
    let decode = |batch| match batch {
        SqlValue::Bytes(bytes) => serde_json::from_reader::<_, Vec<Json>>(GzDecoder::new(&bytes[1..])).unwrap(),
        other => panic!("{other:?}"),
    };
    batches.into_iter().flat_map(decode).collect()
}

#[tokio::test]
async fn real_journals_give_upstreams_states_and_the_service_stores_the_last() {
    let (served, team) = Served::with_team().await;
    let site = &served.site;
    site.sql("CREATE TABLE seen (data BLOB)");
    site.sql("CREATE TRIGGER see AFTER INSERT ON journals BEGIN INSERT INTO seen VALUES (NEW.data); END");
    let cloud = Cloud::new(site, "cloud");
    let up =
        |servers, stage| cloud.with_servers(team.up("dev"), servers).config("stage", stage).secret("password", stage);

    let mut journals = Vec::new();
    let mut stored = vec![serde_json::json!({"version": 3, "deployment": {}})];
    let mut run = async |submission, verdict| {
        team.run(submission).await.assert_ends(verdict, "");
        journals.push(Journal { base: stored.last().unwrap().clone(), entries: take_entries(site) });
        stored.push(team.state("dev").await);
    };
    run(up(6, "old"), Verdict::Succeeded).await;
    run(up(6, "migrated").config("label", "new"), Verdict::Succeeded).await;
    run(up(5, "aliased").config("generation", "1"), Verdict::Succeeded).await;
    fs::remove_file(cloud.server(0)).unwrap();
    fs::write(cloud.server(2), "drifted").unwrap();
    run(Submission::refresh(stack("dev")), Verdict::Succeeded).await;
    run(up(5, "aliased").config("generation", "2").config("type", "test:index:Fail"), Verdict::EngineError).await;
    run(Submission::destroy(stack("dev")), Verdict::Succeeded).await;

    for ((journal, states), stored) in journals.iter().zip(assert_agree(&journals)).zip(&stored[1..]) {
        assert_eq!(states.len(), journal.entries.len());
        assert_eq!(*states.last().unwrap(), canonical(stored.clone()));
    }
    let kinds = BTreeSet::from_iter(journals.iter().flat_map(|it| &it.entries).map(|it| it["kind"].as_u64().unwrap()));
    assert!(kinds.is_superset(&[0, 1, 2, 3, 4, 7, 10].into()), "{kinds:?}");
    assert_eq!(cloud.ids(), [""; 0]);
}
