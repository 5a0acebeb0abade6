//! Keeps the real provider in the middle of a step.

use std::fs;
use std::path::PathBuf;

use wardian_client::Submission;

use crate::{Site, eventually};

/// The program's resource `held`, whose creation lasts until it is released. The resource `after` waits for it.
pub struct Hold {
    started: PathBuf,
    until: PathBuf,
}

impl Hold {
    pub fn new(site: &Site, name: &str) -> Self {
        let file = |end| site.scratch().join(format!("{name}.{end}"));
        Self { started: file("started"), until: file("until") }
    }

    pub fn on(&self, submission: Submission) -> Submission {
        submission.config("started", self.started.to_str().unwrap()).config("until", self.until.to_str().unwrap())
    }

    /// Holds the program itself, as a preview needs: it makes no step that takes time.
    pub fn in_program(&self, submission: Submission) -> Submission {
        self.on(submission).config("pause", "true")
    }

    /// The values of `--config` that do what [`Hold::on`] does.
    pub fn settings(&self) -> [String; 2] {
        [format!("started={}", self.started.display()), format!("until={}", self.until.display())]
    }

    /// Waits until a provider has begun, and forgets that, so that another beginning would show.
    pub async fn reached(&self) {
        eventually("the provider's step", async || self.is_reached()).await;
        fs::remove_file(&self.started).unwrap();
    }

    pub fn is_reached(&self) -> bool {
        self.started.exists()
    }

    pub fn release(&self) {
        fs::write(&self.until, "").unwrap();
    }
}
