//! The sampler and the watch on the mock cluster, which neither lists nor describes groups.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use ottla::config::Connection;
use ottla::engine::lag::{self, Focus, Sampler, Times, Verdict};
use ottla::engine::{Cancel, Engine, FailureKind};
use ottla::kafka::mock::MockCluster;
use ottla::record::{Outgoing, Partition};

use crate::support::{Ottla, alone, wait_for, wait_until};

const TIMEOUT: Duration = Duration::from_secs(3);

/// Ten records, and groups `g0`, `g1`… that have each read their number of them, modulo ten.
pub fn cluster(groups: usize) -> (MockCluster, Engine) {
    let mock = MockCluster::start(1).unwrap();
    mock.create_topic("orders", 1).unwrap();
    let watched_groups: Vec<_> = (0..groups).map(|number| format!("g{number}")).collect();
    for (number, group) in watched_groups.iter().enumerate() {
        mock.commit(group, &[(Partition::new("orders", 0), number as i64 % 10)]).unwrap();
    }
    let engine =
        Engine::new(Connection { watched_groups, timeout: TIMEOUT, ..Connection::new(mock.brokers()) })
            .unwrap();
    let writer = engine.writer().unwrap();
    for _ in 0..10 {
        writer.send("orders", &Outgoing { value: Some(b"x"), ..Outgoing::default() }).unwrap();
    }
    (mock, engine)
}

#[test]
fn the_last_good_figures_stay_through_an_outage() {
    alone(|| {
        let (mock, engine) = cluster(4);
        let mut sampler = Sampler::new(engine);
        let mut sample =
            || sampler.sample(&["g3".into()], Times::Read, &Cancel::default()).unwrap().remove(0).summary;
        let fresh = sample();
        assert_eq!((fresh.verdict, fresh.lag, fresh.stale), (Verdict::Behind, Some(7), false));
        assert!(fresh.time_lag.is_some());

        mock.set_reachable(1, false).unwrap();
        assert_eq!(wait_for("stale figures", || Some(sample()).filter(|summary| summary.stale)).lag, Some(7));
        // Calls that outlive the time-out, and then find their coordinator, can abort the client.
        let outage = Instant::now();
        wait_until("a long outage", || sample().stale && outage.elapsed() > 2 * TIMEOUT);
        mock.set_reachable(1, true).unwrap();
        assert_eq!(
            wait_for("fresh figures", || Some(sample()).filter(|summary| !summary.stale)).lag,
            Some(7)
        );
    });
}

#[test]
fn many_groups_arrive_in_batches_and_then_get_their_times() {
    let (_mock, engine) = cluster(Sampler::BATCH + 5);
    let (_, focus) = tokio::sync::watch::channel(Focus { ranks_all: true, ..Focus::default() });
    let mut sizes = Vec::new();
    lag::watch(&engine, &focus, &Cancel::default(), |board| {
        assert_eq!(board.failure, None);
        sizes.push(board.groups.len());
        if board.is_loading() || board.groups.values().any(|group| group.summary.time_lag.is_none()) {
            return ControlFlow::Continue(());
        }
        assert_eq!(board.groups["g254"].summary_on(&["orders".into()]).unwrap().lag, Some(6));
        ControlFlow::Break(())
    });
    sizes.dedup();
    assert_eq!(sizes, [0, Sampler::BATCH, Sampler::BATCH + 5]);
}

#[test]
fn the_records_of_many_groups_are_read_only_for_those_on_screen_until_all_are_ranked() {
    let (_mock, engine) = cluster(60);
    let (looking, focus) =
        tokio::sync::watch::channel(Focus { groups: ["g7".into()].into(), ranks_all: false });
    let mut timed_counts = Vec::new();
    lag::watch(&engine, &focus, &Cancel::default(), |board| {
        let timed = board.groups.values().filter(|group| group.summary.time_lag.is_some()).count();
        timed_counts.push(timed);
        // The second sample of the group on screen comes well after the sweep.
        if (1..60).contains(&timed) && timed_counts.ends_with(&[timed, timed]) {
            looking.send_modify(|focus| focus.ranks_all = true);
        }
        if timed == 60 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert!(looking.borrow().ranks_all, "all were timed unasked: {timed_counts:?}");
}

#[test]
fn a_user_who_may_not_read_gets_a_time_lag_marked_as_an_estimate() {
    let (mock, engine) = cluster(1);
    mock.deny_fetches(10_000);
    let (writer, ottla) = (engine.writer().unwrap(), Ottla::at(&mock.brokers()));
    let (table, json) = std::thread::scope(|scope| {
        let commands = scope.spawn(|| (ottla.run(&["lag", "g0"]), ottla.run(&["lag", "g0", "-o", "json"])));
        wait_until("the commands", || {
            writer.send("orders", &Outgoing::default()).unwrap();
            commands.is_finished()
        });
        commands.join().unwrap()
    });
    assert!(table.exits(0).says("time lag is estimated").text().contains(" ~"));
    let group = json.exits(0).json().remove(0);
    assert_eq!(group["time_estimated"], true);
    assert!(group["time_lag_ms"].as_i64().unwrap() >= 2_000, "{group}");
}

#[test]
fn a_cluster_that_lists_no_groups_is_not_taken_to_have_none() {
    let (_mock, engine) = cluster(0);
    assert_eq!(Sampler::new(engine).list(&Cancel::default()).unwrap_err().kind, FailureKind::Unsupported);
}
