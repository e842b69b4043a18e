//! A query decodes only the fields that it tests, and must answer as it does on the whole.

use std::sync::Arc;

use super::{record, schema};
use crate::codec::{Decoder, LocalSchema, Part};
use crate::query::Query;
use crate::record::{HeaderList, Partition, RecordRef};
use crate::time::Clock;

#[test]
fn a_query_sees_every_field_that_it_needs() {
    let customer = record("Customer", &[("city", r#""string""#)]);
    let order = schema(&record("Order", &[("id", r#""int""#), ("customer", &customer), ("qty", r#""int""#)]));
    let body = order.encode(r#"{"id":7,"customer":{"city":"Oslo"},"qty":2}"#).unwrap();
    let decoder = Decoder::default().with_schema(Part::Value, Arc::new(LocalSchema::Avro(order)));
    let (partition, headers) = (&Partition::new("t", 0), HeaderList::default());
    let value = Some(&body[..]);
    let order =
        RecordRef { partition, offset: 0, timestamp: None, key: None, value, headers: headers.view() };
    for (query, expected) in [
        (".id = 7", true),
        (".id = 7 and .customer.city = Oslo", true),
        (".id = 7 and not .qty = 2", false),
        (".id = 7 and Oslo", true),
        (".id = 7 and not Oslo", false),
        (".id = 7 and value ~ /Oslo/", true),
        (".city = Oslo", false),
    ] {
        let mut matcher = Query::parse(query, &Clock::system()).unwrap().matcher(&decoder);
        assert_eq!(matcher.matches(&order), expected, "{query}");
    }
}
