//! One line of `--input jsonl`: a row of `read -o exact`, or one written by hand.

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::record::{HeaderList, Outgoing};

type Field<'a> = Option<&'a RawValue>;
type Bytes<'a> = Option<Cow<'a, [u8]>>;

/// Unknown fields are refused, or a misspelt `key` would be lost without a word.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Fields<'a> {
    #[serde(rename = "topic")]
    _topic: IgnoredAny,
    #[serde(rename = "offset")]
    _offset: IgnoredAny,
    partition: Option<i32>,
    timestamp: Option<i64>,
    #[serde(borrow)]
    key: Field<'a>,
    key_base64: Option<String>,
    #[serde(borrow, deserialize_with = "even_if_null")]
    value: Field<'a>,
    value_base64: Option<String>,
    #[serde(borrow)]
    headers: Option<Vec<HeaderFields<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct HeaderFields<'a> {
    #[serde(borrow)]
    name: Field<'a>,
    name_base64: Option<String>,
    #[serde(borrow)]
    value: Field<'a>,
    value_base64: Option<String>,
}

/// What marks a row of `-o json`.
#[derive(Deserialize)]
struct Decoded {
    #[serde(rename = "value_format")]
    _format: IgnoredAny,
}

fn even_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Field<'de>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

pub struct Row<'a> {
    partition: Option<i32>,
    timestamp: Option<i64>,
    key: Bytes<'a>,
    value: Bytes<'a>,
    headers: HeaderList,
}

impl<'a> Row<'a> {
    pub fn parse(line: &'a [u8]) -> Result<Self> {
        let text = str::from_utf8(line).ok().context("it is not UTF-8; save the file as UTF-8")?;
        ensure!(
            text.trim_start().starts_with('{'),
            r#"each line must be one object, such as {{"key":"k","value":"v"}}"#
        );
        let fields: Fields<'a> = serde_json::from_str(text).map_err(|error| explain(text, &error))?;
        ensure!(
            fields.value.is_some() || fields.value_base64.is_some(),
            r#"it has no "value"; "value":null is a tombstone"#
        );
        let mut headers = HeaderList::default();
        for header in fields.headers.into_iter().flatten() {
            let name =
                bytes("name", header.name, header.name_base64)?.context(r#"a header has no "name""#)?;
            headers.push(&name, bytes("value", header.value, header.value_base64)?.as_deref());
        }
        Ok(Self {
            partition: fields.partition.filter(|&id| id >= 0),
            timestamp: fields.timestamp,
            key: bytes("key", fields.key, fields.key_base64)?,
            value: bytes("value", fields.value, fields.value_base64)?,
            headers,
        })
    }

    /// The record, with the partition that it came from.
    pub fn view(&self) -> Outgoing<'_> {
        let Self { partition, timestamp, .. } = *self;
        let (key, value) = (self.key.as_deref(), self.value.as_deref());
        Outgoing { partition, timestamp, key, value, headers: self.headers.view() }
    }
}

fn explain(text: &str, error: &serde_json::Error) -> anyhow::Error {
    if serde_json::from_str::<Decoded>(text).is_ok() {
        return anyhow!("it is a row of -o json, which has lost the record's bytes; export with -o exact");
    }
    let message = error.to_string().replace("at line 1 column", "at column");
    let hint = if error.is_eof() {
        "; a row must be on one line"
    } else if message.starts_with("unknown field") {
        "; --input lines sends each line as a value"
    } else if message.contains("expected a sequence") {
        r#"; headers are written as [{"name":"n","value":"v"}]"#
    } else {
        ""
    };
    anyhow!("{message}{hint}")
}

/// A string stands for its text, and any other JSON for itself, as it is written.
fn bytes<'a>(name: &str, plain: Field<'a>, base64: Option<String>) -> Result<Bytes<'a>> {
    Ok(Some(match (plain.map(RawValue::get).filter(|&json| json != "null"), base64) {
        (None, None) => return Ok(None),
        (Some(_), Some(_)) => bail!("it has both {name} and {name}_base64"),
        (None, Some(encoded)) => {
            BASE64_STANDARD.decode(encoded).with_context(|| format!("{name}_base64 is not base64"))?.into()
        }
        (Some(json), None) if json.starts_with('"') => serde_json::from_str::<String>(json)
            .with_context(|| format!("in its {name}"))?
            .into_bytes()
            .into(),
        (Some(json), None) => json.as_bytes().into(),
    }))
}
