//! Any series of submissions, starts and ends, against a plain model of the queue.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use wardian_service_store::{
    Access, Database, Error, Lock, Operation, OperationKind, Phase, Records, Stack, StoredOutcome, Tenant,
};

use crate::Place;

on_both!(operations_start_as_the_model_says);

const TENANTS: usize = 3;

#[derive(Debug, Clone)]
enum Move {
    Submit { tenant: usize, stack: usize, kind: OperationKind },
    Start,
    Finish { which: usize, is_cut_off: bool },
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let kind = prop::sample::select(
        &[
            OperationKind::Preview,
            OperationKind::Up,
            OperationKind::Up,
            OperationKind::Destroy,
            OperationKind::Import,
            OperationKind::Recover,
        ][..],
    );
    let one = prop_oneof![
        3 => (0..TENANTS, 0..3_usize, kind).prop_map(|(tenant, stack, kind)| Move::Submit { tenant, stack, kind }),
        3 => Just(Move::Start),
        2 => (any::<usize>(), prop::bool::weighted(0.3)).prop_map(|(which, is_cut_off)| Move::Finish { which, is_cut_off }),
    ];
    prop::collection::vec(one, 0..80)
}

/// A tenant's name is its number, and it may run one more operation than that at once.
#[derive(Default)]
struct Model {
    queued: Vec<Operation>,
    running: Vec<Operation>,
    interrupted: BTreeSet<(String, String)>,
    /// The tenants of the operations that have started, in order.
    turns: Vec<String>,
}

impl Model {
    fn start(&mut self) -> Option<String> {
        let busy = |tenant: &str| self.running.iter().filter(|it| it.tenant == tenant).count();
        let may_start = |it: &Operation| {
            let needs_recovery = self.interrupted.contains(&(it.tenant.clone(), it.stack.clone()));
            busy(&it.tenant) <= it.tenant.parse().unwrap()
                && !self.running.iter().any(|other| (&other.tenant, &other.stack) == (&it.tenant, &it.stack))
                && !(needs_recovery && matches!(it.kind, OperationKind::Up | OperationKind::Destroy))
        };
        let rank = |it: &Operation| {
            (
                busy(&it.tenant),
                self.turns.iter().rposition(|turn| *turn == it.tenant),
                it.kind != OperationKind::Recover,
            )
        };
        let (next, _) =
            self.queued.iter().enumerate().filter(|(_, it)| may_start(it)).min_by_key(|(_, it)| rank(it))?;
        let next = self.queued.remove(next);
        self.turns.push(next.tenant.clone());
        self.running.push(next.clone());
        Some(next.id)
    }

    fn play(&mut self, records: &mut Records, number: usize, next: Move) -> Result<(), Error> {
        match next {
            Move::Submit { tenant, stack, kind } => {
                let tenant = tenant.to_string();
                let stack = stack.to_string();
                if records.stack(&tenant, &stack)?.is_none() {
                    records.put_stack(&Stack { tenant: tenant.clone(), name: stack.clone(), ..Stack::default() })?;
                }
                let operation = Operation { id: number.to_string(), tenant, stack, kind, ..Operation::default() };
                self.queued.push(records.add_operation(operation, b"request")?);
            }
            Move::Start => {
                let expected = self.start();
                let next = records.next_in_turn()?;
                assert_eq!(next.map(|it| records.offer(&it, 1).unwrap().unwrap().id), expected);
                // One that is offered has its turn, whether or not a worker has come for it.
                if let Some(id) = expected
                    && number.is_multiple_of(2)
                {
                    assert_eq!(records.claim(&id, "claim", 1)?.unwrap().phase, Phase::Running);
                }
            }
            Move::Finish { .. } if self.running.is_empty() => {}
            Move::Finish { which, is_cut_off } => {
                let ended = self.running.remove(which % self.running.len());
                records.finish(&ended, &StoredOutcome::default(), 2)?;
                assert_eq!(records.attachment(&ended.id)?, None);
                let Operation { id, tenant, stack: name, .. } = ended;
                let key = (tenant.clone(), name.clone());
                if is_cut_off {
                    self.interrupted.insert(key);
                } else {
                    self.interrupted.remove(&key);
                }
                let interrupted_by = if is_cut_off { id } else { String::new() };
                records.put_stack(&Stack { tenant, name, interrupted_by, ..Stack::default() })?;
            }
        }
        let waiting = records.operations_in(Phase::Queued)?.into_iter().filter(|it| it.offered == 0);
        assert_eq!(Vec::from_iter(waiting), self.queued);
        Ok(())
    }
}

fn operations_start_as_the_model_says(place: &impl Place) {
    let database = place.open();
    let config =
        ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() };
    let play = |moves: Vec<Move>| {
        // It is never committed.
        let mut transaction = database.begin(Access::Write(Lock::All))?;
        let mut records = Records::new(&mut *transaction);
        let mut model = Model::default();
        for tenant in 0..TENANTS {
            records.put_tenant(&Tenant {
                name: tenant.to_string(),
                concurrency: tenant as i64 + 1,
                ..Tenant::default()
            })?;
        }
        Ok(moves.into_iter().enumerate().try_for_each(|(number, next)| model.play(&mut records, number, next))?)
    };
    TestRunner::new(config).run(&moves(), play).unwrap();
}
