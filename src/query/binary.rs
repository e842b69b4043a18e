//! Queries on binary formats, which are decoded only as far as a query needs.

use std::sync::Arc;

use super::tests::{clock, parse};
use super::{Field, Row, Vocabulary, complete};
use crate::codec::{Decoder, LocalSchema, Part, avro, protobuf};
use crate::record::{Headers, Partition, Record, RecordRef};

/// A record whose key and value are both `json`, and a decoder for them.
fn sample(schema: LocalSchema, json: &str) -> (Record, Decoder) {
    let bytes = match &schema {
        LocalSchema::Avro(schema) => schema.encode(json),
        LocalSchema::Protobuf(message) => message.encode(json),
    };
    let (partition, bytes, schema) = (&Partition::new("t", 0), Some(&bytes.unwrap()[..]), Arc::new(schema));
    let record = RecordRef {
        partition,
        offset: 0,
        timestamp: None,
        key: bytes,
        value: bytes,
        headers: Headers::default(),
    };
    let decoder = Decoder::default().with_schema(Part::Key, schema.clone()).with_schema(Part::Value, schema);
    (record.to_record(), decoder)
}

fn avro(text: &str) -> LocalSchema {
    LocalSchema::Avro(avro::Schema::parse(text, &[]).unwrap())
}

fn matches(query: &str, (record, decoder): &(Record, Decoder)) -> bool {
    parse(query).matcher(decoder).matches(&record.view())
}

#[test]
fn a_query_sees_every_field_that_it_needs() {
    let in_avro = avro(
        r#"{"type":"record","name":"Order","fields":[{"name":"id","type":"int"},{"name":"customer","type":
        {"type":"record","name":"C","fields":[{"name":"city","type":"string"}]}},{"name":"qty","type":"int"}]}"#,
    );
    let text = r#"syntax = "proto3"; message Order { int32 id = 1; C customer = 2; int32 qty = 3; }
        message C { string city = 1; }"#;
    let in_protobuf = protobuf::Schema::parse(text, &[]).unwrap().message(&[0]).unwrap();
    for schema in [in_avro, LocalSchema::Protobuf(in_protobuf)] {
        let order = sample(schema, r#"{"id":7,"customer":{"city":"Oslo"},"qty":0}"#);
        for (query, expected) in [
            (".id = 7", true),
            (".id = 7 and .customer.city = Oslo", true),
            (".qty = 0", true),
            (".id = 7 and not (.qty = 0)", false),
            (".id = 7 and Oslo", true),
            (".id = 7 and not (Oslo)", false),
            (".id = 7 and value ~ /Oslo/", true),
            (".city = Oslo", false),
        ] {
            assert_eq!(matches(query, &order), expected, "{query}");
        }
    }
}

#[test]
fn a_number_is_found_whichever_branch_of_a_union_holds_it() {
    let text =
        r#"{"type":"record","name":"R","fields":[{"name":"n","type":["int","long","float","double"]}]}"#;
    for (json, column) in [(r#"{"n":5}"#, "5"), (r#"{"n":{"long":5}}"#, "5"), (r#"{"n":{"float":5}}"#, "5.0")]
    {
        let five = sample(avro(text), json);
        assert!(matches(".n = 5 and .n > 4 and not (.n != 5)", &five), "{json}");
        let row = Row::new(&five.0.view(), &five.1);
        assert_eq!(".n".parse::<Field>().unwrap().value(&row).unwrap().text(&clock()), column);
    }
    assert!(matches("key = 5 and value.long = 5", &sample(avro(r#"["int","long"]"#), r#"{"long":5}"#)));
}

#[test]
fn a_completed_key_finds_its_record() {
    let keyed = sample(avro(r#""string""#), r#""cust-42""#);
    let vocabulary = Vocabulary::of([keyed.0.view()].into_iter(), &keyed.1);
    assert_eq!(complete("key = ", 6, &vocabulary).choices, ["cust-42"]);
    assert!(matches("key = cust-42", &keyed));
}
