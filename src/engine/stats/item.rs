//! Keys and values as they are counted: a byte for the kind, then at most a kilobyte of content.

use std::borrow::{Borrow, Cow};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::json;
use crate::query::{Field, Row, Value};

/// A longer value is held as this much of it and a digest of the whole.
const LONGEST: usize = 1024;
const DIGEST: usize = size_of::<u64>();
const INLINE: usize = 22;

const NULL: u8 = 0;
const INTEGER: u8 = 1;
const TIME: u8 = 2;
const TEXT: u8 = 3;
const JSON: u8 = 4;
const BYTES: u8 = 5;

/// One distinct key or value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item(Stored);

/// Most are short, and finding one in a large table then misses the cache once less.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Stored {
    Inline(u8, [u8; INLINE]),
    Boxed(Box<[u8]>),
}

impl Item {
    pub(super) fn new(encoded: &[u8]) -> Self {
        if encoded.len() > INLINE {
            return Self(Stored::Boxed(encoded.into()));
        }
        let mut bytes = [0; INLINE];
        bytes[..encoded.len()].copy_from_slice(encoded);
        Self(Stored::Inline(encoded.len() as u8, bytes))
    }

    #[inline]
    pub(super) fn encoded(&self) -> &[u8] {
        match &self.0 {
            Stored::Inline(length, bytes) => &bytes[..usize::from(*length)],
            Stored::Boxed(bytes) => bytes,
        }
    }

    /// Whether [`Self::value`] is only the start of it.
    pub fn is_cut(&self) -> bool {
        self.encoded().len() > 1 + LONGEST
    }

    pub fn value(&self) -> Value<'_> {
        let (kind, content) = self.encoded().split_at(1);
        let content = &content[..content.len().min(LONGEST)];
        let text = content.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let number = || content.try_into().map_or(0, i64::from_be_bytes);
        match kind[0] {
            NULL => Value::Null,
            INTEGER => Value::Integer(number()),
            TIME => Value::Time(number()),
            JSON if !self.is_cut() => Value::Json(text),
            JSON | TEXT => Value::Text(Cow::Borrowed(text)),
            _ => Value::Bytes(content),
        }
    }

    /// The query for the records that have this in `field`, or why there is none.
    pub fn test(&self, field: &Field) -> Result<String, &'static str> {
        if self.is_cut() {
            return Err("This value is too long to search for");
        }
        field.test(&self.value()).ok_or("A query cannot compare an object or array: choose a field in it")
    }
}

impl Borrow<[u8]> for Item {
    #[inline]
    fn borrow(&self) -> &[u8] {
        self.encoded()
    }
}

impl Hash for Item {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.encoded().hash(state);
    }
}

/// The items of some records, end to end.
#[derive(Default)]
pub struct Items {
    encoded: Vec<u8>,
    spans: Vec<Range<usize>>,
    /// The records that had any.
    records: u64,
}

impl Items {
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.encoded.len()
    }

    /// Adds each value that the record has in `field`, once however often it is there.
    #[inline]
    pub(super) fn add(&mut self, field: &Field, row: &Row) {
        let first = self.spans.len();
        field.each(row, |value| self.push(&value));
        self.records += u64::from(self.spans.len() > first);
        if self.spans.len() > first + 1 {
            let mut added = self.spans.split_off(first);
            added.sort_unstable_by_key(|span| &self.encoded[span.clone()]);
            added.dedup_by_key(|span| &self.encoded[span.clone()]);
            self.spans.append(&mut added);
        }
    }

    #[inline]
    fn push(&mut self, value: &Value) {
        let out = &mut self.encoded;
        let start = out.len();
        let mut put = |kind, content: &[u8]| {
            out.push(kind);
            out.extend_from_slice(content);
        };
        match value {
            Value::Null | Value::List(_) => put(NULL, &[]),
            Value::Integer(number) => put(INTEGER, &number.to_be_bytes()),
            Value::Time(ms) => put(TIME, &ms.to_be_bytes()),
            Value::Text(text) => put(TEXT, text.as_bytes()),
            Value::Bytes(bytes) => put(BYTES, bytes),
            // To a query, 1.10 is 1.1.
            Value::Json(json) if value.is_number() && json.contains('.') && !json.contains(['e', 'E']) => {
                put(JSON, json.trim_end_matches('0').trim_end_matches('.').as_bytes());
            }
            Value::Json(json) => {
                put(JSON, &[]);
                json::minify(json, out);
            }
        }
        if out.len() - start > 1 + LONGEST {
            let mut hasher = DefaultHasher::new();
            hasher.write(&out[start..]);
            let digest: [u8; DIGEST] = hasher.finish().to_be_bytes();
            out.truncate(start + 1 + LONGEST);
            out.extend(digest);
        }
        self.spans.push(start..out.len());
    }

    /// Passes on every item, and returns how many records they came from.
    #[inline]
    pub(super) fn drain(&mut self, mut take: impl FnMut(&[u8])) -> u64 {
        for span in self.spans.drain(..) {
            take(&self.encoded[span]);
        }
        self.encoded.clear();
        std::mem::take(&mut self.records)
    }
}
