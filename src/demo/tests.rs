use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use super::*;
use crate::codec::Decoder;
use crate::engine::{Control, Edge, Engine, Source, partition_for_key};
use crate::kafka::Cluster;
use crate::query::Query;
use crate::record::{Outgoing, Partition, Record};
use crate::time::Clock;

fn find(connection: Connection, topic: &str, query: &str) -> Vec<Record> {
    let engine = Engine::new(connection).unwrap();
    let query = Query::parse(query, &Clock::system()).unwrap();
    let source =
        Source { topics: vec![topic.into()], query, decoder: Decoder::default(), ..Source::default() };
    let plan = engine.plan(&source, &Edge::START, &Edge::END, &Cancel::default()).unwrap();
    let (found, coverage) =
        engine.fold(&plan, &Control::default(), Vec::new, |all, record| all.push(record.to_record()));
    assert!(coverage.gaps.is_empty());
    found.concat()
}

fn committed(connection: Connection, group: &str, partition: &Partition) -> i64 {
    let admin = Cluster::new(connection).admin().unwrap();
    let partitions = std::slice::from_ref(partition);
    let mut commits = admin.committed_offsets(&[Arc::from(group)], Some(partitions), &Cancel::default());
    commits.remove(0).unwrap().remove(partition).unwrap().unwrap()
}

#[test]
fn the_demo_opens_with_a_history_and_keeps_trading() {
    let demo = Demo::start().unwrap();
    let started = time::now();
    let find = |topic, query: &str| find(demo.connection(), topic, query);
    assert!(!find("orders", "ORD-1001 time < -7m").is_empty());
    assert!(!find("customers", "value is null").is_empty());

    let letters = find("orders.dlq", "header.kafka_dlt-exception-stacktrace contains SocketTimeoutException");
    let letter = letters[0].view();
    let header =
        |name: &str| { letter.headers }.find(|header| header.name.ends_with(name.as_bytes())).unwrap().value;
    let number = |name| crate::codec::header_integer(header(name).unwrap()).unwrap();
    let place =
        format!("partition = {} offset = {}", number("original-partition"), number("original-offset"));
    assert_eq!(find("orders", &place)[0].view().value, letter.value);

    let payment = find("payments", "partition = 0 offset = 0").remove(0);
    let trace = crate::codec::header_text(payment.view().headers.next().unwrap().value);
    assert_eq!(find("orders", &format!("header.trace-id = {trace} .status = PLACED")).len(), 1);

    let writer = Engine::new(demo.connection()).unwrap().writer().unwrap();
    writer.send("customers", &Outgoing { key: Some(b"mine"), ..Outgoing::default() }).unwrap();
    assert_eq!(find("customers", "key = mine").len(), 1);

    let deadline = Instant::now() + Duration::from_secs(30);
    while find("orders", &format!("time > @{started}")).is_empty() {
        assert!(Instant::now() < deadline, "no order came after the start");
    }
}

#[test]
fn the_stuck_group_sits_on_the_poison_order_until_it_is_moved() {
    let world = World::open().unwrap();
    let connection = || Connection::new(world.cluster.brokers());
    let poison = find(connection(), "orders", ".items[*].qty = two and time < -4m");
    let [Record { partition, offset, .. }] = poison.as_slice() else { panic!("{poison:?}") };
    let step = || world.groups.consume(&world.cluster, &Cancel::default()).unwrap();
    let at = |group| committed(connection(), group, partition);

    let slow = at("analytics");
    step();
    assert_eq!((at("shipping"), at("analytics")), (*offset, slow + 1));
    assert!(at("billing") > slow + 1);

    world.cluster.commit("shipping", &[(partition.clone(), offset + 1)]).unwrap();
    world.cluster.commit("analytics", &[(partition.clone(), 5)]).unwrap();
    step();
    assert!(at("shipping") > offset + 1);
    assert_eq!(at("analytics"), 6);
}

#[test]
fn two_hours_of_trade_are_valid_and_fit_the_mocks_retention() {
    /// A batch's header and a record's framing, as if each record travelled alone.
    const OVERHEAD: usize = 61 + 12;
    let mut bytes = BTreeMap::new();
    let events = Shop::open(0, 1000).trade_until(2 * 3_600_000);
    assert!(events.is_sorted_by_key(|event| event.time));
    for event in events {
        assert!(event.value.as_ref().is_none_or(|value| crate::json::is_json(value.as_bytes())), "{event:?}");
        let partition = partition_for_key(event.key.as_bytes(), event.topic.partitions() as usize);
        let size = event.key.len()
            + event.value.map_or(0, |value| value.len())
            + event.headers.view().haystack().len();
        *bytes.entry((event.topic.name(), partition)).or_insert(0) += size + OVERHEAD;
    }
    assert!(bytes.values().all(|&bytes| bytes < 5 << 20), "{bytes:?}");
}
