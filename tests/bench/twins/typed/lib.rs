//! A program with a typed provider. The benchmark changes the host before each preview.

use pulumi_random::{Integer, Password};
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let port = Integer::new("port").min(1024).max(65535).create();
    let password = Password::new("admin").length(24).create();

    stack.export("host", "EDITED");
    stack.export("port", port.result());
    stack.export("password", password.result());
    Ok(())
}
