//! Copying and replaying, checked by Kafka's Java client.

mod clusters;
mod command;
mod explorer;

use std::collections::BTreeMap;

use crate::support::Message;

/// Twenty dead letters from `source`, with every kind of key, value and header that tools damage.
fn dead_letters(source: &str) -> Vec<Message> {
    let start = ottla::time::now() - 3_600_000;
    let keys: [Option<&[u8]>; 5] = [Some(b"cust-1"), None, Some(b""), Some(b"\xff\0\n"), Some(b"{\"a\":1}")];
    let values: [Option<&[u8]>; 4] = [Some(b"{ \"n\": 1.10 }\r\n"), None, Some(b""), Some(b"\xff\xfe\0\x80")];
    let letter = |number: usize| {
        let (key, value) = (keys[number % 5].map(<[u8]>::to_vec), values[number % 4].map(<[u8]>::to_vec));
        Message { key, value, ..Message::default() }
            .at(start + (number as i64 * 7 % 20) * 1_000)
            .header("kafka_dlt-original-topic", Some(source.as_bytes()))
            .header("kafka_dlt-original-offset", Some(&number.to_be_bytes()))
            .header("a", Some(b"1"))
            .header("null", None)
            .header("a", Some(b""))
            .header("", Some(b"\0\xff"))
    };
    (0..20).map(letter).collect()
}

/// Each key's records in order, wherever they are.
fn by_key(messages: impl IntoIterator<Item = Message>) -> BTreeMap<Option<Vec<u8>>, Vec<Message>> {
    let mut keys = BTreeMap::<_, Vec<_>>::new();
    for message in messages {
        keys.entry(message.key.clone()).or_default().push(Message {
            partition: None,
            offset: None,
            ..message
        });
    }
    keys
}
