//! Scripted histories. Each asserts on every verdict along the way, since a false alarm is a fault.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::engine::Bounds;
use Verdict::*;

fn sample(second: i64, committed: i64, end: i64) -> Sample {
    let bounds = Bounds { start: 0, stable: end, end };
    Sample { at: second * 1000, committed, bounds, next: Next::Unknown, attended: true }
}

fn assess_each(samples: impl IntoIterator<Item = Sample>) -> Vec<Assessment> {
    let mut history: Option<History> = None;
    let assess = |sample| {
        let history = history.get_or_insert_with(|| History::new(sample));
        history.push(sample);
        history.assess()
    };
    samples.into_iter().map(assess).collect()
}

fn verdicts(samples: impl IntoIterator<Item = Sample>) -> Vec<Verdict> {
    assess_each(samples).iter().map(|assessment| assessment.verdict).collect()
}

fn worst(samples: impl IntoIterator<Item = Sample>) -> Verdict {
    verdicts(samples).into_iter().max().unwrap()
}

/// A consumer simulated second by second.
#[derive(Clone, Copy)]
struct Script {
    backlog: i64,
    capacity: i64,
    commit_every: i64,
    sample_every: i64,
    seconds: i64,
}

const SCRIPT: Script = Script { backlog: 0, capacity: 200, commit_every: 5, sample_every: 2, seconds: 600 };

impl Script {
    fn run(self, produced_in: impl Fn(i64) -> i64) -> Vec<Sample> {
        let (mut end, mut read, mut committed) = (self.backlog, 0, 0);
        let mut samples = Vec::new();
        for second in 0..=self.seconds {
            end += produced_in(second);
            read = end.min(read + self.capacity);
            if second % self.commit_every == 0 {
                committed = read;
            }
            if second % self.sample_every == 0 {
                samples.push(sample(second, committed, end));
            }
        }
        samples
    }
}

#[test]
fn a_steady_consumer_keeps_up_at_the_rate_of_the_producer() {
    let seen = assess_each(SCRIPT.run(|_| 100));
    assert!(seen[3..].iter().all(|assessment| assessment.verdict <= KeepingUp));
    assert_eq!(seen.last().unwrap().rates, Rates { produced: Some(100.0), consumed: Some(100.0) });
}

#[test]
fn bursts_that_are_worked_off_raise_no_alarm() {
    for (every, size) in [(10, 1_500), (45, 6_000), (200, 25_000)] {
        let seen = verdicts(SCRIPT.run(|second| 20 + if second % every == 7 { size } else { 0 }));
        assert!(seen.iter().all(|verdict| *verdict <= Behind), "every {every}: {seen:?}");
        assert!(every < 45 || seen.contains(&CatchingUp));
    }
}

#[test]
fn a_commit_once_a_minute_raises_no_alarm_whenever_the_watch_starts() {
    for (commit_every, sample_every) in [(60, 1), (61, 1), (60, 7), (60, 30)] {
        let samples = Script { commit_every, sample_every, ..SCRIPT }.run(|_| 100);
        for start in 0..(70 / sample_every as usize) {
            let seen = verdicts(samples[start..].iter().copied());
            assert!(seen.iter().all(|verdict| *verdict <= Behind), "{seen:?}");
            assert!(seen[seen.len() / 2..].iter().all(|verdict| *verdict <= KeepingUp), "{seen:?}");
        }
    }
}

#[test]
fn a_slow_consumer_falls_behind_and_stays_so() {
    for sample_every in [2, 30] {
        let samples = Script { capacity: 60, sample_every, ..SCRIPT }.run(|_| 100);
        let late: BTreeSet<_> = verdicts(samples).into_iter().skip(150 / sample_every as usize).collect();
        assert_eq!(late, [FallingBehind].into());
    }
}

#[test]
fn an_old_backlog_that_is_worked_through_has_an_eta() {
    let old = |sample| Sample { next: Next::Record { timestamp: Some(0) }, ..sample };
    let samples = Script { backlog: 100_000, seconds: 300, ..SCRIPT }.run(|_| 100);
    let seen = assess_each(samples.into_iter().map(old));
    assert_eq!(seen[0].verdict, Behind);
    assert!(seen[8..].iter().all(|assessment| assessment.verdict == CatchingUp));
    let eta = seen.last().unwrap().eta.unwrap();
    assert!((680_000..720_000).contains(&eta), "70,000 left at 100 a second, not {eta} ms");
}

#[test]
fn a_level_backlog_is_kept_up_with() {
    let seen = verdicts(Script { backlog: 50_000, capacity: 100, ..SCRIPT }.run(|_| 100));
    assert!(seen[15..].iter().all(|verdict| *verdict == KeepingUp), "{seen:?}");
}

#[test]
fn chance_makes_no_slope_in_a_trickle() {
    let trickle = Script { backlog: 150, capacity: 1, commit_every: 1, ..SCRIPT };
    let seen = verdicts(trickle.run(|second| if second % 16 == 15 { 16 } else { 0 }));
    assert!(seen.iter().all(|verdict| matches!(verdict, KeepingUp | Behind)), "{seen:?}");
}

#[test]
fn idle_time_is_neither_a_stall_nor_a_commit_interval() {
    let idle = (0..600).map(|second| sample(second, 10, 10));
    let woken = [sample(600, 10, 11), sample(605, 11, 11)];
    assert_eq!(worst(idle.clone().chain(woken)), Behind);
    let stuck = [sample(610, 11, 12), sample(669, 11, 12), sample(672, 11, 12)];
    assert_eq!(verdicts(idle.chain(woken).chain(stuck))[603..], [KeepingUp, Stalled]);
}

#[test]
fn patience_grows_to_three_times_the_longest_wait() {
    let times = [(0, 0), (50, 0), (51, 5), (200, 5), (201, 5), (202, 9)];
    let seen = verdicts(times.map(|(second, committed)| sample(second, committed, 100)));
    assert_eq!(seen.iter().position(|verdict| *verdict == Stalled), Some(4));
    assert_ne!(seen[5], Stalled);
}

#[test]
fn a_rewind_starts_afresh() {
    let before = (0..100).map(|second| sample(second, second * 100, second * 100 + 5));
    let after = (100..150).map(|second| sample(second, (second - 100) * 200, second * 100));
    let seen = assess_each(before.chain(after));
    assert_eq!(seen[100], Behind.into());
    assert_eq!(seen[149].verdict, CatchingUp);
    assert!(seen.iter().all(|seen| seen.verdict <= Behind && seen.rates.consumed.unwrap_or(0.0) >= 0.0));
}

#[test]
fn no_member_means_stopped_unless_commits_move() {
    let alone = |second, committed| Sample { attended: false, ..sample(second, committed, 100) };
    assert_eq!(verdicts([alone(0, 10), alone(5, 20), alone(70, 20)]), [Stopped, Behind, Stopped]);
    assert_eq!(verdicts([sample(0, 10, 100), alone(5, 20)])[1], Stopped, "a last commit on leaving");
    assert_eq!(verdicts([alone(0, 10), alone(900, 10), sample(902, 10, 100)])[2], Behind, "just restarted");
    assert_eq!(verdicts([alone(0, 100)]), [CaughtUp]);
    assert_eq!(verdicts([Sample { next: Next::Pending, ..alone(0, 99) }]), [Behind]);
}

#[test]
fn markers_alone_are_caught_up_for_good() {
    let marker = |second| Sample { next: Next::Nothing, ..sample(second, 1, 2) };
    assert_eq!(worst((0..600).map(marker)), CaughtUp);
    assert_eq!((marker(0).lag(), marker(0).time_lag(5)), (1, Some(0)));
}

#[test]
fn an_open_transaction_blocks_and_is_not_held_against_the_consumer() {
    let open = |second, committed, stable| Sample {
        bounds: Bounds { start: 0, stable, end: stable + 5 },
        ..sample(second, committed, 0)
    };
    assert_eq!(
        verdicts([open(0, 10, 10), open(300, 10, 10), sample(302, 10, 16)]),
        [Blocked, Blocked, Behind]
    );
    assert_eq!(verdicts([open(0, 10, 10), open(2, 20, 20), open(30, 20, 20)])[1..], [KeepingUp, Blocked]);
    assert_eq!(verdicts([open(0, 15, 10)]), [CaughtUp], "it reads uncommitted records");
}

#[test]
fn a_commit_outside_the_log_is_ahead_or_expired() {
    assert_eq!(verdicts([sample(0, 1000, 10)]), [Ahead]);
    assert_eq!(sample(0, 1000, 10).time_lag(0), None);
    let trimmed = Sample { bounds: Bounds { start: 7, stable: 10, end: 10 }, ..sample(0, 2, 10) };
    assert_eq!((trimmed.lag(), trimmed.expired()), (3, 5));
}

#[test]
fn a_producer_clock_that_runs_ahead_gives_no_negative_age() {
    let age = |timestamp| Sample { next: Next::Record { timestamp }, ..sample(0, 1, 5) }.time_lag(1000);
    assert_eq!([Some(400), Some(9000), None].map(age), [Some(600), Some(0), None]);
    assert_eq!(age(Some(i64::MIN)), Some(i64::MAX));
}

#[test]
fn the_alarm_ends_soon_after_a_rush_does() {
    for commit_every in [1, 3, 5] {
        let script = Script { capacity: 100, commit_every, sample_every: 1, seconds: 300, ..SCRIPT };
        let seen = verdicts(script.run(|second| if second < 120 { 300 } else { 50 }));
        assert_eq!(seen[119], FallingBehind);
        assert!(seen[135..].iter().all(|verdict| *verdict <= Behind), "{seen:?}");
        assert_eq!(seen[300], CatchingUp);
    }
}

#[test]
fn uneven_commits_neither_raise_an_alarm_nor_hide_one() {
    let mut random = fastrand::Rng::with_seed(1);
    for (capacity, expected) in [(130, CatchingUp), (50, FallingBehind)] {
        let mut committed = 0;
        let uneven = |sample: Sample| {
            committed = if random.u8(..4) == 0 { sample.committed } else { committed };
            Sample { committed, ..sample }
        };
        let script = Script { backlog: 50_000, capacity, commit_every: 1, ..SCRIPT };
        let seen = verdicts(script.run(|_| 100).into_iter().map(uneven));
        assert!(seen.iter().all(|verdict| *verdict <= expected.max(Behind)), "{seen:?}");
        assert!(seen[60..].iter().filter(|verdict| **verdict == expected).count() > 200, "{seen:?}");
    }
}

fn history_of(samples: impl IntoIterator<Item = Sample>) -> History {
    let mut samples = samples.into_iter();
    let mut history = History::new(samples.next().unwrap());
    samples.for_each(|sample| history.push(sample));
    history
}

#[test]
fn time_lag_is_estimated_from_the_end_offsets() {
    let estimate = |seconds, committed: fn(i64) -> i64| {
        history_of((0..=seconds).map(|at| sample(at, committed(at), 10_000 + at * 100))).estimate_time_lag()
    };
    assert_eq!(estimate(0, |_| 0), None);
    assert_eq!(estimate(10, |_| 0), Some(110_000), "written before the watch");
    assert_eq!(estimate(900, |at| at * 50), Some(550_000));
    assert_eq!(history_of((0..9).map(|at| sample(at, 0, 5))).estimate_time_lag(), None, "an idle topic");
}

#[test]
fn retention_is_foreseen_only_where_it_gains() {
    let expires_in = |committed: fn(i64) -> i64| {
        let trimmed = |at: i64| {
            let end = 100_000 + at * 100;
            Sample {
                bounds: Bounds { start: at / 60 * 6_000, stable: end, end },
                ..sample(at, committed(at), 0)
            }
        };
        history_of((0..=200).map(trimmed)).expires_in()
    };
    assert_eq!(expires_in(|_| 50_000), Some(300_000));
    assert_eq!(expires_in(|at| 50_000 + at * 100), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_consumer_with_capacity_to_spare_never_raises_an_alarm(
        backlog in 0..50_000i64,
        commit_every in 1..=60i64,
        sample_every in 1..=40i64,
        traffic in prop::collection::vec(0..200i64, 1..50),
    ) {
        let script = Script { backlog, commit_every, sample_every, ..SCRIPT };
        prop_assert!(worst(script.run(|second| traffic[second as usize % traffic.len()])) <= Behind);
    }
}
