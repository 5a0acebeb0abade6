use std::task::Poll;
use std::time::Duration;

use wardian_grants::Limits;
use wardian_grants::{LimitExceeded, OptionSource};
use wardian_run::contract::Progress;
use wardian_run::{Command, Death, Run, Settings};
use wardian_sandbox::{Compiler, Instance, SandboxConfig, SharedRun};

use crate::guest;

async fn instance(body: &str, limits: Limits) -> Result<(Instance, SharedRun), Death> {
    let directory = tempfile::tempdir().unwrap();
    let component = Compiler::new(None).unwrap().load(&guest::write(directory.path(), body)).unwrap();
    let run = SharedRun::new(Run::new(Settings::default()));
    Ok((Instance::new(&component, run.clone(), SandboxConfig { limits, ..SandboxConfig::default() }).await?, run))
}

async fn start(body: &str) -> Result<Progress, Death> {
    instance(body, Limits::default()).await?.0.start().await
}

fn logs(run: &SharedRun) -> Vec<String> {
    let commands = std::iter::from_fn(|| run.lock().next_command());
    commands.filter_map(|command| if let Command::Log(log) = command { Some(log.message) } else { None }).collect()
}

#[tokio::test]
async fn a_guest_prints_to_its_run_and_sees_no_environment() {
    let body = "(call $print) (call $environment (i32.const 1024)) (if (i32.load (i32.const 1028)) (then unreachable))";
    let (mut instance, run) = instance(body, Limits::default()).await.unwrap();
    assert_eq!(instance.start().await.unwrap(), Progress::Complete);
    assert_eq!(logs(&run), ["hunter2 <{%x%}>"]);
    assert!(instance.inspect(false).await.unwrap().tasks.is_empty());
}

#[tokio::test]
async fn a_trap_has_a_backtrace_and_is_final() {
    let (mut instance, _) = instance("unreachable", Limits::default()).await.unwrap();
    let Err(Death::Trap { message, backtrace }) = instance.start().await else { panic!("expected a trap") };
    assert_eq!((&*message, &*backtrace[0].function), ("wasm `unreachable` instruction executed", "start"));
    assert!(instance.deliver(Vec::new()).await.is_err());
}

#[tokio::test]
async fn a_violation_of_the_contract_traps() {
    let Err(Death::Trap { message, .. }) = start("(call $recover (i32.const 7))").await else { panic!("no trap") };
    assert_eq!(message, "the program named failure 7, which does not exist");
}

#[tokio::test]
async fn an_exit_is_a_death_whatever_its_status() {
    assert!(matches!(start("(call $exit (i32.const 0))").await, Err(Death::Exit { status: 0, .. })));
    assert!(matches!(start("(call $exit (i32.const 1))").await, Err(Death::Exit { status: 1, .. })));
}

#[tokio::test]
async fn either_stack_can_overflow() {
    for body in ["(call $recurse)", "(i32.store (i32.const -16) (i32.const 0))"] {
        let Err(Death::Limit { exceeded: LimitExceeded { message, .. }, .. }) = start(body).await else {
            panic!("no limit for {body}")
        };
        assert_eq!(message, "the program overflowed its stack");
    }
    assert!(matches!(start("(i32.store (i32.const 0x1000000) (i32.const 0))").await, Err(Death::Trap { .. })));
}

#[tokio::test]
async fn memory_has_a_limit_that_names_its_option() {
    let limits = Limits { memory: 1 << 20, ..Limits::default() };
    let (mut within, _) = instance("(drop (memory.grow (i32.const 8)))", limits).await.unwrap();
    within.start().await.unwrap();

    let (mut beyond, _) = instance("(loop (drop (memory.grow (i32.const 8))) (br 0))", limits).await.unwrap();
    let Err(Death::Limit { exceeded: LimitExceeded { message, help, .. }, backtrace }) = beyond.start().await else {
        panic!("expected the limit")
    };
    assert_eq!(message, "the program needs more than its 1 MiB of memory");
    assert!(help.render(OptionSource::Project).contains("`limits.memory`") && backtrace[0].function == "start");

    assert!(matches!(instance("", Limits { memory: 1 << 16, ..limits }).await, Err(Death::Limit { .. })));
}

#[tokio::test]
async fn cpu_time_counts_computing_and_not_sleeping() {
    let limits = Limits { cpu: Duration::from_millis(100), ..Limits::default() };
    let (mut sleeper, _) = instance("(call $block (call $clock (i64.const 300_000_000)))", limits).await.unwrap();
    sleeper.start().await.unwrap();

    let (mut spinner, _) = instance("(loop (br 0))", limits).await.unwrap();
    let Err(Death::Limit { exceeded: LimitExceeded { message, help, .. }, backtrace }) = spinner.start().await else {
        panic!("expected the limit")
    };
    assert_eq!(message, "the program has used up its 100 ms of CPU time");
    assert!(help.render(OptionSource::Project).contains("`limits.cpu`") && backtrace[0].function == "start");
}

#[tokio::test]
async fn tables_count_as_memory_and_there_are_only_so_many_memories() {
    let with = async |module: &str, count: usize| {
        let parts = format!("(core module $part {module}) {}", "(core instance (instantiate $part))".repeat(count));
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("parts.wasm");
        let text = guest::text("").replace("(core module $heap", &format!("{parts} (core module $heap"));
        std::fs::write(&path, wat::parse_str(text).unwrap()).unwrap();
        let component = Compiler::new(None).unwrap().load(&path).unwrap();
        let config =
            SandboxConfig { limits: Limits { memory: 1 << 20, ..Limits::default() }, ..SandboxConfig::default() };
        match Instance::new(&component, SharedRun::new(Run::new(Settings::default())), config).await {
            Err(Death::Limit { exceeded: LimitExceeded { message, .. }, .. }) => message,
            other => format!("{:?}", other.map(drop)),
        }
    };
    assert_eq!(with("(memory 0) (table 1000 funcref)", 15).await, "Ok(())");
    assert_eq!(with("(table 100000 funcref)", 2).await, "the program needs more than its 1 MiB of memory");
    assert_eq!(with("(memory 0)", 16).await, "the program has too many memories, tables or instances");
}

#[tokio::test]
async fn a_wait_that_can_never_end_is_a_death() {
    let poll = |second: i64| {
        format!(
            "(i32.store (i32.const 512) (call $clock (i64.const -1)))
             (i32.store (i32.const 516) (call $clock (i64.const {second})))
             (call $poll (i32.const 512) (i32.const 2) (i32.const 1024))"
        )
    };
    assert!(matches!(start("(call $block (call $clock (i64.const -1)))").await, Err(Death::Blocked { .. })));
    assert!(matches!(start(&poll(i64::MAX)).await, Err(Death::Blocked { .. })));
    assert_eq!(start(&poll(1_000)).await.unwrap(), Progress::Complete);
}

#[tokio::test]
async fn a_guest_that_spins_or_sleeps_yields_and_can_be_dropped() {
    for wait in ["(loop (br 0))", "(call $block (call $clock (i64.const 86_400_000_000_000)))"] {
        let (mut instance, run) = instance(&format!("(call $print) {wait}"), Limits::default()).await.unwrap();
        let mut call = Box::pin(instance.start());
        std::future::poll_fn(|context| {
            assert!(call.as_mut().poll(context).is_pending());
            if logs(&run).is_empty() { Poll::Pending } else { Poll::Ready(()) }
        })
        .await;
    }
}

#[tokio::test]
async fn a_guest_may_hold_more_drafts_than_wasmtime_allows_by_default() {
    let body = "(loop (drop (call $declare))
        (br_if 0 (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 100_100))))";
    assert_eq!(start(body).await.unwrap(), Progress::Complete);
}
