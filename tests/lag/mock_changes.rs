//! Changes to groups on the mock cluster, and their undo records.

use std::fs;

use ottla::config::store::Store;
use ottla::config::undo::{Action, UndoLog};
use ottla::engine::offsets::{Change, OffsetPlan, Outcome, Refusal, Target};
use ottla::engine::{Cancel, Engine, Failure, FailureKind};
use ottla::record::Partition;
use tempfile::TempDir;

use super::mock::cluster;
use crate::support::{Ottla, alone, wait_for};

fn store() -> (TempDir, Store) {
    let home = TempDir::new().unwrap();
    let store = Store::at(home.path(), home.path());
    (home, store)
}

fn by(shift: i64) -> Change {
    Change::Reset { topics: vec![], partitions: None, target: Target::By(shift) }
}

fn plan(engine: &Engine, store: &Store, change: &Change) -> Result<OffsetPlan, Failure> {
    engine.plan_offsets("g3", change, store, &Cancel::default())
}

fn apply(engine: &Engine, store: &Store, change: &Change) -> Result<Outcome, Refusal> {
    engine.writer()?.apply_offsets(&plan(engine, store, change)?, store)
}

fn committed(engine: &Engine, store: &Store) -> Option<i64> {
    plan(engine, store, &by(0)).unwrap().moves[0].before
}

#[test]
fn any_run_of_changes_is_undone_in_reverse() {
    let ((_mock, engine), (_home, store)) = (cluster(4), store());
    let (mut random, mut trail) = (fastrand::Rng::with_seed(5), vec![3]);
    for _ in 0..6 {
        let (from, shift) = (trail[trail.len() - 1], random.i64(-8..8));
        let to = (from + shift).clamp(0, 10);
        assert_eq!(apply(&engine, &store, &by(shift)).unwrap().partitions[0].now, Ok(Some(to)));
        trail.extend((to != from).then_some(to));
    }
    for earlier in trail.into_iter().rev().skip(1) {
        assert_eq!(apply(&engine, &store, &Change::Undo).unwrap().partitions[0].now, Ok(Some(earlier)));
    }
    assert_eq!(store.load::<UndoLog>().unwrap().records, []);
}

#[test]
fn a_refused_change_leaves_no_trace() {
    let ((mock, engine), (_home, store)) = (cluster(4), store());
    let stale = plan(&engine, &store, &by(2)).unwrap();
    mock.commit("g3", &[(Partition::new("orders", 0), 4)]).unwrap();
    assert_eq!(engine.writer().unwrap().apply_offsets(&stale, &store), Err(Refusal::Moved));
    let refusal = apply(&engine, &store, &Change::Delete).unwrap_err();
    assert_eq!(refusal.to_string(), "this cluster cannot delete groups");
    assert_eq!(store.load::<UndoLog>().unwrap().records, []);

    fs::write(store.path::<UndoLog>().unwrap(), "{").unwrap();
    assert!(
        apply(&engine, &store, &by(2)).unwrap_err().to_string().contains("no undo record could be saved")
    );
    assert_eq!(committed(&engine, &store), Some(4));
}

#[test]
fn another_clusters_record_is_refused_and_those_of_mocks_do_not_pile_up() {
    let ((_one, first), (_other, second), (_home, store)) = (cluster(4), cluster(4), store());
    apply(&first, &store, &by(2)).unwrap();
    assert!(plan(&second, &store, &Change::Undo).unwrap_err().message.contains("another cluster"));
    apply(&second, &store, &by(1)).unwrap();
    assert_eq!(store.load::<UndoLog>().unwrap().records.len(), 1);
}

#[test]
fn an_outage_changes_nothing() {
    alone(|| {
        let ((mock, engine), (_home, store)) = (cluster(4), store());
        let (planned, writer) = (plan(&engine, &store, &by(2)).unwrap(), engine.writer().unwrap());
        mock.set_reachable(1, false).unwrap();
        let refusal = writer.apply_offsets(&planned, &store).unwrap_err();
        assert!(
            matches!(refusal, Refusal::Failed(Failure { kind: FailureKind::Unreachable, .. })),
            "{refusal:?}"
        );
        mock.set_reachable(1, true).unwrap();
        assert_eq!(wait_for("the cluster", || plan(&engine, &store, &by(0)).ok()).moves[0].before, Some(3));
    });
}

#[test]
fn a_reset_in_the_demo_counts_its_records() {
    let reset = Ottla::demo().run(&["group", "reset", "billing", "--to", "start", "--dry-run"]).exits(0);
    assert!(reset.text().contains("records will be read again"), "{}", reset.text());
}

#[test]
fn version_1_of_the_undo_records_opens_whole() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v1");
    let record = Store::at(folder, folder).load::<UndoLog>().unwrap().records.remove(0);
    assert_eq!(
        (&*record.cluster, &*record.group, record.action),
        ("q1Sh-9_ISia_zwGINzRvyQ", "billing", Action::Reset)
    );
    let commits: Vec<_> =
        record.commits.iter().map(|saved| (saved.partition, saved.before, saved.after)).collect();
    assert_eq!(commits, [(0, Some(5), Some(0)), (1, None, Some(0))]);
}
