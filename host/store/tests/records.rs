//! What is written is read back, whole or not at all.

use std::collections::BTreeMap;

use tempfile::TempDir;
use wardian_store::{
    Access, AuditEntry, Component, Database, Ending, Error, Operation, Records, Sqlite, Stack, Store, Tenant,
};

/// Text that would end a statement, if it were ever part of one.
const TENANT: &str = "red'); DROP TABLE audit; --";

async fn open() -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(Sqlite::open(&folder.path().join("records.db")).unwrap());
    let fill = |records: &mut Records| {
        records.put_tenant(&Tenant { name: TENANT.into(), concurrency: 1, ..Tenant::default() })?;
        records.put_stack(&Stack { tenant: TENANT.into(), name: "shop/dev".into(), ..Stack::default() })
    };
    store.write(fill).await.unwrap();
    (folder, store)
}

fn operation(id: &str) -> Operation {
    Operation { id: id.into(), tenant: TENANT.into(), stack: "shop/dev".into(), ..Operation::default() }
}

#[tokio::test]
async fn a_write_that_fails_leaves_nothing() {
    let (_folder, store) = open().await;
    let twice = |records: &mut Records| {
        records.append(AuditEntry::default())?;
        ["a", "b"].iter().try_for_each(|id| {
            records.add_operation(Operation { idempotency_key: "same".into(), ..operation(id) }, b"").map(drop)
        })
    };
    store.write(twice).await.unwrap_err();
    let left = store.read(|records| Ok::<_, Error>((records.audit(None, 0, 9)?, records.operation("a")?)));
    assert_eq!(left.await.unwrap(), (vec![], None));
}

#[tokio::test]
async fn a_component_stays_while_an_operation_holds_it_and_expiry_frees_all_storage() {
    let (_folder, store) = open().await;
    let check = |records: &mut Records| {
        let bytes = Vec::from_iter((0..2_500_000_u32).map(|it| (it % 251) as u8));
        let component =
            Component { tenant: TENANT.into(), digest: "d".into(), size: bytes.len() as i64, uploaded: 1, used: 1 };
        records.add_component(&component, &bytes)?;
        assert!(records.component_bytes(TENANT, "d")? == bytes && records.component("blue", "d")?.is_none());

        let queued = records.add_operation(operation("a"), b"request")?;
        records.hold(TENANT, "a", &BTreeMap::from([("program".into(), "d".into())]), 2)?;
        records.add_events("a", &[b"one".into(), b"two".into()])?;
        assert_eq!(records.events("a", 1, 9)?, [(2, b"two".into())]);
        assert_eq!(records.remove_component(TENANT, "d")?.as_deref(), Some("a"));
        assert_eq!([records.expire_operations(9, 9)?, records.expire_components(9)?], [0, 0]);

        records.finish(&queued, &Ending { result: b"result".into(), sealed_plan: Some(b"plan".into()) }, 3)?;
        assert_eq!(records.attachment("a")?.unwrap(), b"plan");
        assert!(records.storage(TENANT)? > component.size);
        assert_eq!([records.expire_operations(3, 9)?, records.expire_operations(4, 9)?], [0, 1]);
        assert_eq!(records.expire_components(9)?, 1);
        assert_eq!((records.storage(TENANT)?, records.events("a", 0, 9)?), (0, vec![]));
        Ok::<_, Error>(())
    };
    store.write(check).await.unwrap();
}

#[tokio::test]
async fn the_audit_log_can_only_grow() {
    let (folder, store) = open().await;
    store.write(|records| records.append(AuditEntry::default())).await.unwrap();
    let database = Sqlite::open(&folder.path().join("records.db")).unwrap();
    for sql in ["DELETE FROM audit", "UPDATE audit SET token = 'another'"] {
        let error = database.begin(Access::Write).unwrap().execute(sql, &[]).unwrap_err();
        assert!(error.to_string().contains("append-only"), "{error}");
    }
}
