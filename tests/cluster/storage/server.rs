//! What a database that is a server adds: many processes, a network, and restarts.

use wardian_cluster_tests::PostgresServer;
use wardian_service_store::{Access, AuditEntry, Database, Error, Lock, Records};
use wardian_service_tests::write_certificate;

use crate::{Place, open_at};

#[test]
fn processes_that_start_together_make_one_schema_and_an_older_one_refuses_a_newer() {
    let server = PostgresServer::start();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| server.open());
        }
    });
    assert_eq!(server.sql("SELECT count(*) FROM wardian.versions"), "1");
    server.sql("UPDATE wardian.versions SET cluster = 99");
    assert!(matches!(open_at(&server.url()), Err(Error::Newer { found: 99, .. })));
}

#[test]
fn a_writer_that_freezes_is_cut_off_and_commits_nothing() {
    let server = PostgresServer::start();
    let frozen = server.open();
    let other = server.open();
    let mut stuck = frozen.begin(Access::Write(Lock::All)).unwrap();
    Records::new(&mut *stuck).append_audit(&[AuditEntry::default()]).unwrap();

    let mut next = other.begin(Access::Write(Lock::All)).unwrap();
    assert!(matches!(stuck.commit(), Err(Error::Unreachable(_))));
    assert!(!Records::new(&mut *next).has_queued_audit().unwrap());
}

#[test]
fn a_writer_holds_up_only_its_own_tenant() {
    let server = PostgresServer::start();
    let database = server.open();
    let begin = |lock| database.begin(Access::Write(lock)).unwrap();
    let waiting = || server.sql("SELECT count(*) FROM pg_locks WHERE NOT granted");
    let red = begin(Lock::tenant("red"));
    for lock in [Lock::tenant("blue"), Lock::Queue, Lock::Audit, Lock::Rows] {
        begin(lock).commit().unwrap();
    }
    std::thread::scope(|scope| {
        let second = scope.spawn(|| begin(Lock::tenant("red")).commit().unwrap());
        while waiting() == "0" {
            assert!(!second.is_finished());
        }
        red.commit().unwrap();
    });
}

#[test]
fn it_comes_back_after_a_restart_and_verifies_tls() {
    let mut server = PostgresServer::start();
    let database = server.open();
    let url = server.url();
    let refusal = |query: &str| open_at(&format!("{url}?{query}")).err().expect(query).to_string();
    assert!(refusal("sslmode=require").contains("the server has no TLS"));

    write_certificate(&server.data(), "server.key", "server.crt");
    server.sql("ALTER SYSTEM SET ssl = on");
    server.stop();
    assert!(matches!(database.begin(Access::Read), Err(Error::Unreachable(_))));
    server.restart();
    database.begin(Access::Write(Lock::All)).unwrap().commit().unwrap();

    assert!(refusal("sslmode=require").contains("`?sslrootcert=FILE`"));
    let _encrypted = open_at(&format!("{url}?sslrootcert={}", server.data().join("server.crt").display())).unwrap();
    assert_eq!(
        server.sql(
            "SELECT count(*) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE ssl AND usename = 'wardian'"
        ),
        "1"
    );

    // The certificate is for the address, and not for this name.
    let by_name = |mode: &str| {
        let root = server.data().join("server.crt");
        open_at(&format!("{}?sslmode={mode}&sslrootcert={}", url.replace("127.0.0.1", "localhost"), root.display()))
    };
    assert!(by_name("verify-ca").is_ok() && by_name("verify-full").is_err());
}
