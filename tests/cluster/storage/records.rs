//! What is written is read back, whole or not at all.

use std::collections::BTreeMap;

use wardian_service_store::{
    Access, AuditEntry, Component, Content, Database, Delivery, DirectUpdate, Error, Holder, Lock, Operation,
    OperationFilter, Phase, Records, Sqlite, Stack, StoredOutcome, Tenant, Token, Webhook, copy_records, transact,
};

use crate::Place;

on_both!(
    a_write_that_fails_leaves_nothing,
    a_component_stays_while_an_operation_holds_it_and_expiry_frees_all_storage,
    no_audit_entry_can_be_changed_and_old_ones_expire,
    writers_take_turns_and_a_reader_sees_one_moment,
    a_claim_counts_until_it_is_taken_over,
    events_that_are_added_beside_other_writers_have_no_gaps,
    lists_go_by_bytes_and_any_text_can_be_looked_for,
    a_copy_has_every_record,
);

/// Text that would end a statement, or be taken for a parameter, if it were ever part of one.
const TENANT: &str = "red'); DROP TABLE audit; -- ?1 $1 \\";

fn write<T>(database: &impl Database, work: impl FnOnce(&mut Records) -> Result<T, Error>) -> Result<T, Error> {
    transact(database, Access::Write(Lock::All), work)
}

fn with_a_stack<P: Place>(place: &P) -> P::Database {
    let fill = |records: &mut Records| {
        records.put_tenant(&Tenant { name: TENANT.into(), concurrency: 1, ..Tenant::default() })?;
        records.put_stack(&Stack { tenant: TENANT.into(), name: "shop/dev".into(), ..Stack::default() })
    };
    let database = place.open();
    write(&database, fill).unwrap();
    database
}

fn operation(id: &str) -> Operation {
    Operation { id: id.into(), tenant: TENANT.into(), stack: "shop/dev".into(), ..Operation::default() }
}

fn a_write_that_fails_leaves_nothing(place: &impl Place) {
    let database = with_a_stack(place);
    let twice = |records: &mut Records| {
        records.append_audit(&[AuditEntry::default()])?;
        ["a", "b"].iter().try_for_each(|id| {
            records.add_operation(Operation { idempotency_key: "same".into(), ..operation(id) }, b"").map(drop)
        })
    };
    write(&database, twice).unwrap_err();
    let left = write(&database, |records| Ok((records.has_queued_audit()?, records.operation("a")?)));
    assert_eq!(left.unwrap(), (false, None));
}

fn a_component_stays_while_an_operation_holds_it_and_expiry_frees_all_storage(place: &impl Place) {
    let check = |records: &mut Records| {
        let bytes = Vec::from_iter((0..2_500_000_u32).map(|it| (it % 251) as u8));
        let component = Component {
            tenant: TENANT.into(),
            digest: "d".into(),
            size: bytes.len() as i64,
            uploaded: 1,
            used: 1,
            is_project: false,
        };
        records.add_component(&component, &bytes)?;
        assert!(records.component_bytes(TENANT, "d")? == bytes && records.component("blue", "d")?.is_none());

        let queued = records.add_operation(operation("a"), b"request")?;
        records.set_holds(TENANT, "a", &BTreeMap::from([("program".into(), "d".into())]), 2)?;
        records.add_events("a", &[b"one".into(), b"two".into()])?;
        assert_eq!(records.events("a", 1, 9)?, [(2, b"two".into())]);
        assert_eq!(records.remove_component(TENANT, "d")?, Some(Holder::Operation("a".into())));
        assert_eq!([records.expire_operations(TENANT, 9, 9)?, records.expire_components(TENANT, 9)?], [0, 0]);

        records.finish(&queued, &StoredOutcome { result: b"result".into(), sealed_plan: Some(b"plan".into()) }, 3)?;
        assert_eq!(records.attachment("a")?.unwrap(), b"plan");
        assert!(records.storage(TENANT)? > component.size);
        assert_eq!([records.expire_operations(TENANT, 3, 9)?, records.expire_operations(TENANT, 4, 9)?], [0, 1]);
        records.set_holds(TENANT, "shop/dev", &BTreeMap::from([("provider:d".into(), "d".into())]), 4)?;
        assert_eq!(records.remove_component(TENANT, "d")?, Some(Holder::Stack("shop/dev".into())));
        records.set_holds(TENANT, "shop/dev", &BTreeMap::new(), 4)?;
        assert_eq!(records.expire_components(TENANT, 9)?, 1);
        assert_eq!((records.storage(TENANT)?, records.events("a", 0, 9)?), (0, vec![]));
        Ok(())
    };
    write(&with_a_stack(place), check).unwrap();
}

fn no_audit_entry_can_be_changed_and_old_ones_expire(place: &impl Place) {
    let database = place.open();
    let entries = [1, 2, 9, 3].map(|time| AuditEntry { time, tenant: TENANT.into(), ..AuditEntry::default() });
    write(&database, |records| records.append_audit(&entries).and_then(|()| records.flush_audit())).unwrap();
    let error = database.begin(Access::Write(Lock::All)).unwrap().execute("UPDATE audit SET token = 'a'", &[]);
    assert!(error.unwrap_err().to_string().contains("append-only"));

    let expire = |records: &mut Records| {
        let stored = records.storage(TENANT)?;
        assert_eq!((records.expire_audit(5)?, records.expire_audit(5)?), (Some(2), None));
        assert_eq!(records.storage(TENANT)?, stored / 2);
        assert_eq!((records.expire_audit(99)?, records.last_audit_sequence()?), (Some(3), 4));
        Ok(())
    };
    write(&database, expire).unwrap();
}

fn writers_take_turns_and_a_reader_sees_one_moment(place: &impl Place) {
    let database = place.open();
    let mut reader = database.begin(Access::Read).unwrap();
    assert_eq!(Records::new(&mut *reader).audit(&Default::default(), 999).unwrap(), []);
    let append_many = || {
        let own = place.open();
        for _ in 0..25 {
            transact(&own, Access::Write(Lock::Rows), |it| it.append_audit(&[AuditEntry::default()])).unwrap();
            transact(&own, Access::Write(Lock::Audit), |it| it.flush_audit()).unwrap();
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(append_many);
        }
    });
    let entries = write(&database, |records| records.audit(&Default::default(), 999)).unwrap();
    assert!(entries.iter().map(|entry| entry.sequence).eq(1..=100));
    assert_eq!(Records::new(&mut *reader).audit(&Default::default(), 999).unwrap(), []);
}

fn a_claim_counts_until_it_is_taken_over(place: &impl Place) {
    let check = |records: &mut Records| {
        records.add_operation(operation("a"), b"")?;
        assert_eq!(records.claim("a", "too early", 1)?, None);
        let next = records.next_in_turn()?.unwrap();
        records.offer(&next, 5)?;
        assert_eq!((records.open_offers()?, records.old_offers(5)?.len(), records.old_offers(6)?.len()), (1, 0, 1));
        records.renew_offers(6, 9)?;
        assert_eq!(records.old_offers(9)?, []);

        let first = records.claim("a", "first", 9)?.unwrap();
        assert_eq!((records.claim("a", "too late", 9)?, records.open_offers()?), (None, 0));
        let second = records.take_over(&first, "second")?.unwrap();
        assert_eq!(records.take_over(&first, "third")?, None);
        assert!(!records.is_claimed(&first)? && !records.requeue(&first)? && records.is_claimed(&second)?);
        assert!(!records.lock_claim(&first)? && records.lock_claim(&second)?);

        assert!(records.requeue(&second)?);
        let again = records.claim("a", "again", 9)?.unwrap();
        assert_eq!((first.attempts, second.attempts, again.attempts), (1, 1, 2));
        records.finish(&again, &StoredOutcome::default(), 10)?;
        assert!(!records.is_claimed(&again)? && records.old_offers(99)?.is_empty());
        Ok(())
    };
    write(&with_a_stack(place), check).unwrap();
}

fn events_that_are_added_beside_other_writers_have_no_gaps(place: &impl Place) {
    let database = with_a_stack(place);
    write(&database, |records| records.add_operation(operation("a"), b"")).unwrap();
    let add_many = |lock: Lock| {
        let own = place.open();
        for _ in 0..20 {
            let mut transaction = own.begin(Access::Write(lock.clone())).unwrap();
            Records::new(&mut *transaction).add_events("a", &[vec![1], vec![2]]).unwrap();
            transaction.commit().unwrap();
        }
    };
    std::thread::scope(|scope| {
        for lock in [Lock::All, Lock::Rows, Lock::Rows] {
            scope.spawn(move || add_many(lock));
        }
    });
    let events = write(&database, |records| records.events("a", 0, 999)).unwrap();
    assert!(events.into_iter().eq((1..=120).zip([vec![1], vec![2]].into_iter().cycle())));
}

fn lists_go_by_bytes_and_any_text_can_be_looked_for(place: &impl Place) {
    let check = |records: &mut Records| {
        for name in ["shop/a-b", "shop/B", "shop/aa"] {
            records.put_stack(&Stack {
                tenant: TENANT.into(),
                name: name.into(),
                is_listed: true,
                ..Stack::default()
            })?;
        }
        let names = Vec::from_iter(records.stacks(TENANT, "shop/A", 3)?.into_iter().map(|it| it.name));
        assert_eq!(names, ["shop/B", "shop/a-b", "shop/aa"]);

        let queued = ["a", "b"].map(|id| records.add_operation(operation(id), b"").unwrap());
        let filter =
            OperationFilter { stack: Some("shop/dev".into()), phase: Some(Phase::Queued), ..Default::default() };
        assert_eq!(records.operations(TENANT, &filter, queued[1].sequence, 9)?, queued[..1]);
        assert_eq!((records.queue_length(TENANT)?, records.count_unfinished()?[0].count), (2, 2));
        assert_eq!((records.operation("a\0")?, records.token("\u{1f980}")?), (None, None));
        Ok(())
    };
    write(&with_a_stack(place), check).unwrap();
}

/// From SQLite, as a move goes, and back to it, as a backup does.
fn a_copy_has_every_record(place: &impl Place) {
    let folder = tempfile::tempdir().unwrap();
    let original = with_a_stack(&folder);
    let middle = place.open();
    let fill = |records: &mut Records| {
        records.add_fact("fact", &[0, 255])?;
        records.add_token(&Token { id: "token".into(), revoked: true, ..Token::default() })?;
        let component = Component { tenant: TENANT.into(), digest: "d".into(), ..Component::default() };
        records.add_component(&component, &vec![7; 3 << 20])?;
        for id in (0..150).map(|it| format!("op-{it}")) {
            records.add_operation(operation(&id), id.as_bytes())?;
            records.set_holds(TENANT, &id, &BTreeMap::from([("program".into(), "d".into())]), 2)?;
            records.add_events(&id, &vec![id.clone().into_bytes(); 7])?;
            records.add_to_journal(&id, 0, id.as_bytes())?;
            let stack = Stack { tenant: TENANT.into(), name: id.clone(), version: 1, ..Stack::default() };
            records.add_state(&stack, &id, id.clone().into_bytes(), 1)?;
            records.add_request(&id, id.as_bytes())?;
            records.add_wait_graph(&id, id.as_bytes())?;
            records.put_configuration(TENANT, &id, id.as_bytes())?;
            records.add_share(&stack, TENANT)?;
            records.add_webhook(&Webhook { id: id.clone(), tenant: TENANT.into(), ..Webhook::default() })?;
            records.put_delivery(&Delivery { id: id.clone(), webhook: id.clone(), ..Delivery::default() })?;
            records.put_direct_update(&DirectUpdate { operation: id.clone(), ..DirectUpdate::default() })?;
            records.note_direct_read("token", &stack)?;
            records.add_contents(
                TENANT,
                vec![Content { tenant: TENANT.into(), digest: id.clone(), ..Content::default() }],
            )?;
            records.append_audit(&[AuditEntry {
                operation: id,
                detail: "\u{1f980}".into(),
                ..AuditEntry::default()
            }])?;
        }
        records.flush_audit()
    };
    write(&original, fill).unwrap();
    let mut to = middle.begin(Access::Write(Lock::All)).unwrap();
    copy_records(&mut *original.begin(Access::Read).unwrap(), &mut *to).unwrap();
    to.commit().unwrap();
    middle.copy_to(&folder.path().join("copy.db")).unwrap();

    let copy = Sqlite::open(&folder.path().join("copy.db")).unwrap();
    let rows = |database: &Sqlite, sql: &str| database.begin(Access::Read).unwrap().query(sql, &[]).unwrap();
    for table in
        rows(&original, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'audit_queue'").concat()
    {
        let wardian_service_store::SqlValue::Text(table) = table else { panic!("{table:?}") };
        let [before, after] = [&original, &copy].map(|it| rows(it, &format!("SELECT * FROM {table} ORDER BY 1, 2")));
        assert!(!before.is_empty() && before == after, "{table}");
    }
}
