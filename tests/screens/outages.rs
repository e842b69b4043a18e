//! What the explorer says during an outage, and what it asks for afterwards.

use ottla::config::Connection;
use ottla::engine::{Coverage, Ending, Failure, FailureKind, Gap, Link, Live, Progress};
use ottla::record::Partition;
use ottla::tui::request::{Flow, Reading, Reply, Side};

use super::driver::Driver;

#[test]
fn the_next_step_is_never_cut_from_the_banner() {
    let step = "The cluster at b-1.shop.abc123.c2.kafka.eu-west-1.example:9094 advertises that address; \
                if the broker is running, correct its advertised.listeners.";
    for length in (0..400).step_by(20) {
        let cause = format!("cannot reach broker 2 at {}:9092: Connection refused", "h".repeat(length));
        let failure = Failure::new(FailureKind::Unreachable, format!("{cause}. {step}"));
        let mut driver = Driver::shop(&["orders"]);
        driver.reply(Reply::Link(Link::Down(failure)));
        driver.shows("cannot reach broker 2").shows("advertised.listeners.").shows("ORD-1039");
    }
}

#[test]
fn a_paused_view_reads_again_once_every_leader_answers_and_keeps_its_place() {
    let failure = Failure::new(FailureKind::Unreachable, "no leader");
    let gaps = vec![Gap { partition: Partition::new("orders", 0), offsets: None, failure }];
    let failed = || {
        let coverage = Coverage { ending: Ending::Failed, progress: Progress::default(), gaps: gaps.clone() };
        Reply::Stream(Side::Older, Flow::PageEnd(coverage))
    };
    let sample = |answered| {
        let reading = Reading { at: 0, span: 80, end: 80, held_back: 0, answered, partial: answered < 3 };
        Reply::Gauges(vec![("orders".into(), Ok(reading))])
    };
    let mut driver = Driver::shop(&["orders"]);
    let before = driver.keys("kkk").shows("paused").screen();
    driver.reply(failed()).reply(sample(2)).shows("Not read: orders-0");
    driver.reply(sample(3)).lacks("Not read").shows("paused").shows("▸07:55:36");
    let records = |screen: &str| -> Vec<String> {
        screen.lines().filter_map(|line| Some(line[line.find("07:55:")?..].to_owned())).collect()
    };
    assert_eq!(records(&driver.screen()), records(&before));

    // The clock stands still, so the next try is not yet due.
    driver.reply(failed()).reply(sample(3)).shows("Not read: orders-0");
}

#[test]
fn the_banner_alone_gives_the_cause_and_nothing_claims_to_be_loading() {
    let failure = Failure::new(FailureKind::Unreachable, "refused");
    for topics in [&[][..], &["orders"]] {
        let mut driver = Driver::new(&Connection::new("kafka:9092"), topics);
        driver.reply(Reply::Link(Link::Down(failure.clone()))).lacks("Loading").lacks("Reading");
        driver.reply(Reply::Topics(Err(failure.clone())));
        if !topics.is_empty() {
            driver.reply(Reply::Stream(Side::Older, Flow::Failed(failure.clone())));
        }
        assert_eq!(driver.shows("keeps trying").screen().matches("refused").count(), 1);
        for tab in ["2", "3"] {
            driver.keys(tab).shows("Waiting for the cluster").lacks("Loading");
        }
    }
}

#[test]
fn marks_do_not_pass_to_a_topic_that_was_made_anew() {
    let renewed = Reply::Stream(Side::Newer, Flow::Live(Live::Renewed("orders".into())));
    Driver::shop(&["orders"]).keys(" ").shows("1 marked").reply(renewed).lacks("marked");
}
