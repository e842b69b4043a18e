//! Values whose bytes and JSON are known, errors, and hostile input.

mod properties;

use super::Schema;
use crate::record::put_varint;

const CENTS: &str = r#"{"type":"bytes","logicalType":"decimal","precision":10,"scale":2}"#;
const LIST: &str = r#"{"type":"record","name":"L","fields":[{"name":"next","type":["null","L"]}]}"#;

fn schema(text: &str) -> Schema {
    Schema::parse(text, &[]).unwrap()
}

fn logical(base: &str, name: &str) -> String {
    format!(r#"{{"type":"{base}","logicalType":"{name}"}}"#)
}

/// A field's type may be followed by its default.
fn record(name: &str, fields: &[(&str, &str)]) -> String {
    let fields: Vec<_> =
        fields.iter().map(|(name, ty)| format!(r#"{{"name":"{name}","type":{ty}}}"#)).collect();
    format!(r#"{{"type":"record","name":"{name}","fields":[{}]}}"#, fields.join(","))
}

fn decode(schema: &Schema, body: &[u8]) -> Result<String, String> {
    let mut out = Vec::new();
    let done = schema.decode(body, None, &mut out);
    assert!(done.is_ok() || out.is_empty());
    done.map(|()| String::from_utf8(out).unwrap())
}

fn long(value: i64) -> Vec<u8> {
    let mut out = Vec::new();
    put_varint(&mut out, value);
    out
}

#[track_caller]
fn both_ways(text: &str, body: &[u8], json: &str) {
    let schema = schema(text);
    assert_eq!(decode(&schema, body).unwrap(), json);
    assert_eq!(schema.encode(json).unwrap(), body, "{json}");
}

#[track_caller]
fn refusal(text: &str, json: &str) -> String {
    schema(text).encode(json).unwrap_err().to_string()
}

#[test]
fn decimals_are_exact() {
    let fixed = r#"{"type":"fixed","name":"F","size":3,"logicalType":"decimal","precision":6,"scale":2}"#;
    both_ways(CENTS, b"\x04\x0f\xda", "40.58");
    both_ways(CENTS, b"\x02\xfb", "-0.05");
    both_ways(&format!(r#"["null",{CENTS}]"#), b"\x02\x04\x0f\xda", "40.58");
    both_ways(fixed, b"\x00\x0f\xda", "40.58");
    both_ways(fixed, b"\xff\xff\x85", "-1.23");
    assert_eq!(decode(&schema(CENTS), b"\x04\xff\x85").unwrap(), "-1.23");
    let two_to_the_128 = [&[34, 1][..], &[0; 16]].concat();
    both_ways(&CENTS.replace("10", "60"), &two_to_the_128, "3402823669209384634633746074317682114.56");
    both_ways(&logical("bytes", "big-decimal"), b"\x06\x02\x0c\x05", "12e3");

    assert_eq!(schema(CENTS).encode("4058.000e-2").unwrap(), b"\x04\x0f\xda");
    assert_eq!(refusal(CENTS, "1.234"), "has more than 2 decimal places");
    assert_eq!(refusal(CENTS, "1e2000000000"), "has more than 8 digits before the point");
}

#[test]
fn times_are_times() {
    let millis = logical("long", "timestamp-millis");
    both_ways(&millis, &long(-1), r#""1969-12-31T23:59:59.999Z""#);
    both_ways(&millis, &long(253_402_300_799_000), r#""9999-12-31T23:59:59.000Z""#);
    both_ways(&millis, &long(i64::MAX), "9223372036854775807");
    both_ways(&logical("int", "date"), &long(19_782), r#""2024-02-29""#);
    both_ways(&logical("int", "time-millis"), &long(3_600_001), r#""01:00:00.001""#);
    both_ways(&logical("long", "local-timestamp-nanos"), &long(1), r#""1970-01-01T00:00:00.000000001""#);

    assert_eq!(schema(&millis).encode(r#""1970-01-01T02:00:01+02:00""#).unwrap(), long(1000));
    assert!(refusal(&millis, r#""1970-01-01T00:00:00""#).starts_with("expected a time such as"));
    assert!(refusal(&millis, r#""1970-01-01T00:00:00.0001Z""#).starts_with("is too precise"));
}

#[test]
fn a_null_field_is_shown_in_schema_order() {
    let text = record("R", &[("z", r#"["null","string"]"#), ("a", r#""long""#)]);
    both_ways(
        &text,
        &[&[0], &long(9_007_199_254_740_993)[..]].concat(),
        r#"{"z":null,"a":9007199254740993}"#,
    );
}

#[test]
fn a_branch_is_tagged_only_where_it_would_be_mistaken() {
    both_ways(r#"["bytes","string"]"#, b"\x02\x08AA==", r#""AA==""#);
    both_ways(r#"["bytes","string"]"#, b"\x00\x02\x00", r#"{"bytes":"AA=="}"#);
    both_ways(r#"["null","bytes"]"#, b"\x02\x02\x00", r#""AA==""#);
    let nan = [&[0], &f64::NAN.to_le_bytes()[..]].concat();
    both_ways(r#"["double","null"]"#, &nan, r#""NaN""#);
    both_ways(r#"["double","string"]"#, &nan, r#"{"double":"NaN"}"#);
    both_ways(r#"["int","long"]"#, b"\x00\x0a", "5");
    both_ways(r#"["int","long"]"#, &[&[2], &long(1 << 40)[..]].concat(), "1099511627776");
    both_ways(r#"["double","long"]"#, b"\x02\x0a", "5");
    // fastavro writes these bytes for ("long", 5), ("int", 5), ("float", 1.5) and ("double", 1.5).
    both_ways(r#"["int","long"]"#, b"\x02\x0a", r#"{"long":5}"#);
    both_ways(r#"["long","int"]"#, b"\x02\x0a", r#"{"int":5}"#);
    both_ways(r#"["float","double"]"#, b"\0\0\0\xc0\x3f", r#"{"float":1.5}"#);
    both_ways(r#"["float","double"]"#, b"\x02\0\0\0\0\0\0\xf8\x3f", "1.5");

    let id = ("id", r#""int""#);
    let events =
        [record("Paid", &[id, ("by", r#""int","default":0"#)]), record("Made", &[id]), record("Gone", &[id])];
    let events = format!(r#"[{},{{"type":"map","values":"int"}}]"#, events.join(","));
    both_ways(&events, b"\x00\x02\x04", r#"{"id":1,"by":2}"#);
    both_ways(&events, b"\x02\x02", r#"{"id":1}"#);
    both_ways(&events, b"\x04\x02", r#"{"Gone":{"id":1}}"#);
    both_ways(&events, b"\x06\x02\x02x\x02\x00", r#"{"x":1}"#);
    both_ways(&events, b"\x06\x02\x04id\x02\x00", r#"{"map":{"id":1}}"#);
    both_ways(r#"["null",{"type":"map","values":"int"}]"#, b"\x02\x02\x06map\x02\x00", r#"{"map":1}"#);
}

#[test]
fn errors_name_the_field() {
    let item = record("Item", &[("qty", r#""int""#)]);
    let order = record("Order", &[("items", &format!(r#"["null",{{"type":"array","items":{item}}}]"#))]);
    for (json, error) in [
        (r#"{"items":[{"qty":1},{"qty":"2"}]}"#, ".items[1].qty: expected a whole number, not a string"),
        (r#"{"items":[{"qyt":1}]}"#, ".items[0].qyt: is not a field; the fields are qty"),
        (r#"{"items":[{}]}"#, ".items[0].qty: is missing, and has no default"),
        (r#"{"items":null,"items":null}"#, ".items: is given twice"),
        (r#"{"items":3}"#, ".items: expected an array, not a number"),
        ("[]", "expected an object, not an array"),
    ] {
        assert_eq!(refusal(&order, json), error);
    }
    assert!(refusal(r#""int""#, "2147483648").ends_with("to 2147483647"));
    assert_eq!(refusal(r#""float""#, "1e39"), "is too large for this type");
    assert_eq!(refusal(r#"["int","string"]"#, "true"), "fits none of int, string");
    assert_eq!(decode(&schema(&order), b"\x02\x04\x02").unwrap_err(), ".items[1].qty: the data ends early");
    assert_eq!(decode(&schema(&order), b"\x00\x00").unwrap_err(), "1 byte left over");
}

#[test]
fn defaults_apply_as_the_schema_spells_them() {
    let fields = [
        ("price", &*format!(r#"{CENTS},"default":"\u000f\u00da""#)),
        ("raw", r#"["bytes","string"],"default":"\u00ff""#),
        ("day", r#"{"type":"int","logicalType":"date"},"default":1"#),
        ("note", r#"["string","null"],"default":null"#),
    ];
    let schema = schema(&record("R", &fields));
    assert_eq!(
        decode(&schema, &schema.encode("\u{feff}{}\r\n").unwrap()).unwrap(),
        r#"{"price":40.58,"raw":{"bytes":"/w=="},"day":"1970-01-02","note":null}"#
    );
}

#[test]
fn an_unfit_default_matters_only_when_it_is_needed() {
    let text = record("R", &[("a", r#""string","default":null"#)]);
    both_ways(&text, b"\x02x", r#"{"a":"x"}"#);
    assert!(refusal(&text, "{}").starts_with(".a: is missing, and its default is unfit"));
    assert!(refusal(&record("R", &[("a", r#""R","default":{}"#)]), "{}").contains("nested"));
}

#[test]
fn references_may_share_a_type_and_use_nested_names() {
    let money = record("shop.Money", &[("unit", r#"{"type":"enum","name":"Unit","symbols":["EUR"]}"#)]);
    let charge = record("shop.Charge", &[("total", r#""Money""#), ("unit", r#""Unit""#)]);
    let references = [("money".into(), money), ("charge".into(), charge)];
    let schema = Schema::parse(r#"["shop.Money","shop.Charge"]"#, &references).unwrap();
    assert_eq!(decode(&schema, b"\x02\0\0").unwrap(), r#"{"total":{"unit":"EUR"},"unit":"EUR"}"#);
    assert!(Schema::parse(r#""shop.Money""#, &[]).unwrap_err().contains("shop.Money"));
}

#[test]
fn a_skeleton_shows_the_shape_and_stops_at_cycles() {
    let fields = [
        ("tags", r#"{"type":"array","items":"string"},"default":[]"#),
        ("qty", r#""int","default":1"#),
        ("tip", &format!(r#"["null",{CENTS}],"default":null"#)),
        ("list", LIST),
    ];
    assert_eq!(
        schema(&record("R", &fields)).skeleton(),
        r#"{"tags":[""],"qty":1,"tip":0.00,"list":{"next":null}}"#
    );
}

#[test]
fn hostile_sizes_are_refused() {
    let error = |text: &str, body: &[u8]| decode(&schema(text), body).unwrap_err();
    let nulls = r#"{"type":"array","items":"null"}"#;
    assert_eq!(error(r#""string""#, &long(i64::MAX)), "the data ends early");
    assert_eq!(error(r#""bytes""#, &long(-1)), "a length is negative");
    assert!(error(r#""long""#, &[0xff; 11]).contains("64 bits"));
    assert!(error(nulls, &long(i64::MAX)).contains("far more items"));
    assert!(error(nulls, &[long(i64::MIN), long(0)].concat()).contains("far more items"));
    assert!(error(nulls, &long(100_000).repeat(1000)).contains("far more items"));
    assert!(error(CENTS, &[long(100_000), vec![1; 100_000]].concat()).contains("over the limit"));
    assert!(error(LIST, &vec![2; 100_000]).ends_with("nested more than 199 deep"));
    assert!(error(&record("R", &[("a", r#""R""#)]), b"").ends_with("deep"));

    // Each record holds two of the one before: 2^40 values in no bytes.
    let doubling = (1..=40).fold(record("R0", &[]), |inner, n| {
        record(&format!("R{n}"), &[("a", &inner), ("b", &format!("\"R{}\"", n - 1))])
    });
    assert!(error(&doubling, b"").contains("far more items"));
    assert_eq!(schema(&doubling).skeleton(), "{}");
}

#[test]
fn the_deepest_value_that_decodes_encodes_again() {
    let body = [vec![2; 198], vec![0]].concat();
    let list = schema(LIST);
    assert_eq!(list.encode(&decode(&list, &body).unwrap()).unwrap(), body);
}
