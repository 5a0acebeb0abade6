//! Runs the program that its configuration holds as data, for `tests/differential`.

mod declaration;
mod interpret;

use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    interpret::interpret(&stack.config().require::<Vec<_>>("program")?)
}
