//! Runs the commands of `docs/cluster.md`, from an empty database to a first deployment.

use wardian_cluster_tests::{PostgresServer, TemporalServer, lasting_port, server_program};
use wardian_service_tests::Manual;

#[test]
fn the_manual_takes_an_operator_to_a_cluster() {
    let (postgres, temporal) = (PostgresServer::start(), TemporalServer::start());
    postgres.sql("ALTER ROLE wardian RENAME TO before");
    postgres.psql("postgres", "DROP DATABASE wardian");
    let ports = [
        ("5432", postgres.port.to_string()),
        ("127.0.0.1:7233", temporal.address()),
        ("7780", lasting_port().to_string()),
    ];
    let mut manual = Manual::read("cluster.md", "Deploying", &ports);
    manual.path.push(server_program("psql").parent().unwrap().to_owned());

    manual.run(&[0]).finish().assert_ok();
    let (server, worker) = (manual.serve(1, "Listening on"), manual.serve(2, "Taking operations"));
    manual.assert_shows(&(server.stdout() + &worker.stdout() + &manual.run(&[3]).finish().assert_ok().stdout));
}
