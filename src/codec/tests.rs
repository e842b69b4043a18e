use super::*;
use crate::record::{Headers, Partition};

fn with_value<T>(value: Option<&[u8]>, look: impl FnOnce(&RecordRef<'_>) -> T) -> T {
    let partition = &Partition::new("orders", 0);
    look(&RecordRef { partition, offset: 0, timestamp: None, key: None, value, headers: Headers::default() })
}

fn decode(value: &[u8], format: Option<Format>) -> (&'static str, Option<String>) {
    with_value(Some(value), |record| {
        let decoded = Decoder::default().with_format(Part::Value, format).decode(record, Part::Value);
        (decoded.format, decoded.problem)
    })
}

fn line(value: Option<&[u8]>, cells: usize) -> String {
    with_value(value, |record| preview(&Decoder::default(), record, Part::Value, cells))
}

#[test]
fn only_objects_arrays_and_text_are_detected() {
    for (format, values) in [
        ("json", &[&b"{}"[..], b"\xef\xbb\xbf [1]\r\n"][..]),
        ("text", &[b"", b"null", b"42", b"\"a\"", b"{\"a\":", b"{} {}", b"[INFO] up"]),
        ("bytes", &[b"\xff\xfe\0\x80", b"[\"\xff\"]"]),
    ] {
        for value in values {
            assert_eq!(decode(value, None), (format, None), "{value:?}");
        }
    }
}

#[test]
fn a_value_that_fails_its_format_is_bytes_with_a_reason() {
    let [text, json, hex] = ["text", "JSON", "hex"].map(|name| Some(name.parse().unwrap()));
    assert_eq!([text, json, hex].map(|format| decode(b"42", format).0), ["text", "json", "bytes"]);
    assert_eq!(decode(b"ab\xff", text), ("bytes", Some("not UTF-8 at byte 2".into())));
    assert!(matches!(decode(b"{a}", json), ("bytes", Some(problem)) if problem.starts_with("not JSON: ")));
    assert!("xml".parse::<Format>().unwrap_err().to_string().contains("text, json, hex"));
}

#[test]
fn numbers_are_big_endian() {
    for (format, bytes, json) in [
        (Format::Int32, &b"\xff\xff\xff\xfe"[..], "-2"),
        (Format::Int64, b"\0\x20\0\0\0\0\0\x01", "9007199254740993"),
        (Format::Double, b"\x3f\xf4\0\0\0\0\0\0", "1.25"),
        (Format::Double, b"\xff\xf0\0\0\0\0\0\0", "\"-Infinity\""),
        (Format::Uuid, &[0xab; 16], "\"abababab-abab-abab-abab-abababababab\""),
    ] {
        let decoder = Decoder::default().with_format(Part::Value, Some(format));
        assert_eq!(with_value(Some(bytes), |record| preview(&decoder, record, Part::Value, 80)), json);
    }
}

#[test]
fn a_reason_names_its_format_once() {
    for (format, reason) in [
        (Format::Int32, "not int32: 2 bytes instead of 4"),
        (Format::Msgpack, "not msgpack: the first value leaves 1 byte"),
        (Format::Protobuf, "not protobuf: the bytes do not start a Protobuf field"),
    ] {
        assert_eq!(decode(b"\x01\x02", Some(format)).1.unwrap(), reason);
    }
}

#[test]
fn previews_are_single_safe_lines() {
    assert_eq!([None, Some(&b""[..]), Some(b"null")].map(|value| line(value, 9)), ["∅", "\"\"", "null"]);
    assert_eq!(line(Some(b"{\r\n  \"a b\": 1.10\r\n}"), 20), r#"{"a b":1.10}"#);
    assert_eq!(line(Some(b"\x1b[2J\r\n\tat Main"), 15), r"\x1b[2J\r\n\ta…");
    assert_eq!(line(Some(b"\xff\xfe\0\x80"), 20), "0xfffe0080");
}

#[test]
fn a_huge_value_is_previewed_by_its_beginning() {
    let json = format!("{{ \"a\": \"{}\" }}", "日".repeat(6_000_000));
    assert_eq!(line(Some(json.as_bytes()), 11), "{\"a\":\"日日…");
    let log = format!("[INFO] all is well{}", ".".repeat(100_000));
    assert_eq!(line(Some(log.as_bytes()), 14), "[INFO] all is…");
    assert_eq!(line(Some(&vec![0xff; 100_000]), 7), "0xffff…");
}

#[test]
fn binary_headers_are_hex_with_an_integer_reading() {
    let values: [&[u8]; 6] =
        [b"ab12", b"a\tb\r\n", &3_i32.to_be_bytes(), &(-2_i64).to_be_bytes(), b"\xff", b""];
    assert_eq!(
        values.map(|value| header_text(Some(value))),
        ["ab12", r"a\tb\r\n", "0x00000003 (3)", "0xfffffffffffffffe (-2)", "0xff", "\"\""]
    );
    assert_eq!(header_text(None), "∅");
}
