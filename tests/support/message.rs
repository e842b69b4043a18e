//! A record as the Java reference sends and reads it. It shares no code with Ottla's own.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

/// The default is a tombstone with no key, which Java places and stamps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    pub partition: Option<i32>,
    /// Set on what is read.
    pub offset: Option<i64>,
    pub timestamp: Option<i64>,
    pub key: Option<Vec<u8>>,
    pub value: Option<Vec<u8>>,
    pub headers: Vec<(String, Option<Vec<u8>>)>,
}

impl Message {
    pub fn new(value: impl AsRef<[u8]>) -> Self {
        Self { value: Some(value.as_ref().to_vec()), ..Self::default() }
    }

    pub fn key(self, key: impl AsRef<[u8]>) -> Self {
        Self { key: Some(key.as_ref().to_vec()), ..self }
    }

    pub fn partition(self, partition: i32) -> Self {
        Self { partition: Some(partition), ..self }
    }

    pub fn at(self, timestamp: i64) -> Self {
        Self { timestamp: Some(timestamp), ..self }
    }

    pub fn header(mut self, name: &str, value: Option<&[u8]>) -> Self {
        self.headers.push((name.to_owned(), value.map(<[u8]>::to_vec)));
        self
    }

    /// The value, which must be text.
    pub fn text(&self) -> &str {
        str::from_utf8(self.value.as_ref().unwrap()).unwrap()
    }

    pub(super) fn to_json(&self) -> Value {
        let encode = |bytes: &Option<Vec<u8>>| bytes.as_ref().map(|bytes| BASE64_STANDARD.encode(bytes));
        let headers: Vec<_> =
            self.headers.iter().map(|(name, value)| json!({"name": name, "value": encode(value)})).collect();
        json!({
            "partition": self.partition,
            "timestamp": self.timestamp,
            "key": encode(&self.key),
            "value": encode(&self.value),
            "headers": headers,
        })
    }

    pub(super) fn from_json(row: &Value) -> Self {
        let decode = |field: &Value| field.as_str().map(|text| BASE64_STANDARD.decode(text).unwrap());
        let header = |header: &Value| (header["name"].as_str().unwrap().to_owned(), decode(&header["value"]));
        Self {
            partition: row["partition"].as_i64().map(|id| id as i32),
            offset: row["offset"].as_i64(),
            timestamp: row["timestamp"].as_i64(),
            key: decode(&row["key"]),
            value: decode(&row["value"]),
            headers: row["headers"].as_array().unwrap().iter().map(header).collect(),
        }
    }
}
