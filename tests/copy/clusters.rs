//! `ottla copy --to-cluster`.

use ottla::kafka::mock::MockCluster;

use super::{by_key, dead_letters};
use crate::support::{Kafka, Message, Ottla};

fn mock() -> MockCluster {
    let cluster = MockCluster::start(1).unwrap();
    cluster.create_topic("orders", 3).unwrap();
    cluster
}

/// Saves a cluster as `name`, in the home of `ottla`.
fn save(ottla: &Ottla, name: &str, brokers: &str, more: &[&str]) {
    let mut add = std::process::Command::new(ottla.command(&[]).get_program());
    add.env_clear().env("XDG_CONFIG_HOME", ottla.home().join("config"));
    crate::support::stdout_of(add.args(["cluster", "add", name, "-b", brokers]).args(more));
}

#[test]
#[ignore = "needs Kafka"]
fn dead_letters_go_to_another_cluster_and_back_unchanged() {
    let (kafka, other) = (Kafka::shared(), mock());
    let (from, back, letters) = (kafka.topic(1), kafka.topic(2), dead_letters("orders"));
    kafka.produce(&from, letters.clone());
    let (here, there) = (kafka.ottla(), Ottla::at(&other.brokers()));
    save(&here, "other", &other.brokers(), &[]);
    save(&there, "real", &kafka.brokers, &[]);
    here.run(&["copy", &from, "orders", "--to-cluster", "other"]).exits(0).says("orders on other");
    there.run(&["copy", "orders", &back, "--to-cluster", "real"]).exits(0);
    assert_eq!(by_key(kafka.consume(&back)), by_key(letters));

    kafka.produce(&from, [Message::new(b"\0\0\0\0\x07framed")]);
    here.run(&["copy", &from, "orders", "--to-cluster", "other"]).exits(2).says("schema 7").says("--raw");
    assert_eq!(there.run(&["read", "orders", "--count"]).lines(), ["20"]);
    here.run(&["copy", &from, "orders", "--to-cluster", "other", "--raw", "--from", "20"]).exits(0);
    assert_eq!(there.run(&["read", "orders", "-q", "framed", "-o", "value"]).stdout, b"\0\0\0\0\x07framed\n");
}

#[test]
fn the_second_clusters_read_only_counts_and_so_does_the_flag() {
    let (first, second) = (mock(), mock());
    let (here, there) = (Ottla::at(&first.brokers()), Ottla::at(&second.brokers()));
    here.run(&["send", "orders", "value"]).exits(0);
    save(&here, "open", &second.brokers(), &[]);
    save(&here, "locked", &second.brokers(), &["--read-only"]);
    let copy = |more: &[&str]| here.run(&[&["copy", "orders", "orders", "--to-cluster"], more].concat());
    copy(&["locked"]).exits(2).says("read-only");
    copy(&["open", "--read-only"]).exits(2).says("read-only");
    copy(&["absent"]).exits(2).says("absent");
    assert_eq!(there.run(&["read", "orders", "--count"]).lines(), ["0"]);
    copy(&["open"]).exits(0);
    assert_eq!(there.run(&["read", "orders", "-o", "value"]).lines(), ["value"]);
}
