//! The templates, columns and exact rows of `ottla read`.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use super::output::on_terminal;
use super::time_of;
use crate::support::{Kafka, Message};

#[test]
#[ignore = "needs Kafka"]
fn a_template_prints_what_kcat_prints() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let full = Message::new("{ \"a\": \"é\" }\n").key("k\t1");
    let full = full.header("a", Some(b"1")).header("b", None).header("a", Some(b""));
    kafka.produce(&topic, [full, Message::default(), Message::new("").key("")]);
    for template in [r"%t %p %o %T|%k|%s|%h|%K %S\n", r"100%% é\t%o\\\x41;\r\n", "-%s"] {
        let printed = kafka.ottla().run(&["read", &topic, "--format", template]).exits(0);
        assert_eq!(printed.text(), kafka.kcat(&["-C", "-e", "-t", &topic, "-f", template]), "{template}");
    }
}

#[test]
#[ignore = "needs Kafka"]
fn exact_rows_hold_every_byte() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let same = |bytes: &[u8]| Message::new(bytes).key(bytes).header("h", Some(bytes));
    let odd = [&b""[..], b"null", b"\xff\0", "\u{feff}{ \"a\": 1.0 }\r\n".as_bytes()].map(same);
    kafka.produce(&topic, odd.into_iter().chain([Message::default().header("h", None)]));
    let bytes = |row: &Value, name: &str| match row.get(name) {
        Some(text) => text.as_str().map(|text| text.as_bytes().to_vec()),
        None => Some(BASE64_STANDARD.decode(row[format!("{name}_base64")].as_str().unwrap()).unwrap()),
    };
    let message = |row: &Value| Message {
        partition: row["partition"].as_i64().map(|id| id as i32),
        offset: row["offset"].as_i64(),
        timestamp: row["timestamp"].as_i64(),
        key: bytes(row, "key"),
        value: bytes(row, "value"),
        headers: vec![("h".into(), bytes(&row["headers"][0], "value"))],
    };
    let printed = kafka.ottla().run(&["read", &topic, "-o", "exact"]).exits(0);
    assert_eq!(printed.json().iter().map(message).collect::<Vec<_>>(), kafka.consume(&topic));
    assert!(!printed.text().contains("_format"));
}

#[test]
#[ignore = "needs Kafka"]
fn columns_print_as_text_json_and_csv() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let order = r#"{"amount": -1.10, "items": [{"sku": "A"}, {"sku": "B"}], "note": "=1+\"2\"\n"}"#;
    let first = Message::new(order).key("@k").header("trace-id", Some(b"ab12"));
    kafka.produce(&topic, [first.at(time_of(0)), Message::new("plain").at(time_of(1))]);
    let ottla = kafka.ottla().env("NO_COLOR", "1");
    let columns = "key,.amount,.items[*].sku,header.trace-id,.note";
    let read = |output| ottla.run(&["read", &topic, "--columns", columns, "-o", output]).exits(0);

    assert_eq!(read("text").text(), "@k\t-1.10\tA, B\tab12\t=1+\"2\"\\n\n∅\t\t\t\t\n");
    assert_eq!(
        read("json").json()[0],
        json!({"key": "@k", "amount": -1.1, "items[*].sku": ["A", "B"], "header.trace-id": "ab12", "note": "=1+\"2\"\n"})
    );
    assert_eq!(
        read("csv").text(),
        "key,amount,items[*].sku,header.trace-id,note\n'@k,-1.10,\"A, B\",ab12,\"'=1+\"\"2\"\"\n\"\n,,,,\n"
    );
    assert_eq!(
        ottla.run(&["read", &topic, "-o", "csv", "--from", "1"]).exits(0).text().replace(&topic, "t"),
        "topic,partition,offset,time,key,value\nt,0,1,2026-09-21T14:13:21.000+00:00,,plain\n"
    );
    assert_eq!(
        on_terminal(&ottla, &["read", &topic, "--columns", ".amount,offset"]),
        "amount  offset\n-1.10   0\n        1\n"
    );
}

#[test]
#[ignore = "needs Kafka"]
fn no_layout_lets_a_control_reach_a_terminal() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let odd = "\x1b[2J\r\n\t\x7f\u{9b}\u{202e}";
    kafka.produce(
        &topic,
        [Message::new(json!({"a": odd}).to_string()).key(odd).header("h", Some(odd.as_bytes()))],
    );
    let columns = "--columns=key,value,.a,header.h";
    for (options, controls) in [
        (&["--format", r"%k\t%s %h\n"][..], "\t\n"),
        (&["-o", "exact"], "\n"),
        (&[columns], "\n\n"),
        (&[columns, "-o", "json"], "\n"),
        (&[columns, "-o", "csv"], "\n\n"),
    ] {
        let mut shown =
            on_terminal(&kafka.ottla().env("NO_COLOR", "1"), &[&["read", &topic], options].concat());
        shown.retain(|character| character.is_control() || character == '\u{202e}');
        assert_eq!(shown, controls, "{options:?}");
    }
}
