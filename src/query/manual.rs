//! `docs/queries.md`, held to the parser and the matcher, and completion held to both.

use proptest::prelude::*;

use super::tests::{clock, parse};
use super::{Query, Vocabulary, complete};
use crate::codec::Decoder;
use crate::record::{HeaderList, Partition, Record, RecordRef};

const PAGE: &str = include_str!("../../docs/queries.md");
const ORDER: &str = r#"{"id":"ORD-1001","amount":990.10,"status":"PAID","odd name":1,"coupon":null,
    "items":[{"sku":"SKU-7","qty":2}],"note":"leave at the door"}"#;

fn record(key: &[u8], value: Option<&str>, header: (&str, &[u8])) -> Record {
    let mut headers = HeaderList::default();
    headers.push(header.0.as_bytes(), Some(header.1));
    let (partition, timestamp) = (&Partition::new("orders", 2), Some(clock().now - 1));
    let value = value.map(str::as_bytes);
    RecordRef { partition, offset: 100, timestamp, key: Some(key), value, headers: headers.view() }
        .to_record()
}

fn order() -> Record {
    record(b"cust-42", Some(ORDER), ("trace-id", b"ab12"))
}

fn matches(query: &str, record: &Record) -> bool {
    parse(query).matcher(&Decoder::default()).matches(&record.view())
}

/// The code in one column of the table whose first heading is `heading`.
fn examples(heading: &str, column: usize) -> Vec<String> {
    let rows = PAGE.lines().skip_while(|line| !line.starts_with(&format!("| {heading} |"))).skip(2);
    let cells = rows.map_while(|row| row.strip_prefix("| ")?.split(" | ").nth(column));
    let found: Vec<_> = cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .map(|code| code.replace("\\|", "|"))
        .collect();
    assert!(!found.is_empty());
    found
}

#[test]
fn each_example_finds_a_record_and_is_never_shouted_at_while_typed() {
    let large = "x".repeat(1 << 20);
    let records =
        [order(), record(br#"{"id":7}"#, None, ("", b"")), record(b"\xff\0", Some(&large), ("", b""))];
    for example in examples("Query", 0) {
        assert!(records.iter().any(|record| matches(&example, record)), "{example}");
        for typed in example.char_indices().map(|(at, _)| &example[..at]) {
            let error = Query::parse(typed, &clock()).err();
            assert!(error.as_ref().is_none_or(|error| error.is_unfinished(typed)), "{typed}: {error:?}");
        }
    }
}

#[test]
fn what_is_ambiguous_is_refused_and_its_cure_is_not() {
    for (column, is_valid) in [(0, false), (1, true)] {
        for example in examples("Refused", column) {
            assert_eq!(Query::parse(&example, &clock()).is_ok(), is_valid, "{example}");
        }
    }
}

#[test]
fn the_limits_are_as_stated() {
    type Shape = fn(usize) -> String;
    let shapes: [(usize, Shape); 4] = [
        (8192, |n| "X".repeat(n)),
        (32, |n| format!("{}a{}", "(".repeat(n), ")".repeat(n))),
        (16, |n| "key ~ /a/ ".repeat(n)),
        (18, |n| format!(".a > 1e{}", "9".repeat(n))),
    ];
    for (most, shape) in shapes {
        parse(&shape(most));
        assert!(Query::parse(&shape(most + 1), &clock()).unwrap_err().message.contains("at most"));
    }
    assert!(Query::parse(r"key ~ /\w{9999}/", &clock()).unwrap_err().message.contains("10 MB"));
}

#[test]
fn the_rules_of_reading_hold() {
    let value = r#"{"customer":null,"note":"a door","total":"1000.5","n":1,"n":2}"#;
    let sample = record(b"k", Some(value), ("h", &7_i64.to_be_bytes()));
    for query in
        ["customer is null", "note contains door", ".total > 999", ".n = 2", "header.h = 7", "not (.x = 1)"]
    {
        assert!(matches(query, &sample), "{query}");
    }
    for query in [".n = 1", ".n = \"2\"", "n=2", ".x != 1"] {
        assert!(!matches(query, &sample), "{query}");
    }
    let nested = |depth| format!(r#"{{"a":1,"b":{}0{}}}"#, "[".repeat(depth - 1), "]".repeat(depth - 1));
    let has_fields = |depth: usize| matches(".a = 1", &record(b"", Some(&nested(depth)), ("", b"")));
    assert_eq!([has_fields(200), has_fields(201)], [true, false]);
}

/// `typed` with each of its completions.
fn completed(typed: &str, record: &Record) -> Vec<String> {
    let vocabulary = Vocabulary::of([record.view()].into_iter(), &Decoder::default());
    let completions = complete(typed, typed.len(), &vocabulary);
    completions.choices.iter().map(|choice| format!("{}{choice}", &typed[..completions.start])).collect()
}

#[test]
fn completion_follows_the_place_in_the_query() {
    for (typed, first) in [
        (".am", ".amount"),
        ("sku", ".items[*].sku"),
        (".items[", ".items[*].qty"),
        (".odd", ".\"odd name\""),
        ("hea", "header.trace-id"),
        (".note con", ".note contains"),
        ("key ", "key ="),
        ("key=c", "key=cust-42"),
        (".status in (NEW, p", ".status in (NEW, PAID"),
        (".items[0].sku = ", ".items[0].sku = SKU-7"),
        (".note = \"leave a", ".note = \"leave at the door\""),
        (".a = 1 an", ".a = 1 and"),
        ("has .cou", "has .coupon"),
    ] {
        assert_eq!(completed(typed, &order()).first().map(String::as_str), Some(first), "{typed}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_completed_test_finds_the_record_that_it_came_from(
        name in r#"[a1é .\\"'()=\n\[-]{0,5}"#,
        text in r#"and|null|0x41|[a1eé .,\\"'“()=&\n-]{0,6}"#,
    ) {
        let value = serde_json::json!({ &name: [{ &name: text }] }).to_string();
        let record = record(text.as_bytes(), Some(&value), (&name, text.as_bytes()));
        let subjects = completed("", &record);
        let tests: Vec<_> = subjects.iter().filter(|subject| subject.contains('.') || *subject == "key")
            .flat_map(|subject| completed(&format!("{subject} = "), &record)).collect();
        prop_assert_eq!(tests.len(), 3);
        for test in tests {
            prop_assert!(matches(&test, &record), "{}", test);
        }
    }

    #[test]
    fn anything_typed_can_be_completed(typed in r#"(key|in|has|not|[ .a"“é(),=\[]){0,10}"#) {
        prop_assert!(completed(&typed, &order()).iter().all(|query| *query != typed));
    }
}
