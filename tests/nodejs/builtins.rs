//! Each script in `builtins` prints the same lines in the sandbox as under Node.js.

use wardian_control::{Packages, assert_scripts_print_the_same};

use crate::in_suite;

#[test]
fn every_script_prints_what_node_prints() {
    assert_scripts_print_the_same(&in_suite("builtins"), Packages::Current);
}
