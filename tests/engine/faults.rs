//! A read that cannot be complete says so, and gives what it can.

use std::time::Duration;

use ottla::config::Connection;
use ottla::engine::{Cancel, Control, Direction, Ending, Engine, FailureKind, Link};
use ottla::kafka::mock::MockCluster;
use ottla::record::Outgoing;

use super::{EVERYTHING, engine, merged, places, source, whole};
use crate::support::{Kafka, Message, alone, wait_until};

#[test]
#[ignore = "needs Kafka"]
fn records_deleted_after_planning_are_a_gap_and_the_rest_is_read() {
    let kafka = Kafka::shared();
    let (engine, topic) = (engine(&kafka.brokers), kafka.topic(1));
    kafka.produce(&topic, (0..10).map(|n| Message::new(n.to_string())));
    let plan = whole(&engine, &source(&topic, ""));
    kafka.delete_records(&topic, 0, 7);

    for (direction, expected) in [(Direction::Oldest, [7, 8, 9]), (Direction::Newest, [9, 8, 7])] {
        let (records, coverage) = merged(&engine, plan.clone(), direction, EVERYTHING);
        assert_eq!(places(&records), expected.map(|offset| (0, offset)));
        assert_eq!(coverage.ending, Ending::Failed);
        let gaps: Vec<_> = coverage.gaps.iter().map(|gap| (gap.offsets.clone(), gap.failure.kind)).collect();
        assert_eq!(gaps, [(Some(0..7), FailureKind::OutOfRange)]);
    }
}

#[test]
fn a_dead_leader_costs_only_its_own_partitions() {
    alone(|| {
        let mock = MockCluster::start(3).unwrap();
        mock.create_topic("events", 6).unwrap();
        let (writer, cancel) = (engine(&mock.brokers()).writer().unwrap(), Cancel::default());
        for partition in 0..6 {
            writer.send("events", &Outgoing { partition: Some(partition), ..Outgoing::default() }).unwrap();
        }
        let engine =
            Engine::new(Connection { timeout: Duration::from_secs(3), ..Connection::new(mock.brokers()) })
                .unwrap();
        let leaders = engine.topic("events", &cancel).unwrap().partitions;
        let plan = whole(&engine, &source("events", ""));
        let dead = leaders[0].leader;
        mock.set_reachable(dead.unwrap(), false).unwrap();

        let (records, coverage) = merged(&engine, plan, Direction::Newest, EVERYTHING);
        let led =
            |lost: bool| leaders.iter().filter(move |info| (info.leader == dead) == lost).map(|info| info.id);
        let mut read: Vec<i32> = records.iter().map(|record| record.partition.id).collect();
        read.sort_unstable();
        assert_eq!(read, led(false).collect::<Vec<_>>());
        assert_eq!(
            coverage.gaps.iter().map(|gap| gap.partition.id).collect::<Vec<_>>(),
            led(true).collect::<Vec<_>>()
        );
        assert_eq!(coverage.ending, Ending::Failed);
    });
}

#[test]
fn the_link_names_the_cause_of_an_outage_and_recovers() {
    alone(|| {
        let mock = MockCluster::start(1).unwrap();
        let (engine, cancel) = (engine(&mock.brokers()), Cancel::default());
        engine.topics(&cancel).unwrap();
        assert_eq!(*engine.link().borrow(), Link::Up);

        mock.set_reachable(1, false).unwrap();
        wait_until("the refusal is named", || {
            engine.topics(&cancel).is_err_and(|failure| failure.message.contains("Connection refused"))
        });
        assert!(
            matches!(&*engine.link().borrow(), Link::Down(failure) if failure.message.contains(&mock.brokers()))
        );

        mock.set_reachable(1, true).unwrap();
        wait_until("the broker answers", || engine.topics(&cancel).is_ok());
        assert_eq!(*engine.link().borrow(), Link::Up);
    });
}

#[test]
fn a_cancelled_read_is_not_called_complete() {
    alone(|| {
        let mock = MockCluster::start(1).unwrap();
        mock.create_topic("events", 1).unwrap();
        let engine = engine(&mock.brokers());
        engine.writer().unwrap().send("events", &Outgoing::default()).unwrap();
        let plan = whole(&engine, &source("events", ""));
        mock.set_reachable(1, false).unwrap();

        let control = Control::default();
        control.cancel.cancel();
        assert_eq!(engine.fold(&plan, &control, || (), |(), _| {}).1.ending, Ending::Cancelled);
    });
}

#[test]
fn read_only_yields_no_writer() {
    let mock = MockCluster::start(1).unwrap();
    let engine = Engine::new(Connection { read_only: true, ..Connection::new(mock.brokers()) }).unwrap();
    assert_eq!(engine.writer().err().map(|failure| failure.kind), Some(FailureKind::ReadOnly));
}
