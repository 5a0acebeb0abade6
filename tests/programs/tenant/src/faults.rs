//! Ways to go wrong.

use std::hint::black_box;
use std::time::SystemTime;

use wardian::prelude::*;

pub fn commit(fault: &str) -> Result<()> {
    let echo = |name: &str| Resource::custom("test:index:Echo", name);
    match fault {
        "error" => bail!("failing on purpose"),
        "panic" => panic!("panicking on purpose"),
        "stall" => _ = echo("stuck").input("value", Output::<String>::deferred().0).create(),
        "drift" => _ = echo("clock").input("value", format!("{:?}", SystemTime::now())).create(),
        "snoop" => _ = std::fs::read("/etc/passwd"),
        "spin" => loop {
            black_box(());
        },
        "hog" => loop {
            black_box(Vec::<u8>::with_capacity(16 << 20)).leak();
        },
        "shout" => loop {
            println!("{}", "a".repeat(4000));
        },
        "breed" => (0..u64::MAX).for_each(|index| _ = echo(&format!("offspring-{index}")).create()),
        _ => bail!("there is no fault `{fault}`"),
    }
    Ok(())
}
