//! From one record to others, on real Kafka.

use super::pty::Pty;
use crate::support::{Kafka, Message};

#[test]
#[ignore = "needs Kafka"]
fn a_trace_is_followed_across_topics_and_live_and_escape_returns() {
    let kafka = Kafka::shared();
    let (orders, payments) = (kafka.topic(3), kafka.topic(2));
    let start = ottla::time::now() - 60_000;
    let traced = |value: &str, id: &str, at| {
        Message::new(value).header("trace-id", Some(id.as_bytes())).at(start + at)
    };
    let noise = || (0..2_000).map(|number| traced("noise", &format!("t\" {number}"), number));
    kafka
        .produce(&orders, noise().chain([traced("placed", "t\" ", 3_000), traced("shipped", "t\" ", 5_000)]));
    kafka.produce(&payments, noise().chain([traced("charged", "t\" ", 4_000)]));

    let mut pty = Pty::spawn(&kafka.ottla(), &["-t", &orders, "-q", "placed"]);
    pty.shows("✓ complete").shows("Topics · ").keys("T").shows("across");
    pty.keys(&format!("{orders} \x15{payments} \r")).shows("3 matches · 4,003 scanned");
    kafka.produce(&payments, [traced("refunded", "t\" ", 6_000)]);
    let screen = pty.shows("4 matches").screen();
    let places = ["placed", "charged", "shipped", "refunded"].map(|word| screen.find(word).unwrap());
    assert!(places.is_sorted(), "{screen}");
    pty.keys("\x1b").shows("1 match · 2,002 scanned").shows("placed");
}

#[test]
#[ignore = "needs Kafka"]
fn matches_in_the_topics_of_a_glob_page_both_ways() {
    let kafka = Kafka::shared();
    let even = kafka.topic(3);
    let odd = format!("{even}.odd");
    kafka.create_topic(&odd, 2, &[]);
    let start = ottla::time::now() - 600_000;
    for (topic, first) in [(&even, 0), (&odd, 1)] {
        let message =
            |number: i64| Message::new(format!("{}{number}.", ["hit", "miss"][usize::from(number % 3 == 2)]));
        kafka.produce(topic, (first..9_000).step_by(2).map(|number| message(number).at(start + number)));
    }
    let mut pty = Pty::spawn(&kafka.ottla(), &["-t", &format!("{even}*"), "-q", "hit"]);
    pty.shows(" matches so far").shows("paused; scroll").shows("hit8998.");
    // Each key is a page up, and there are enough to pass the first 5,000.
    pty.keys(&format!("z{}", "\x02".repeat(400))).shows("6,000 matches").shows("✓ complete");
    pty.keys("tstart\r").shows("paused; scroll").shows("hit0.").shows("hit1.").shows(" matches so far");
    pty.keys(&"\x06".repeat(400)).shows("6,000 matches").shows("✓ complete");
    kafka.produce(&odd, [Message::new("miss"), Message::new("hit-live")]);
    pty.shows("6,001 matches").keys("G").shows("hit-live");
}
