use std::collections::BTreeMap;

use super::*;
use crate::codec::Decoder;
use crate::record::{HeaderList, Partition, Record, RecordRef};
use crate::time::Clock;

fn record(
    partition: i32,
    offset: i64,
    timestamp: Option<i64>,
    key: Option<&str>,
    value: Option<&str>,
) -> Record {
    let mut headers = HeaderList::default();
    (0..offset % 3).for_each(|_| headers.push(b"h", value.map(str::as_bytes)));
    let (partition, headers) = (&Partition::new("t", partition), headers.view());
    let (key, value) = (key.map(str::as_bytes), value.map(str::as_bytes));
    RecordRef { partition, offset, timestamp, key, value, headers }.to_record()
}

fn rows(table: &Latest, query: &str) -> (Vec<Record>, Tally) {
    let query = Query::parse(query, &Clock::system()).unwrap();
    table.with_rows(&query, &Decoder::default(), |rows, tally| {
        (rows.iter().map(|row| row.record().to_record()).collect(), tally)
    })
}

#[test]
fn any_order_of_reading_gives_the_table_of_a_plain_fold() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let lengthy = "red ".repeat(40);
        let mut log: Vec<_> = (0..random.i64(0..60))
            .map(|offset| {
                let key = [None, Some(""), Some("a"), Some("b"), Some("null")][random.usize(..5)];
                let value = [None, Some(""), Some("red"), Some("blue"), Some(&*lengthy)][random.usize(..5)];
                let time = Some(random.i64(0..5)).filter(|time| *time > 0);
                record(random.i32(0..=seed as i32 % 4), offset, time, key, value)
            })
            .collect();

        let mut last = BTreeMap::<_, BTreeMap<_, _>>::new();
        for record in &log {
            if let Some(key) = record.view().key {
                last.entry(key.to_vec()).or_default().insert(record.partition.id, record.clone());
            }
        }
        let winners =
            last.values().map(|homes| homes.values().max_by_key(|record| record.timestamp).unwrap());
        let mut expected: Vec<_> = winners.filter(|record| record.view().value.is_some()).cloned().collect();
        let tally = Tally {
            keys: expected.len() as u64,
            deleted: (last.len() - expected.len()) as u64,
            scattered: last.values().filter(|homes| homes.len() > 1).count() as u64,
            keyless: log.iter().filter(|record| record.view().key.is_none()).count() as u64,
            ..Tally::default()
        };

        random.shuffle(&mut log);
        let table = Latest::within(1);
        assert!(log.iter().all(|record| table.put(&record.view()).is_continue()));
        assert_eq!(rows(&table, ""), (expected.clone(), tally), "seed {seed}");
        expected.retain(|record| record.view().value.unwrap().starts_with(b"red"));
        assert_eq!(rows(&table, "red").0, expected, "seed {seed}");
    }
}

#[test]
fn the_limit_is_on_what_is_held_and_not_on_what_was_read() {
    let (table, large) = (Latest::within(1), "x".repeat(100_000));
    for number in 0..100 {
        let key = number.to_string();
        assert!(table.put(&record(0, number * 6, None, Some(&key), Some(&large)).view()).is_continue());
        assert!(table.put(&record(0, number * 6 + 3, None, Some(&key), None).view()).is_continue());
    }
    assert_eq!(table.check_room(), Ok(()));
    let put = |number: i64| table.put(&record(0, 900, None, Some(&number.to_string()), Some(&large)).view());
    assert_eq!((0..100).position(|number| put(number).is_break()), Some(10));
    assert!(table.check_room().unwrap_err().message.contains("limit of 1 MiB at 100 keys"));
}
