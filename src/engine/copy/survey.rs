//! What a look through the records finds, before any is written.

use std::collections::BTreeSet;

use crate::codec::{Frame, Part, SchemaId};
use crate::engine::Engine;
use crate::record::{Headers, RecordRef};
use crate::registry::RegistryError;

/// Where Spring for Apache Kafka and Kafka Connect name the topic that a dead letter came from.
const SOURCE_HEADERS: [&[u8]; 2] = [b"kafka_dlt-original-topic", b"__connect.errors.topic"];
/// Of schema ids and of source topics.
const MOST_REMEMBERED: usize = 32;

/// The topic that a dead letter came from. One that failed again has the header twice, and the
/// first names where it began.
pub fn dead_letter_source(mut headers: Headers<'_>) -> Option<&str> {
    let header = headers.find(|header| SOURCE_HEADERS.contains(&header.name))?;
    str::from_utf8(header.value?).ok().filter(|topic| !topic.is_empty())
}

#[derive(Clone, Default)]
pub struct Survey {
    pub records: u64,
    pub bytes: u64,
    /// The oldest and the newest.
    pub times: Option<(i64, i64)>,
    pub highest_partition: i32,
    pub has_keys: bool,
    pub dead_letter_sources: BTreeSet<String>,
    /// One more than is remembered stands for "too many to ask about".
    schema_ids: Vec<SchemaId>,
}

impl Survey {
    #[inline]
    pub fn add(&mut self, record: &RecordRef) {
        let length = |bytes: Option<&[u8]>| bytes.map_or(0, <[u8]>::len);
        self.records += 1;
        self.bytes += (length(record.key) + length(record.value) + record.headers.haystack().len()) as u64;
        self.times = spanning(self.times, record.timestamp.map(|time| (time, time)));
        self.highest_partition = self.highest_partition.max(record.partition.id);
        self.has_keys |= record.key.is_some();
        if let Some(topic) = dead_letter_source(record.headers) {
            self.add_source(topic);
        }
    }

    #[inline]
    pub fn add_frames(&mut self, record: &RecordRef) {
        for part in [Part::Key, Part::Value] {
            if let Some(frame) = Frame::of(record, part).filter(Frame::is_likely) {
                self.add_id(frame.id);
            }
        }
    }

    fn add_source(&mut self, topic: &str) {
        if self.dead_letter_sources.len() < MOST_REMEMBERED && !self.dead_letter_sources.contains(topic) {
            self.dead_letter_sources.insert(topic.into());
        }
    }

    fn add_id(&mut self, id: SchemaId) {
        if self.schema_ids.len() <= MOST_REMEMBERED && !self.schema_ids.contains(&id) {
            self.schema_ids.push(id);
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.records += other.records;
        self.bytes += other.bytes;
        self.times = spanning(self.times, other.times);
        self.highest_partition = self.highest_partition.max(other.highest_partition);
        self.has_keys |= other.has_keys;
        other.dead_letter_sources.iter().for_each(|topic| self.add_source(topic));
        other.schema_ids.into_iter().for_each(|id| self.add_id(id));
        self
    }

    /// A schema that the records name. Bytes only look framed if their own registry denies the id.
    pub fn schema_id(&self, source: &Engine) -> Option<SchemaId> {
        let is_unknown = |id| {
            let document = source.registry().map(|registry| registry.catalog().document(id));
            matches!(document, Some(Err(RegistryError::NotFound(_))))
        };
        let unasked = self.schema_ids.get(MOST_REMEMBERED).copied();
        self.schema_ids.iter().copied().find(|&id| !is_unknown(id)).or(unasked)
    }
}

fn spanning(a: Option<(i64, i64)>, b: Option<(i64, i64)>) -> Option<(i64, i64)> {
    a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))).or(a).or(b)
}
