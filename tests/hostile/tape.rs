//! A tape holds all that WASI told a guest, and can tell it again with no disk, grants or waiting.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Mutex};

use serde_json::json;
use wardian_grants::Grants;
use wardian_harness::Tools;
use wardian_run::{Command, Death, Run, Settings};
use wardian_sandbox::{CompiledComponent, Compiler, Instance, SandboxConfig, SharedRun, Tape};

use crate::guest::WITHOUT_LINES;
use crate::scene;

type Entries = VecDeque<(String, Vec<u8>)>;

#[derive(Clone, Default)]
struct Playback {
    entries: Arc<Mutex<Entries>>,
    plays: bool,
}

impl Tape for Playback {
    fn play(&mut self, call: &str) -> Result<Option<Vec<u8>>, String> {
        if !self.plays {
            return Ok(None);
        }
        let next = self.entries.lock().unwrap().pop_front().filter(|(recorded, _)| recorded == call);
        next.map(|(_, answer)| Some(answer)).ok_or_else(|| format!("unexpected: {call}"))
    }

    fn record(&mut self, call: &str, answer: Vec<u8>) {
        self.entries.lock().unwrap().push_back((call.to_owned(), answer));
    }
}

const STEPS: &str = "read data/a.txt then list mixed then modified data/a.txt then write out/a then append out/a then \
                     read out/a then try read .env then try read missing then chance";

/// Gives what the guest prints of these steps.
async fn run(folder: &str, grants: Grants, playback: Playback, steps: &str) -> Result<String, Death> {
    static PROGRAM: LazyLock<CompiledComponent> =
        LazyLock::new(|| Compiler::new(Some(Tools::compile_cache())).unwrap().load(&WITHOUT_LINES).unwrap());
    let case = json!(Vec::from_iter(["print"].into_iter().chain(steps.split(' '))));
    let run = SharedRun::new(Run::new(Settings {
        project: "project".into(),
        config: [("project:case".into(), case.to_string())].into(),
        program_directory: folder.into(),
        ..Settings::default()
    }));
    let config = SandboxConfig { grants, tape: Some(Box::new(playback)), ..SandboxConfig::default() };
    Instance::new(&PROGRAM, run.clone(), config).await?.start().await?;
    let commands = std::iter::from_fn(|| run.lock().next_command());
    Ok(commands.filter_map(|command| if let Command::Log(log) = command { Some(log.message) } else { None }).collect())
}

#[tokio::test]
async fn a_tape_repeats_a_run_and_stops_one_that_differs() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path().canonicalize().unwrap().join("project");
    scene::build(root.parent().unwrap());
    let folder = root.to_str().unwrap();
    let grants = Grants { write: vec![root.join("out")], ..Grants::for_project(&root, &root) };
    let playback = Playback::default();
    let printed = run(folder, grants.clone(), playback.clone(), STEPS).await.unwrap();
    assert!(
        printed.starts_with("public .env,a.txt ") && printed.contains("written+more (Permission denied"),
        "{printed}"
    );
    assert_ne!(run(folder, grants, Playback::default(), STEPS).await.unwrap(), printed);
    drop(directory);

    let recorded = playback.entries.lock().unwrap().clone();
    let replay = async |entries: Entries, steps: &str| {
        run(folder, Grants::default(), Playback { entries: Arc::new(Mutex::new(entries)), plays: true }, steps).await
    };
    assert_eq!(replay(recorded.clone(), STEPS).await.unwrap(), printed);
    assert!(!root.exists());

    let Err(Death::Trap { message, backtrace }) = replay(recorded.clone(), &STEPS.replace("mixed", "data")).await
    else {
        panic!("the difference went unnoticed")
    };
    assert!(message.starts_with("unexpected: open") && message.ends_with("/project/data`"), "{message}");
    assert!(backtrace.iter().any(|frame| frame.function.starts_with("hostile::files")));

    for at in 0..recorded.len() {
        let mut damaged = recorded.clone();
        damaged[at].1.clear();
        let death = replay(damaged, STEPS).await.unwrap_err();
        assert!(matches!(&death, Death::Trap { message, .. } if message.ends_with("is damaged")), "{death:?}");
    }
}
