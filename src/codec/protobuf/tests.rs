use std::collections::HashMap;

use prost_reflect::prost::Message as _;
use prost_reflect::prost_types::FileDescriptorSet;
use prost_reflect::{DynamicMessage, MessageDescriptor};

use super::wire::Wire;
use super::*;

const SHOP: &str = r#"syntax = "proto3"; package shop;
import "google/protobuf/any.proto"; import "google/protobuf/timestamp.proto";
import "google/protobuf/duration.proto"; import "google/protobuf/struct.proto";
import "google/protobuf/wrappers.proto"; import "google/type/date.proto";
import "google/type/timeofday.proto"; import "google/type/decimal.proto";
import "confluent/meta.proto"; import "confluent/type/decimal.proto";
message Order {
  bool paid = 2; int64 order_id = 1; Status status = 3; optional string note = 4; repeated Line lines = 5;
  enum Status { NEW = 0; PAID = 1; }
  message Line { int32 qty = 1; }
  message Gift {}
}
message Rich {
  google.protobuf.Timestamp at = 1; google.protobuf.Duration took = 2; google.protobuf.Any any = 3;
  confluent.type.Decimal sum = 4 [(confluent.field_meta) = { params: [{ key: "scale", value: "2" }] }];
  google.protobuf.Struct more = 5; google.protobuf.Int64Value count = 6; google.type.Date day = 7;
  google.type.TimeOfDay opens = 8; google.type.Decimal rate = 9; google.protobuf.Value json = 10;
}
message All {
  double a = 1; float b = 2; int32 c = 3; uint64 d = 4; sint32 e = 5; sfixed64 f = 6; bytes g = 7;
  repeated sint64 h = 8; map<int32, All> i = 9; All j = 10; map<string, bool> k = 11;
  oneof one { string l = 12; All m = 13; fixed32 n = 14; }
  repeated Order.Status o = 15;
  message Inner {}
}"#;

fn message(name: &str) -> Message {
    Schema::parse(SHOP, &[]).unwrap().message_named(name).unwrap()
}

fn shown(message: &Message, bytes: &[u8]) -> Result<String, String> {
    let mut out = Vec::new();
    message.decode(bytes, None, &mut out).map(|()| String::from_utf8(out).unwrap())
}

fn raw(bytes: &[u8]) -> Result<String, String> {
    let mut out = Vec::new();
    decode_raw(bytes, &mut out).map(|()| String::from_utf8(out).unwrap())
}

/// To a message with no fields, every field is a number.
fn encode_raw(json: &str) -> Result<Vec<u8>, FieldError> {
    static EMPTY: std::sync::LazyLock<Message> = std::sync::LazyLock::new(|| message("Gift"));
    EMPTY.encode(json)
}

fn compiled(text: &str) -> FileDescriptor {
    files::compile(vec![files::parse("a.proto", text).unwrap()], |_| Ok(None)).unwrap()
}

#[test]
fn defaults_show_and_unset_optionals_do_not() {
    let order = message("Order");
    assert_eq!(shown(&order, b"").unwrap(), r#"{"paid":false,"order_id":0,"status":"NEW","lines":[]}"#);
    assert!(shown(&order, b"\x22\0").unwrap().contains(r#""note":"""#));
    assert_eq!(order.encode(r#"{"paid":false,"note":"","orderId":"1"}"#).unwrap(), b"\x08\x01\x22\0");
}

#[test]
fn unknown_fields_show_by_number_and_encode_back() {
    let (line, bytes) = (message("Line"), b"\x08\x01\x0a\x02hi\x38\x05\x38\x06");
    let json = shown(&line, bytes).unwrap();
    assert_eq!(json, r#"{"qty":1,"1":"hi","7":[5,6]}"#);
    assert_eq!(line.encode(&json).unwrap(), bytes);
}

#[test]
fn indexes_select_a_message_or_fail() {
    let schema = Schema::parse(SHOP, &[]).unwrap();
    let name = |indexes: &[usize]| schema.message(indexes).ok().map(|message| message.name().to_owned());
    assert_eq!(name(&[0]).unwrap(), "shop.Order");
    assert_eq!(name(&[1]).unwrap(), "shop.Rich");
    assert_eq!(name(&[0, 1]).unwrap(), "shop.Order.Gift");
    assert_eq!([name(&[3]), name(&[0, 2]), name(&[2, 1]), name(&[usize::MAX])], [None, None, None, None]);
    for message in schema.messages() {
        assert_eq!(name(&schema.indexes_of(&message).unwrap()).unwrap(), message.name());
    }
}

/// Java's client counts the messages that Wire's parser finds in the text: `A` and `B` in the first,
/// and `MEntry` before them in the second. In a descriptor it counts all that are listed.
#[test]
fn the_entry_of_a_map_counts_only_where_it_is_declared() {
    use base64::Engine;
    let file = |map: &str| {
        format!(
            r#"syntax = "proto3"; message H {{ {map} message A {{}} enum E {{ X = 0; }} message B {{}} }}"#
        )
    };
    let short = file("map<string, string> m = 1;");
    let spelled_out = file(
        "repeated MEntry m = 1; message MEntry { option map_entry = true; string key = 1; string value = 2; }",
    );
    let descriptor = base64::prelude::BASE64_STANDARD.encode(compiled(&short).encode_to_vec());
    // The third is an index that Java finds nothing at, with what other writers mean by it.
    for (text, a, other) in
        [(short, 0, (2, "H.B")), (spelled_out, 1, (0, "H.A")), (descriptor, 1, (0, "H.A"))]
    {
        let schema = Schema::parse(&text, &[]).unwrap();
        for (index, name) in [(a, "H.A"), (a + 1, "H.B"), other] {
            assert_eq!(schema.message(&[0, index]).unwrap().name(), name, "{text}");
        }
        assert_eq!(schema.indexes_of(&schema.message_named("B").unwrap()).unwrap(), [0, a + 1], "{text}");
        assert_eq!(shown(&schema.message(&[0]).unwrap(), b"\x0a\x03\x0a\x01k").unwrap(), r#"{"m":{"k":""}}"#);
    }
}

#[test]
fn a_record_is_never_labelled_as_another_message() {
    use crate::codec::{self, Encoder, Framing, MessageChoice, SchemaId};
    let indexes = |choice: MessageChoice| {
        let schema = codec::Schema::Protobuf(Schema::parse(SHOP, &[]).unwrap());
        let encoder = Encoder::new(schema, &choice, SchemaId::Number(1), Framing::Prefix)?;
        Ok::<_, String>(encoder.encode("{}").unwrap().split_off(5))
    };
    assert_eq!(indexes(MessageChoice::Named("Inner".into())).unwrap(), [4, 4, 0]);
    assert_eq!(indexes(MessageChoice::At(vec![2, 2])).unwrap(), [4, 4, 4]);
    let imported = indexes(MessageChoice::Named("Timestamp".into())).unwrap_err();
    assert!(imported.contains("does not declare google.protobuf.Timestamp"), "{imported}");
}

#[test]
fn well_known_types_read_as_people_write_them() {
    let rich = message("Rich");
    for json in [
        r#"{"at":"1969-12-31T23:59:59.500Z","took":"-0.25s","count":9007199254740993}"#,
        r#"{"at":{"seconds":9000000000000,"nanos":0},"took":"100s","sum":-0.050}"#,
        r#"{"sum":123456789012345678901234567890123456789012.78,"rate":1.10}"#,
        r#"{"sum":12e3,"day":"2024-02-29","opens":"09:30:00","json":null}"#,
        r#"{"more":{"a":[1.5,null,"x",{"b":false}]},"day":{"year":0,"month":2,"day":29}}"#,
        r#"{"any":{"@type":"type.googleapis.com/shop.Order.Line","qty":2}}"#,
        r#"{"any":{"@type":"type.googleapis.com/google.protobuf.Duration","value":"1s"}}"#,
        r#"{"any":{"@type":"type.googleapis.com/other.Thing","value":"CAI="}}"#,
    ] {
        assert_eq!(shown(&rich, &rich.encode(json).unwrap()).unwrap(), json);
    }
    assert_eq!(rich.encode(r#"{"sum":40.58}"#).unwrap(), b"\x22\x08\x0a\x02\x0f\xda\x10\x04\x18\x02");
}

#[test]
fn errors_name_the_field() {
    for (name, json, error) in [
        ("Order", r#"{"lines":[{},{"qty":2147483648}]}"#, ".lines[1].qty: expected a whole number from"),
        ("Order", r#"{"status":"LOST"}"#, ".status: expected one of NEW, PAID, found \"LOST\""),
        ("Order", r#"{"pade":true}"#, ".pade: shop.Order has no such field; did you mean paid?"),
        ("Order", r#"{"order_id":1,"orderId":2}"#, ".orderId: is given twice"),
        ("Order", r#"{"1":1}"#, ".1: this field is named order_id"),
        ("All", r#"{"l":"","n":0}"#, ".n: cannot be set together with l"),
        ("All", r#"{"i":{"7":{"b":1e39}}}"#, ".i.7.b: expected a number that fits in 32 bits"),
        ("Rich", r#"{"day":"2024-02-29T10:00"}"#, ".day: expected a date"),
    ] {
        let found = message(name).encode(json).unwrap_err().to_string();
        assert!(found.starts_with(error), "{found}");
    }
    assert_eq!(shown(&message("All"), b"\x52\x03\x62\x01\xff").unwrap_err(), ".j.l: the string is not UTF-8");
}

#[test]
fn proto2_has_required_fields_and_groups() {
    let text = "message A { required int32 id = 1; optional int32 n = 2; repeated group G = 3 { optional A a = 4; } }";
    let a = Schema::parse(text, &[]).unwrap().message(&[0]).unwrap();
    assert_eq!(a.encode("{}").unwrap_err().to_string(), ".id: is required");
    assert_eq!(a.skeleton(), r#"{"id":0,"n":0,"g":[{}]}"#);
    assert_eq!(a.encode(r#"{"id":0,"g":[{}]}"#).unwrap(), b"\x08\0\x1b\x1c");
    assert_eq!(shown(&a, b"\x08\0\x1b\x1c").unwrap(), r#"{"id":0,"g":[{}]}"#);
}

#[test]
fn schemas_come_from_imports_descriptors_and_sets() {
    use base64::Engine;
    let text = "\u{feff}syntax = \"proto3\";\r\nimport \"common/b.proto\";\r\nmessage A { B b = 1; }";
    let b = "syntax = \"proto3\"; message B { int32 n = 1; }";
    let descriptor = compiled(b).file_descriptor_proto().clone();
    for b in [b.into(), base64::prelude::BASE64_STANDARD.encode(descriptor.encode_to_vec())] {
        let schema = Schema::parse(text, &[("common/b.proto".into(), b)]).unwrap();
        assert_eq!(schema.message(&[0]).unwrap().skeleton(), r#"{"b":{"n":0}}"#);
    }
    let set = FileDescriptorSet { file: vec![descriptor] }.encode_to_vec();
    assert_eq!(Schema::from_descriptor_set(&set).unwrap().message(&[0]).unwrap().name(), "B");
    assert!(Schema::parse(text, &[]).unwrap_err().contains("common/b.proto"));
    assert!(
        Schema::from_source("a.proto", "\nmessage {", |_| Ok(None)).unwrap_err().starts_with("a.proto:2:")
    );
}

#[test]
fn an_option_may_not_nest_without_end() {
    let parse = |depth: usize| {
        let text = format!(
            r#"import "google/protobuf/descriptor.proto"; message N {{ optional N n = 1; }}
            extend google.protobuf.FileOptions {{ optional N n = 5000; }} // {}
            option (n) = {{ {}{} }};"#,
            "{".repeat(100),
            "n /* } */ {".repeat(depth - 1),
            "}".repeat(depth - 1),
        );
        Schema::parse(&text, &[]).err()
    };
    assert_eq!([parse(64), parse(100_000)], [None, Some("schema nests more than 64 deep".into())]);
}

#[test]
fn skeletons_are_valid_input() {
    let bundled = files::BUNDLED.iter().map(|&(_, text)| text);
    for message in bundled.chain([SHOP]).flat_map(|text| Schema::parse(text, &[]).unwrap().messages()) {
        assert_eq!(message.encode(&message.skeleton()).err(), None, "{}", message.name());
    }
}

#[test]
fn without_a_schema_fields_are_numbered() {
    let bytes = b"\x08\x96\x01\x12\x02hi\x1a\x02\x08\x01\x21\0\0\0\0\0\0\xf4\x3f\x2d\x07\0\0\0\x32\x01\xff";
    let json =
        r#"{"1":150,"2":"hi","3":{"1":1},"4":{"double":1.25},"5":{"fixed32":7},"6":{"base64":"/w=="}}"#;
    assert_eq!(raw(bytes).unwrap(), json);
    assert_eq!(encode_raw(json).unwrap(), bytes);
}

#[test]
fn hostile_lengths_and_nesting_are_refused() {
    let all = message("All");
    let groups = [[0x0b].repeat(50_000), [0x0c].repeat(50_000)].concat();
    for bytes in [&b"\x3a\xff\xff\xff\xff\xff\xff\xff\xff\x7f"[..], &[0xff; 11], &[0], &groups] {
        assert!(shown(&all, bytes).is_err() && raw(bytes).is_err());
    }
    let nested = (0..1000).fold(Vec::new(), |inner, _| {
        let mut outer = Vec::new();
        Wire::Bytes(&inner).put(10, &mut outer);
        outer
    });
    assert!(shown(&all, &nested).unwrap_err().ends_with("messages nest more than 64 deep"));
    assert_eq!(encode_raw(&raw(&nested).unwrap()).unwrap(), nested);
}

/// Fields in any order, repeated, with the wire types that `shape` declares.
fn random_message(rng: &mut fastrand::Rng, types: &Types, shape: usize, depth: usize) -> Vec<u8> {
    let (mut out, shape) = (Vec::new(), &types.shapes[shape]);
    for slot in 0..if shape.is_map_entry { 2 } else { rng.usize(..=depth * 2) } {
        let field = if shape.is_map_entry { &shape.fields[slot] } else { rng.choice(&shape.fields).unwrap() };
        let bits = rng.u64(..) >> rng.choice([0, 33, 63]).unwrap();
        let bytes = match field.kind {
            types::Kind::Message(inner) => random_message(rng, types, inner, depth.saturating_sub(1)),
            _ => rng.choice(["", "é\"", "a\n"]).unwrap().into(),
        };
        match field.kind.zero() {
            Wire::Varint(_) => Wire::Varint(bits),
            Wire::Fixed64(_) => Wire::Fixed64((bits as f64 / 7.0).to_bits()),
            Wire::Fixed32(_) => Wire::Fixed32((bits as f32 / -7.0 + 1.0).to_bits()),
            _ => Wire::Bytes(&bytes),
        }
        .put(field.number, &mut out);
    }
    out
}

#[test]
fn what_is_shown_encodes_to_what_another_decoder_reads() {
    let (all, mut rng) = (message("All"), fastrand::Rng::with_seed(7));
    let descriptor: MessageDescriptor = compiled(SHOP).messages().last().unwrap();
    let reference = |bytes: &[u8]| {
        let read = DynamicMessage::decode(descriptor.clone(), bytes).unwrap();
        // Writing it out drops explicit defaults, which would otherwise compare as different.
        DynamicMessage::decode(descriptor.clone(), &*read.encode_to_vec()).unwrap()
    };
    for _ in 0..1000 {
        let bytes = random_message(&mut rng, &all.types, all.shape, 4);
        let json = shown(&all, &bytes).unwrap();
        assert!(reference(&all.encode(&json).unwrap()) == reference(&bytes), "{bytes:?} as {json}");
    }
}

/// With up to two bytes changed.
fn damaged_message(rng: &mut fastrand::Rng, message: &Message) -> Vec<u8> {
    let mut bytes = random_message(rng, &message.types, message.shape, 2);
    for _ in 0..rng.usize(..3).min(bytes.len()) {
        let at = rng.usize(..bytes.len());
        bytes[at] = rng.u8(..);
    }
    bytes
}

/// Holds a decode of `names` to that of the whole, and says whether it left anything out.
fn check_chosen(message: &Message, bytes: &[u8], names: &[String]) -> bool {
    type Members = HashMap<String, Box<serde_json::value::RawValue>>;
    let members = |json: String| serde_json::from_str::<Members>(&json).unwrap();
    let mut out = Vec::new();
    let chosen = message.decode(bytes, Some(names), &mut out).map(|()| String::from_utf8(out).unwrap());
    let (chosen, whole) = match (chosen, shown(message, bytes)) {
        (Ok(chosen), Ok(whole)) => (members(chosen), members(whole)),
        (chosen, whole) => {
            assert_eq!(chosen, whole, "{bytes:?} for {names:?}");
            return false;
        }
    };
    for name in names.iter().chain(chosen.keys()) {
        let [chosen, whole] = [&chosen, &whole].map(|members| members.get(name).map(|json| json.get()));
        assert_eq!(chosen, whole, "{name} of {bytes:?}");
    }
    chosen.len() < whole.len()
}

#[test]
fn chosen_fields_read_and_fail_as_they_do_in_the_whole() {
    let mut rng = fastrand::Rng::with_seed(10);
    for message in [message("All"), message("Rich"), message("Order")] {
        let fields = &message.types.shapes[message.shape].fields;
        let shortened = (0..8000).filter(|_| {
            let all = fields.iter().map(|field| field.name.clone()).chain(["7".into()]);
            let names: Vec<_> = all.filter(|_| rng.u8(..5) == 0).collect();
            check_chosen(&message, &damaged_message(&mut rng, &message), &names)
        });
        assert!(shortened.count() > 1000, "{}", message.name());
    }
}

#[test]
fn a_field_that_is_left_out_meets_the_same_limit_of_depth() {
    let all = message("All");
    // The second is a map's entry, whose absent value is one message more.
    for mut bytes in [Vec::new(), b"\x4a\0".to_vec()] {
        for _ in 0..MAX_DEPTH + 2 {
            check_chosen(&all, &bytes, &["c".into()]);
            Wire::Bytes(&std::mem::take(&mut bytes)).put(10, &mut bytes);
        }
        assert!(shown(&all, &bytes).is_err());
    }
}

#[test]
fn damaged_bytes_fail_or_encode_back() {
    let mut rng = fastrand::Rng::with_seed(8);
    for message in [message("All"), message("Rich"), message("Order")] {
        for _ in 0..3000 {
            let bytes = damaged_message(&mut rng, &message);
            if let Ok(json) = shown(&message, &bytes) {
                let again = message.encode(&json).unwrap_or_else(|error| panic!("{json}: {error}"));
                assert_eq!(shown(&message, &again).unwrap(), json);
            }
            if let Ok(json) = raw(&bytes) {
                assert_eq!(raw(&encode_raw(&json).unwrap()).unwrap(), json);
            }
        }
    }
}

#[test]
fn the_vectors_encode_back_to_the_same_bytes() {
    use base64::Engine;
    let parsed = |json: &str| serde_json::from_str::<serde_json::Value>(json).unwrap();
    let vectors = parsed(include_str!("../../../tests/vectors/vectors.json"));
    let text = |subject: &str| {
        let found =
            vectors["registry"].as_array().unwrap().iter().find(|schema| schema["subject"] == subject);
        found.unwrap()["schema"].as_str().unwrap()
    };
    let schema =
        Schema::parse(text("events-value"), &[("money.proto".into(), text("money.proto").into())]).unwrap();
    let bytes =
        |text: &serde_json::Value| base64::prelude::BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap();
    let records = vectors["records"].as_array().unwrap().iter().filter(|record| record["topic"] == "events");
    assert_eq!(records.clone().count(), 13);
    for record in records {
        let value = bytes(&record["value_base64"]);
        let framed = match record["headers"].get(0) {
            Some(header) => [&bytes(&header[1])[17..], &value[..]].concat(),
            None => value[5..].to_vec(),
        };
        let (path, body) = framed[1..].split_at(usize::from(framed[0] / 2));
        let indexes: Vec<_> = path.iter().map(|zigzag| usize::from(zigzag / 2)).collect();
        let message = schema.message(if indexes.is_empty() { &[0] } else { &indexes }).unwrap();
        let json = shown(&message, body).unwrap();
        assert_eq!(parsed(&json), record["expected"]);
        assert_eq!(message.encode(&json).unwrap(), body, "{json}");
    }
}
