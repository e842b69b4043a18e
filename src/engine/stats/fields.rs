//! The fields and headers that records have, with their types. Of many records, a sample is read.

use std::collections::{BTreeMap, BTreeSet};

use crate::codec::{Body, Part};
use crate::json::Token;
use crate::query::{Row, outline, terms};
use crate::record::RecordRef;

/// Each worker reads every one of its first records.
const READ_WHOLE: u64 = 5000;
/// After that, a record's chance is this many in the number that its worker has met.
const SAMPLE_RATE: u64 = 500;
const MOST_FIELDS: usize = 500;
const LONGEST_NAME: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Fields {
    /// By their names in a query.
    pub seen: BTreeMap<String, Seen>,
    /// How many records were read for fields.
    pub sampled: u64,
    /// Some fields are left out, being too many or too long.
    pub is_cut: bool,
    /// How many records the sample stands for.
    weight: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub types: BTreeSet<&'static str>,
    weight: u64,
}

impl Fields {
    /// How many of `records` have a field: an estimate, unless all of them were sampled.
    pub fn count(&self, seen: &Seen, records: u64) -> u64 {
        (u128::from(seen.weight) * u128::from(records) / u128::from(self.weight.max(1))) as u64
    }

    pub(super) fn add(&mut self, sample: Self) {
        self.sampled += sample.sampled;
        self.weight += sample.weight;
        self.is_cut |= sample.is_cut;
        for (name, Seen { types, weight }) in sample.seen {
            if let Some(seen) = self.place(&name) {
                seen.types.extend(types);
                seen.weight += weight;
            }
        }
    }

    fn place(&mut self, name: &str) -> Option<&mut Seen> {
        if !self.seen.contains_key(name) {
            if self.seen.len() == MOST_FIELDS || name.len() > LONGEST_NAME {
                self.is_cut = true;
            } else {
                self.seen.insert(name.into(), Seen::default());
            }
        }
        self.seen.get_mut(name)
    }

    /// One record's, which stands for `weight` of them.
    fn of(record: &RecordRef, row: &Row, weight: u64) -> Self {
        let mut fields = Self { sampled: 1, weight, ..Self::default() };
        let mut note = |name: &str, kind| {
            if let Some(seen) = fields.place(name) {
                seen.types.insert(kind);
                seen.weight = weight;
            }
        };
        for header in record.headers {
            let kind = |bytes| if str::from_utf8(bytes).is_ok() { "string" } else { "bytes" };
            if let Ok(name) = terms::header_name(header) {
                note(&name, header.value.map_or("null", kind));
            }
        }
        for part in Part::ALL {
            let Body::Json(document) = &row.decoded(part).body else { continue };
            outline(part, document, |name, token, text| {
                let kind = match (token, text) {
                    (Token::Key, _) => return,
                    _ if name.is_empty() || name == part.name() => return,
                    (Token::Open, "{") => "object",
                    (Token::Open, _) => "array",
                    (Token::String, _) => "string",
                    (Token::Number, _) => "number",
                    (_, "null") => "null",
                    _ => "boolean",
                };
                note(name, kind);
            });
        }
        fields
    }
}

pub struct Sampler {
    met: u64,
    random: fastrand::Rng,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { met: 0, random: fastrand::Rng::with_seed(0) }
    }
}

impl Sampler {
    /// The record's fields, if it is in the sample.
    #[inline]
    pub(super) fn take(&mut self, record: &RecordRef, row: &Row) -> Option<Fields> {
        self.met += 1;
        let weight = if self.met <= READ_WHOLE { 1 } else { self.met / SAMPLE_RATE };
        (self.random.u64(..weight) == 0).then(|| Fields::of(record, row, weight))
    }
}
