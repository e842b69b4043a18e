//! How `ottla read` prints, to a pipe and to a terminal.

use std::io::Read;

use portable_pty::{PtySize, native_pty_system};
use serde_json::{Value, json};

use super::time_of;
use crate::support::{Kafka, Message, Ottla};

/// What a terminal receives.
pub fn on_terminal(ottla: &Ottla, arguments: &[&str]) -> String {
    let pty = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut child = pty.slave.spawn_command(ottla.pty_command(arguments)).unwrap();
    drop(pty.slave);
    let mut shown = String::new();
    pty.master.try_clone_reader().unwrap().read_to_string(&mut shown).unwrap();
    assert!(child.wait().unwrap().success(), "{shown}");
    shown.replace("\r\n", "\n")
}

#[test]
#[ignore = "needs Kafka"]
fn null_empty_text_and_bytes_stay_distinct() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let same = |bytes: &[u8]| Message::new(bytes).key(bytes);
    kafka.produce(&topic, [Message::default(), same(b""), same(b"null"), same(b"\xff\xfe\0\x80")]);
    let ottla = kafka.ottla();

    let mut rows = ottla.run(&["read", &topic, "-o", "json"]).exits(0).json();
    for row in &mut rows {
        row.as_object_mut().unwrap().retain(|name, _| name.starts_with("key") || name.starts_with("value"));
    }
    assert_eq!(
        Value::from(rows),
        json!([
            {"key": null, "value": null, "value_format": "null"},
            {"key": "", "value": "", "value_format": "text"},
            {"key": "null", "value": "null", "value_format": "text"},
            {"key_base64": "//4AgA==", "key_format": "bytes", "value_base64": "//4AgA==", "value_format": "bytes"},
        ])
    );
    let text = ottla.run(&["read", &topic]).exits(0);
    let cells: Vec<_> = text.text().lines().map(|line| line.split('\t').nth(3).unwrap()).collect();
    assert_eq!(cells, ["∅", "\"\"", "null", "0xfffe0080"]);
    assert_eq!(ottla.run(&["read", &topic, "-o", "value"]).exits(0).stdout, b"\n\nnull\n\xff\xfe\0\x80\n");
}

#[test]
#[ignore = "needs Kafka"]
fn json_keeps_its_digits_and_headers_their_order() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let message =
        Message::new("\u{feff}{\r\n  \"z\": 1.10,\r\n  \"id\": 9007199254740993\r\n}").key("{\"a\": 1}");
    let headers = [("a", Some(&b"1"[..])), ("b", None), ("a", Some(b"")), ("p", Some(b"\0\0\0\xff"))];
    kafka.produce(
        &topic,
        [headers.into_iter().fold(message.at(5), |message, (name, value)| message.header(name, value))],
    );
    let ottla = kafka.ottla();

    assert_eq!(
        ottla.run(&["read", &topic, "-o", "json"]).exits(0).text().replace(&topic, "t").trim_end(),
        concat!(
            r#"{"topic":"t","partition":0,"offset":0,"timestamp":5,"key":{"a":1},"key_format":"json","#,
            r#""value":{"z":1.10,"id":9007199254740993},"value_format":"json","headers":[{"name":"a","value":"1"},"#,
            r#"{"name":"b","value":null},{"name":"a","value":""},{"name":"p","value_base64":"AAAA/w=="}]}"#
        )
    );
    assert!(ottla.run(&["read", &topic]).exits(0).text().ends_with("\ta=1 b=∅ a=\"\" p=0x000000ff (255)\n"));
}

#[test]
#[ignore = "needs Kafka"]
fn a_record_that_is_not_in_the_chosen_format_is_still_printed() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    kafka.produce(&topic, ["1", "oops", "[2]"].map(|value| Message::new(value).key("k")));
    let output =
        kafka.ottla().run(&["read", &topic, "-o", "json", "--value-format", "json", "--key-format", "hex"]);
    let rows = output.exits(0).says(&format!("{topic}-0@1: not JSON")).json();
    assert_eq!(
        json!([rows[0]["key"], rows[0]["value"], rows[1]["value_base64"], rows[2]["value"]]),
        json!(["6b", 1, "b29wcw==", [2]])
    );
    assert!(rows[1]["value_error"].is_string());
}

#[test]
#[ignore = "needs Kafka"]
fn only_printed_records_are_counted_as_not_decoded() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(3);
    let record = |number| Message::new("oops").partition(number as i32 % 3).at(time_of(number));
    kafka.produce(&topic, (0..90).map(record));
    for choice in ["-n 4", "--sort oldest -n 4", "--sort newest -n 4", "--last 4"] {
        let mut arguments = vec!["read", &topic, "-o", "json", "--value-format", "json"];
        arguments.extend(choice.split(' '));
        let output = kafka.ottla().run(&arguments).exits(0);
        let rows = output.json();
        assert_eq!(rows.len(), 4, "{choice}");
        let first = format!("{topic}-{}@{}", rows[0]["partition"], rows[0]["offset"]);
        output.says(&format!(": 4 records that did not decode, such as {first}:"));
    }
}

#[test]
#[ignore = "needs Kafka"]
fn no_control_of_a_record_reaches_a_terminal() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    let hostile = "\x1b[2J\x1b]52;c;eA==\x07\r\t\x7f\u{9b}\u{202e}";
    let document = json!({hostile: hostile});
    let message = Message::new(hostile).key(hostile).header(hostile, Some(hostile.as_bytes()));
    kafka.produce(&topic, [message, Message::new(document.to_string())]);
    let ottla = kafka.ottla().env("NO_COLOR", "1");

    for format in ["text", "value", "json"] {
        let mut shown = on_terminal(&ottla, &["read", &topic, "-o", format]);
        if format == "json" {
            let rows: Vec<Value> = shown.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
            assert_eq!((&rows[0]["key"], &rows[1]["value"]), (&json!(hostile), &document));
        }
        shown.retain(|character| character.is_control() || character == '\u{202e}');
        assert_eq!(shown, "\n\n", "-o {format}");
    }
    assert!(!ottla.run(&["read", hostile]).exits(2).stderr.contains('\x1b'));
}

#[test]
#[ignore = "needs Kafka"]
fn text_on_a_terminal_is_aligned_and_coloured() {
    let kafka = Kafka::shared();
    let topic = kafka.topic(1);
    kafka.produce(
        &topic,
        [
            Message::new("{\"a\": 1}").key("k").at(time_of(0)),
            Message::new("[1, \"b\"").key("日本語").at(time_of(1)),
        ],
    );
    let plain = on_terminal(&kafka.ottla().env("NO_COLOR", "1"), &["read", &topic]);
    assert_eq!(
        plain.replace(&topic, "t"),
        "2026-09-21 14:13:20.000  t-0@0  k       {\"a\":1}\n2026-09-21 14:13:21.000  t-0@1  日本語  [1, \"b\"\n"
    );
    let coloured = on_terminal(&kafka.ottla(), &["read", &topic]);
    assert_ne!(coloured, plain);
    assert_eq!(regex::Regex::new(r"\x1b\[\d+m").unwrap().replace_all(&coloured, ""), plain);
}
