//! Following a topic while the cluster changes under it.

use std::ops::ControlFlow;
use std::sync::mpsc;
use std::time::Duration;

use ottla::engine::{Cancel, CancelOnDrop, Cursors, Engine, Gap, Live};
use ottla::kafka::mock::MockCluster;
use ottla::record::Outgoing;

use super::{engine, source, whole};
use crate::support::{Kafka, Message, alone};

struct Follower {
    news: mpsc::Receiver<Live>,
    gaps: Vec<Gap>,
    _stop: CancelOnDrop,
}

impl Follower {
    fn at_end(engine: &Engine, topic: &str) -> Self {
        Self::from(engine, topic, whole(engine, &source(topic, "")).ends())
    }

    fn from(engine: &Engine, topic: &str, cursors: Cursors) -> Self {
        let (engine, source, cancel) = (engine.clone(), source(topic, ""), Cancel::default());
        let ((tell, news), stop) = (mpsc::channel(), cancel.clone().on_drop());
        let emit = move |live| {
            if tell.send(live).is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        std::thread::spawn(move || engine.tail(&source, cursors, &cancel, emit).unwrap());
        Self { news, gaps: Vec::new(), _stop: stop }
    }

    /// Asserts that these, and no others, are the next values to arrive after any gap.
    fn sees(&mut self, expected: &[&str]) {
        let mut values = Vec::new();
        while values.len() < expected.len() {
            match self.news.recv_timeout(Duration::from_mins(1)).expect("the tail brings more") {
                Live::Records { records, .. } => values.extend(
                    records
                        .iter()
                        .map(|record| String::from_utf8_lossy(record.view().value.unwrap()).into_owned()),
                ),
                Live::Gap(gap) => {
                    values.clear();
                    self.gaps.push(gap);
                }
                Live::Stalled(_) | Live::Resumed(_) | Live::Renewed(_) => {}
            }
        }
        assert_eq!(values, expected);
    }
}

#[test]
fn a_tail_neither_skips_nor_repeats_across_an_outage() {
    alone(|| {
        let mock = MockCluster::start(1).unwrap();
        mock.create_topic("events", 1).unwrap();
        let engine = engine(&mock.brokers());
        let send = |value: &str| {
            engine
                .writer()
                .unwrap()
                .send("events", &Outgoing { value: Some(value.as_bytes()), ..Outgoing::default() })
        };
        send("old").unwrap();
        let mut follower = Follower::at_end(&engine, "events");
        send("before").unwrap();
        follower.sees(&["before"]);

        mock.set_reachable(1, false).unwrap();
        send("lost").unwrap_err();
        mock.set_reachable(1, true).unwrap();
        crate::support::wait_until("the broker answers", || engine.topics(&Cancel::default()).is_ok());
        send("after").unwrap();
        follower.sees(&["after"]);
        assert_eq!(follower.gaps, []);
    });
}

#[test]
#[ignore = "needs Kafka"]
fn a_tail_picks_up_new_partitions() {
    let kafka = Kafka::shared();
    let (engine, topic) = (engine(&kafka.brokers), kafka.topic(1));
    let mut follower = Follower::at_end(&engine, &topic);
    kafka.produce(&topic, [Message::new("first")]);
    follower.sees(&["first"]);
    kafka.grow_topic(&topic, 2);
    kafka.produce(&topic, [Message::new("new").partition(1)]);
    follower.sees(&["new"]);
    kafka.produce(&topic, [Message::new("old").partition(0)]);
    follower.sees(&["old"]);
    assert_eq!(follower.gaps, []);
}

#[test]
#[ignore = "needs Kafka"]
fn a_tail_that_retention_passed_says_what_it_lost() {
    let kafka = Kafka::shared();
    let (engine, topic) = (engine(&kafka.brokers), kafka.topic(1));
    let cursors = whole(&engine, &source(&topic, "")).ends();
    kafka.produce(&topic, ["0", "1", "2"].map(Message::new));
    kafka.delete_records(&topic, 0, 2);

    let mut follower = Follower::from(&engine, &topic, cursors);
    follower.sees(&["2"]);
    assert_eq!(follower.gaps.iter().map(|gap| gap.offsets.clone()).collect::<Vec<_>>(), [Some(0..2)]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_tail_follows_a_topic_that_was_made_anew_from_its_start() {
    let kafka = Kafka::shared();
    let (engine, topic) = (engine(&kafka.brokers), kafka.topic(1));
    let mut follower = Follower::at_end(&engine, &topic);
    kafka.produce(&topic, ["a", "b"].map(Message::new));
    follower.sees(&["a", "b"]);

    kafka.delete_topic(&topic);
    kafka.create_topic(&topic, 1, &[]);
    kafka.produce(&topic, ["x", "y", "z"].map(Message::new));
    follower.sees(&["x", "y", "z"]);
    assert!(follower.gaps.iter().any(|gap| gap.to_string().contains("created again")), "{:?}", follower.gaps);
}
