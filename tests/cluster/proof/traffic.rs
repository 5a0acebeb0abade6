//! The operations that go on while things fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use wardian_client::{Submission, Verdict};
use wardian_service_tests::Team;

use crate::MARK;

pub const ROUNDS: usize = 5;
const PREVIEW_ROUND: usize = 1;

/// One stack's operations. They are all queued first, through the two API servers in turn.
pub struct Series {
    /// Through each API server.
    team: [Team; 2],
    name: String,
    pub ids: Vec<String>,
}

impl Series {
    pub async fn queue(team: &[Team; 2], stack: usize) -> Self {
        let mut series = Self { team: team.clone(), name: format!("stack-{stack}"), ids: Vec::new() };
        for round in 0..ROUNDS {
            series.ids.push(team[round % 2].queue(series.submission(round)).await);
        }
        series
    }

    /// Each round changes what is there, and adds a resource.
    fn submission(&self, round: usize) -> Submission {
        let plain = if round == PREVIEW_ROUND { self.team[0].preview(&self.name) } else { self.team[0].up(&self.name) };
        let counted = plain.config("word", format!("{MARK} {round}")).config("count", (round + 1).to_string());
        counted.secret("password", format!("secret {MARK}"))
    }

    /// Watches each through the server that did not take it, and returns how many were interrupted.
    pub async fn follow(self, finished: Arc<AtomicUsize>) -> usize {
        let (mut interrupted, mut last) = (0, Verdict::Interrupted);
        for (round, id) in self.ids.iter().enumerate() {
            let team = &self.team[(round + 1) % 2];
            let outcome = team.outcome(id).await;
            assert!(outcome.events.iter().map(|it| it.cursor).eq(1..=outcome.events.len() as u64), "{outcome}");
            last = outcome.operation.verdict();
            if last == Verdict::Interrupted && round != PREVIEW_ROUND {
                interrupted += 1;
                team.recover_from(&outcome.operation).await;
            } else {
                outcome.assert_ok();
            }
            finished.fetch_add(1, Relaxed);
        }
        if last == Verdict::Succeeded {
            assert_eq!(
                self.team[0].outputs(&self.name).await["word"],
                format!("{MARK} {} in {}", ROUNDS - 1, self.name)
            );
            assert_eq!(self.team[0].resources(&self.name).await.len(), ROUNDS + 1);
        }
        interrupted
    }
}
