//! Members that are no ordinary consumers, played by hand over Kafka's wire protocol.

use std::net::TcpStream;

use serde_json::json;

use super::{fields, fill, lag_of};
use crate::support::wire::{exchange, int, string};
use crate::support::{Kafka, unique};

/// Makes a call that must succeed, and returns what follows the error code in its answer.
fn call(broker: &mut TcpStream, api: u8, version: u8, fields: &[Vec<u8>]) -> Vec<u8> {
    let mut answer = exchange(broker, api, version, fields);
    assert_eq!(answer[8..10], [0, 0], "the error code");
    answer.split_off(10)
}

/// Joins a group alone for a minute, and assigns itself no bytes at all.
fn join(kafka: &Kafka, group: &str, protocol_type: &str) {
    let mut broker = TcpStream::connect(&kafka.brokers).unwrap();
    let (group, timeouts) = (string(group.as_bytes()), [int(60_000), int(60_000)].concat());
    let protocols = [int(1), string(b"p"), int(10), vec![0, 0], int(0), int(-1)].concat();
    let joined = call(
        &mut broker,
        11,
        2,
        &[group.clone(), timeouts, string(b""), string(protocol_type.as_bytes()), protocols],
    );
    let (generation, leader) = (joined[..4].to_vec(), string(&joined[9..][..joined[8].into()]));
    call(&mut broker, 14, 1, &[group, generation, leader.clone(), int(1), leader, int(0)]);
}

#[test]
#[ignore = "needs Kafka"]
fn a_connect_group_or_an_empty_assignment_degrades_only_its_own_row() {
    let kafka = Kafka::shared();
    let (topic, bare, connect) = (kafka.topic(1), unique("bare"), unique("connect"));
    fill(&kafka, &topic, 0, 5);
    kafka.commit(&bare, &topic, &[(0, 2)]);
    join(&kafka, &bare, "consumer");
    join(&kafka, &connect, "connect");

    assert_eq!(fields(&lag_of(&kafka, &bare), &["state", "verdict", "lag"]), json!(["stable", "behind", 3]));
    let both =
        kafka.ottla().run(&["lag", &bare, &connect, "-o", "json"]).exits(2).says("not a consumer group");
    let rows: Vec<_> = both.json().iter().map(|row| fields(row, &["group", "verdict", "lag"])).collect();
    assert_eq!(rows, [json!([connect, "unknown", null]), json!([bare, "behind", 3])]);
    let all = kafka.ottla().run(&["lag", "--no-time"]);
    assert!(all.text().contains(&bare) && !all.text().contains(&connect) && !all.stderr.contains(&connect));
}
