//! Runs the commands of `docs/service.md`, from nothing to a first deployment.

use std::net::TcpListener;

use wardian_service_tests::Manual;

#[test]
fn the_manual_takes_an_operator_to_a_first_deployment() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let manual = Manual::read("service.md", "A first deployment", &[("7780", port.to_string())]);
    let service = manual.serve(0, "Listening on");
    manual.assert_shows(&(service.stdout() + &manual.run(&[1, 2]).finish().assert_ok().stdout));
}
