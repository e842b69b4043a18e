//! Records with schemas: decoding, searching and sending them.
//!
//! `tests/vectors` holds records that Confluent's own serializers wrote, with their registry.

mod commands;
mod composing;
mod decoding;
mod real;
mod server;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;

use crate::support::Message;

fn vectors(list: &str) -> Vec<Value> {
    let vectors: Value = serde_json::from_str(include_str!("../vectors/vectors.json")).unwrap();
    vectors[list].as_array().unwrap().clone()
}

fn message_of(vector: &Value) -> Message {
    let bytes = |text: &Value| BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap();
    let headers = vector["headers"].as_array().unwrap().iter();
    headers.fold(Message::new(bytes(&vector["value_base64"])), |message, header| {
        message.header(header[0].as_str().unwrap(), Some(&bytes(&header[1])))
    })
}

/// A record, and its value as JSON.
fn vector(name: &str) -> (Message, Value) {
    let vector = vectors("records").into_iter().find(|vector| vector["name"] == name).unwrap();
    (message_of(&vector), vector["expected"].clone())
}
